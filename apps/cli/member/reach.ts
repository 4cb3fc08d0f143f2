import { Failure } from "./failure.ts";

/** `fetch`, with a failure to connect put in words. It follows no redirect, so a token goes nowhere else. */
export async function reach(url: string, init: RequestInit): Promise<Response> {
  const unreachable = (cause: string): Failure =>
    new Failure("unreachable", `Cannot reach ${new URL(url).origin} (${cause}).`);
  const response = await fetch(url, { ...init, redirect: "manual" }).catch((error: Error) => {
    const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
    throw unreachable(typeof code === "string" ? code : message);
  });
  // The server's own 503 is JSON. Any other is from a proxy with no replica behind it.
  if ([502, 503, 504].includes(response.status) && !response.headers.get("content-type")?.includes("json")) {
    throw unreachable(`its proxy answered ${response.status}`);
  }
  return response;
}
