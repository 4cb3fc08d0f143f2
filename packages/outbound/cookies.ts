import { parseCookie } from "undici";

/** Load balancers set a few short ones, and servers refuse a header that is much longer than this. */
const MAX_COOKIE_CHARS = 8_000;

/** The cookies of one session with one endpoint, so a cookie's domain and path are not consulted. */
export class Cookies {
  readonly #pairs = new Map<string, string>();

  /** The value for a `Cookie` header. It is empty if there are none. */
  get header(): string {
    return [...this.#pairs.values()].join("; ");
  }

  /** Takes the `Set-Cookie` headers of an answer. A cookie that does not fit, or cannot be sent back, is ignored. */
  take(setCookies: string[]): void {
    for (const line of setCookies) {
      const pair = line.split(";", 1)[0]?.trim() ?? "";
      const cookie = /^[ -~]+$/.test(pair) ? parseCookie(line) : undefined;
      if (!cookie?.name) continue;
      const { name, maxAge, expires } = cookie;
      // RFC 6265 §5.3: Max-Age counts before Expires.
      const expired = maxAge === undefined ? Number(expires) <= Date.now() : maxAge <= 0;
      this.#pairs.delete(name);
      if (!expired && this.header.length + pair.length <= MAX_COOKIE_CHARS) this.#pairs.set(name, pair);
    }
  }
}
