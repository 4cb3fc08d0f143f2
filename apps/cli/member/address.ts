import { Failure } from "./failure.ts";

/** A server and, where it is known, a tenant's slug. */
export interface Address {
  origin: string;
  tenant?: string | undefined;
}

export const DEMO_ADDRESS: Address = { origin: "http://127.0.0.1:8080" };

export function isLoopback(url: string): boolean {
  return ["localhost", "127.0.0.1", "[::1]"].includes(URL.parse(url)?.hostname ?? "");
}

/** Reads an origin, or any URL under one, such as a tenant's MCP URL or a review link. */
export function parseAddress(text: string): Address {
  const implied = isLoopback(`http://${text}`) ? "http://" : "https://";
  const url = URL.parse(text.includes("://") ? text : implied + text);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Failure("invalid_input", `${text} is not a server's URL. It looks like https://countersign.example.com`);
  }
  if (url.protocol === "http:" && !isLoopback(url.href)) {
    throw new Failure("invalid_input", `${url.origin} would carry your sign-in unencrypted. Use https.`);
  }
  return { origin: url.origin, tenant: /^\/t\/([^/]+)/.exec(url.pathname)?.[1] };
}
