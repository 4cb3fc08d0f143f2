import { type Json, mapStrings } from "#core";

// A shorter secret is not blanked out, because it would match ordinary words.
const MIN_SECRET_CHARS = 6;
const REMEMBERED_FORMS = 64;

// Matches the JWT of an identity header or an approval statement. With one, a caller could go to the service itself and
// bypass the gate.
const JWT = /eyJ[\w-]{20,200}\.eyJ[\w-]{20,16000}\.[\w-]{86}/g;
const isOurs = (jwt: string): boolean =>
  /countersign-(identity|approval)\+jwt/.test(Buffer.from(jwt.slice(0, jwt.indexOf(".")), "base64url").toString());

/** The secrets that went to one service, to be blanked out of whatever comes back. */
export class Secrets {
  readonly #forms = new Set<string>();

  constructor(private readonly remembered = REMEMBERED_FORMS) {}

  add(secret: string | undefined): void {
    for (const whole of new Set([secret, secret?.split(" ").at(-1)])) {
      if (!whole || whole.length < MIN_SECRET_CHARS) continue;
      const quoted = JSON.stringify(whole).slice(1, -1);
      const base64 = Buffer.from(whole).toString("base64").replace(/=+$/, "");
      for (const form of [whole, encodeURIComponent(whole), quoted, quoted.replaceAll("/", "\\/"), base64]) {
        this.#forms.delete(form);
        this.#forms.add(form);
      }
    }
    for (const oldest of this.#forms) if (this.#forms.size > this.remembered) this.#forms.delete(oldest);
  }

  /** Copies a value only if it holds a secret. */
  scrub<T>(value: T): T {
    if (!this.#isIn(value)) return value;
    return mapStrings(
      value,
      (text) => this.#blank(text),
      (number) => (this.#forms.has(String(number)) ? "[secret]" : number),
    );
  }

  #blank(text: string): string {
    let clean = text.includes("eyJ") ? text.replace(JWT, (jwt) => (isOurs(jwt) ? "[secret]" : jwt)) : text;
    for (const form of this.#forms) if (clean.includes(form)) clean = clean.replaceAll(form, "[secret]");
    return clean;
  }

  #isIn(value: unknown): boolean {
    if (typeof value === "string") return value.length >= MIN_SECRET_CHARS && this.#blank(value) !== value;
    if (typeof value === "number") return this.#forms.size > 0 && this.#forms.has(String(value));
    if (typeof value !== "object" || value === null) return false;
    if (Array.isArray(value)) return value.some((item) => this.#isIn(item));
    return Object.keys(value).some((key) => this.#isIn(key) || this.#isIn((value as Json)[key]));
  }
}
