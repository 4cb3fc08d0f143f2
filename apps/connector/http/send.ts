import { MAX_SPEC_BYTES } from "#core";
import { type Outbound, OutboundError, type Secrets } from "#outbound";
import { type Exchange, type Headers, Refused } from "../exchange.ts";
import { parseExactly, writeExactly } from "../message.ts";

const FRAMING = /^(host|connection|keep-alive|upgrade|te|trailer|transfer-encoding|expect|content-(length|encoding))$/;
/** With these a request could reach another address or method than it seems to, or get an answer that cannot be read. */
const REROUTING =
  /^(proxy-.*|forwarded|x-forwarded-.*|x-host|x-real-ip|x-(original|rewrite)-.*|x-(http-)?method(-override)?|destination|accept-encoding)$/;

/** Many servers read `_` in a header's name as `-`. */
const keyOf = (name: string): string => name.toLowerCase().replaceAll("_", "-");

/** The gateway's headers, but for those that the file sets or that could lead elsewhere. */
export function requestHeaders(given: Headers, own: Record<string, string>): Record<string, string> {
  const taken = Object.keys(own).map(keyOf);
  const kept = Object.entries(given)
    .filter(([name]) => !taken.includes(keyOf(name)) && !FRAMING.test(keyOf(name)) && !REROUTING.test(keyOf(name)))
    .map(([name, value]) => [name.toLowerCase(), String(value)]);
  return { ...Object.fromEntries(kept), ...own };
}

/** Leaves out the headers that name private addresses. */
export function responseHeaders({ headers }: Response, secrets: Secrets): Headers {
  const kept = [...headers].filter(([name]) => !FRAMING.test(name) && !/^(location|link|www-authenticate)$/.test(name));
  const cookies = headers.getSetCookie();
  return secrets.scrub({ ...Object.fromEntries(kept), ...(cookies.length > 0 && { "set-cookie": cookies }) });
}

/** Sends a request once, and follows no redirect. */
export function send(
  outbound: Outbound,
  exchange: Exchange,
  url: URL,
  init: Pick<RequestInit, "method" | "headers" | "body">,
): Promise<Response> {
  const hangUp = new AbortController();
  exchange.onAbort = () => hangUp.abort();
  return outbound.open(url, { ...init, signal: hangUp.signal }, { once: true }).catch((error: unknown) => {
    if (!(error instanceof OutboundError) || error.sent) throw error;
    throw new Refused(`The connector cannot reach the server. ${error.message}`);
  });
}

export const piecesOf = ({ body }: Response): AsyncIterable<Uint8Array> | Uint8Array[] => body ?? [];

/** A body is read whole, since a secret may lie across two pieces. */
export async function bodyOf(response: Response): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of piecesOf(response)) {
    size += piece.length;
    if (size > MAX_SPEC_BYTES) throw new Error(`The answer is longer than ${MAX_SPEC_BYTES} bytes.`);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

/** A body that holds no secret keeps its very bytes. */
export function withoutSecrets(body: Buffer, secrets: Secrets): Buffer {
  try {
    const value = parseExactly(body.toString());
    const clean = secrets.scrub(value);
    return clean === value ? body : Buffer.from(writeExactly(clean));
  } catch {
    return Buffer.from(secrets.scrub(body.toString("latin1")), "latin1");
  }
}
