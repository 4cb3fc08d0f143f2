import { readFile } from "node:fs/promises";
import { connectorDestination } from "#api";
import type { Outbound, Secrets } from "#outbound";
import { type Exchange, Refused, type Server } from "../exchange.ts";
import type { HttpEntry } from "../file/read.ts";
import type { Pins } from "../pins.ts";
import { addressBelow, targetOf } from "./address-below.ts";
import { bodyOf, requestHeaders, responseHeaders, send, withoutSecrets } from "./send.ts";

/** TRACE would give the file's headers back. */
const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/** An OpenAPI service at an address that the file names. */
export class PrivateApi implements Server {
  constructor(
    private readonly entry: HttpEntry,
    private readonly outbound: Outbound,
    private readonly secrets: Secrets,
    private readonly pins: Pick<Pins, "pinned">,
  ) {}

  async handle(exchange: Exchange): Promise<void> {
    const { method, path, headers: given, text, base64, spec } = exchange.request;
    if (spec) return this.#describe(exchange);
    if (!METHODS.includes(method)) throw new Refused("The connector does not send that method.");
    const url = addressBelow(this.entry.url, path);
    const headers = requestHeaders(given, this.entry.headers);
    const bytes = text === undefined ? Buffer.from(base64 ?? "", "base64") : Buffer.from(text);
    const response = await send(this.outbound, exchange, url, { method, headers, body: bytes.length ? bytes : null });
    exchange.head(response.status, { ...responseHeaders(response, this.secrets), ...this.#pointers(response, url) });
    exchange.write(withoutSecrets(await bodyOf(response), this.secrets));
    exchange.end();
  }

  /** Redirects and links to further pages, as the gateway can follow them. Those that lead elsewhere are left out. */
  #pointers({ headers }: Response, from: URL): Record<string, string> {
    const translated = (address: string): string | undefined => {
      const target = targetOf(this.entry.url, URL.parse(address, from));
      return target && connectorDestination(this.pins.pinned.connector, this.entry.name) + target;
    };
    const location = headers.has("location") && translated(headers.get("location") ?? "");
    const link = [...(headers.get("link") ?? "").matchAll(/<([^>]*)>([^<]*?)(?:,\s*(?=<)|$)/g)]
      .flatMap(([, address = "", parameters]) => (translated(address) ? `<${translated(address)}>${parameters}` : []))
      .join(", ");
    return this.secrets.scrub({ ...(location && { location }), ...(link && { link }) });
  }

  async #describe(exchange: Exchange): Promise<void> {
    const { openapi = "", url: base } = this.entry;
    let body: Buffer;
    if (/^https?:\/\//i.test(openapi)) {
      const url = new URL(openapi);
      const headers = url.origin === base.origin ? this.entry.headers : {};
      const response = await send(this.outbound, exchange, url, { method: "GET", headers });
      body = await bodyOf(response);
      if (!response.ok) throw new Refused(`The OpenAPI description was answered with HTTP ${response.status}.`);
    } else {
      body = await readFile(openapi).catch(({ code }: NodeJS.ErrnoException) => {
        throw new Refused(`The connector cannot read the OpenAPI description (${code}).`);
      });
    }
    exchange.head(200);
    exchange.write(withoutSecrets(body, this.secrets));
    exchange.end();
  }
}
