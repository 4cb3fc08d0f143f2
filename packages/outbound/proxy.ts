import { request as requestPlainly } from "node:http";
import { request as requestSecurely } from "node:https";
import { isIP, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { OUTBOUND_TIMEOUT_MS } from "#core";
import { addressRange, classifyAddress } from "./addresses.ts";
import { OutboundError } from "./error.ts";

/** The operator's `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
export interface Proxies {
  https?: string | undefined;
  http?: string | undefined;
  except?: readonly string[] | undefined;
}

/** A variable's value as the URL of an HTTP proxy, if it is one. As curl does, it takes `host:port` to mean HTTP. */
export function proxyUrl(text: string | undefined): string | undefined {
  const url = text ? URL.parse(text.includes("://") ? text : `http://${text}`) : null;
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

/** An entry is `*`, an address, a CIDR range or a domain with its subdomains. All but a range may have a port. */
function covers(entry: string, host: string, port: number): boolean {
  const [, name = entry, only] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (only && Number(only) !== port) return false;
  const bare = unbracketed(name).toLowerCase();
  if (bare === "*") return true;
  if (isIP(host)) return addressRange.safeParse(bare).success && classifyAddress(host, [bare]) === "listed";
  return `.${host.replace(/\.$/, "")}`.endsWith(`.${bare.replace(/^\*?\.|\.$/g, "")}`);
}

const isThisMachine = (host: string): boolean =>
  isIP(host) ? classifyAddress(host, ["127.0.0.0/8", "::1"]) === "listed" : /(^|\.)localhost\.?$/.test(host);

/** The proxy through which a host is reached, if any. One on another machine would reach its own loopback, not ours. */
export function proxyFor(
  { https, http, except = [] }: Proxies,
  secure: boolean,
  host: string,
  port: number,
): URL | undefined {
  const proxy = secure ? https : http;
  if (!proxy || except.some((entry) => covers(entry, host, port))) return undefined;
  const url = new URL(proxy);
  return isThisMachine(host) && !isThisMachine(unbracketed(url.hostname)) ? undefined : url;
}

/**
 * Opens a tunnel with CONNECT, for plain HTTP too. No byte of a request leaves before the proxy has agreed, so its
 * refusal proves that nothing was sent, and is never mistaken for the service's answer.
 */
export function openTunnel(proxy: URL, host: string, port: number): Promise<Socket> {
  const path = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  const user = proxy.username && Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = { host: path, ...(user && { "proxy-authorization": `Basic ${user}` }) };
  const hostname = unbracketed(proxy.hostname);
  // Otherwise the proxy's certificate would be checked against the Host header, which names the service.
  const servername = isIP(hostname) ? "" : hostname;
  const options = { method: "CONNECT", hostname, port: proxy.port, servername, path, headers, agent: false };
  return new Promise((resolve, reject) => {
    const asking = (proxy.protocol === "https:" ? requestSecurely : requestPlainly)(options);
    const timer = setTimeout(() => fail("did not answer in time"), OUTBOUND_TIMEOUT_MS).unref();
    const fail = (how: string): void => {
      clearTimeout(timer);
      asking.destroy();
      reject(new OutboundError(`The outbound proxy ${how}.`));
    };
    asking.on("error", ({ code, name }: NodeJS.ErrnoException) => fail(`cannot be reached (${code ?? name})`));
    asking.on("connect", ({ statusCode = 0 }, socket) => {
      clearTimeout(timer);
      if (statusCode >= 200 && statusCode < 300) return resolve(socket.setNoDelay().setKeepAlive(true, 60_000));
      socket.destroy();
      fail(`refused the connection (${statusCode})`);
    });
    asking.end();
  });
}
