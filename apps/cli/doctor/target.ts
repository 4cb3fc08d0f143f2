import { isLoopback, parseAddress } from "../member/address.ts";
import { Fault } from "./findings.ts";
import { forward } from "./fixes.ts";

export interface Reply {
  url: string;
  status: number;
  headers: Headers;
  text: string;
  /** Empty unless the body is a JSON object. */
  json: Record<string, unknown>;
}

const MAX_REPLY_BYTES = 1024 * 1024;
const MAX_QUOTED = 200;

/** Quotes a value from the server, cut to a readable length. */
export const quote = (value: unknown): string => (JSON.stringify(value) ?? "nothing").slice(0, MAX_QUOTED);

export function describe({ url, status, headers, json }: Reply): string {
  const said = json.error_description ?? json.detail ?? (json.error as { message?: unknown } | null)?.message;
  const type = headers.get("content-type")?.split(";")[0] ?? "no body";
  return `${new URL(url).pathname} answered ${status} with ${said === undefined ? type : quote(said)}.`;
}

function connectionFault(error: Error, { host, hostname }: URL): Fault {
  const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
  const cause = typeof code === "string" ? code : message;
  if (error.name === "TimeoutError") {
    return new Fault(`${host} did not answer in time.`, ["Check the firewall and the proxy, or raise --timeout."]);
  }
  if (/ENOTFOUND|EAI_AGAIN/.test(cause)) {
    return new Fault(`DNS has no address for ${hostname} (${cause}).`, [
      "Check the spelling, and add an A, AAAA or CNAME record. Claude and ChatGPT see only public DNS.",
    ]);
  }
  if (/CERT|SIGNATURE|ISSUER/.test(cause)) {
    return new Fault(`The TLS certificate of ${hostname} is not accepted (${cause}).`, [
      "Serve a current certificate for this name, from a public authority, with its intermediates.",
      "nginx: ssl_certificate fullchain.pem;",
      "For a private authority, set NODE_EXTRA_CA_CERTS here. Claude and ChatGPT will not trust it.",
    ]);
  }
  if (/SSL|TLS|EPROTO/.test(cause)) {
    return new Fault(`${host} does not speak TLS (${cause}).`, [
      "Countersign serves plain HTTP. Put a proxy in front that ends TLS, and use the proxy's port.",
      "nginx: listen 443 ssl;",
    ]);
  }
  return new Fault(`The connection to ${host} failed (${cause}).`, [
    "Check that the proxy or the server is running on that port. A replica listens on HOST and PORT.",
  ]);
}

async function textOf(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) break;
  }
  return Buffer.concat(chunks).toString();
}

function objectIn(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

/** The server under examination. Only the typed origin is asked, whatever its answers point to. */
export class Target {
  readonly origin: string;
  readonly path: string;
  readonly url: string;

  constructor(
    typed: string,
    readonly seconds: number,
  ) {
    this.origin = parseAddress(typed).origin;
    const { pathname } = new URL(typed.includes("://") ? typed : `https://${typed}`);
    this.path = pathname === "/" ? "/mcp" : pathname;
    this.url = this.origin + this.path;
  }

  /** On loopback, `localhost` and `127.0.0.1` with one port are one server. */
  owns(address: unknown): boolean {
    const theirs = URL.parse(String(address));
    if (!theirs) return false;
    if (isLoopback(this.origin) && isLoopback(theirs.href)) theirs.hostname = new URL(this.origin).hostname;
    return theirs.origin === this.origin;
  }

  /** The time limit covers the body too. */
  open(path: string, init: RequestInit): Promise<Response> {
    const signal = AbortSignal.timeout(this.seconds * 1000);
    return fetch(this.origin + path, { ...init, redirect: "manual", signal });
  }

  async ask(path: string, init: RequestInit = {}): Promise<Reply> {
    const url = this.origin + path;
    const failed = (error: Error): never => {
      throw connectionFault(error, new URL(url));
    };
    const response = await this.open(path, init).catch(failed);
    const text = await textOf(response).catch(failed);
    const { status, headers } = response;
    if (status >= 300 && status < 400) {
      throw new Fault(`${path} redirects to ${quote(headers.get("location"))}. Hosts drop the token on a redirect.`, [
        ...forward(path),
        "If the redirect leads to the right address, give hosts that one and name it in PUBLIC_URL.",
      ]);
    }
    return { url, status, headers, text, json: objectIn(text) };
  }
}
