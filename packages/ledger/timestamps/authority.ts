import { unescape as decoded } from "node:querystring";
import { Outbound, OutboundError, type Proxies } from "#outbound";
import { timestampQuery } from "#proof";

type Stamping =
  { stamp: { response: Uint8Array; at: string }; fault?: undefined } | { stamp?: undefined; fault: string };

/** The operator chose the address, so it may be private. Many authorities have no https, since their replies are signed. */
const ANY_ADDRESS = ["0.0.0.0/0", "::/0"];

/** A timestamp authority that speaks HTTP, as in RFC 3161, section 3.4. */
export class Authority {
  readonly #outbound: Outbound;
  readonly #url: string;
  readonly #headers: Record<string, string> = { "content-type": "application/timestamp-query" };

  constructor(url: string, proxies: Proxies) {
    const { origin, pathname, search, username, password } = new URL(url);
    this.#outbound = new Outbound(ANY_ADDRESS, proxies);
    this.#url = origin + pathname + search;
    const login = Buffer.from(`${decoded(username)}:${decoded(password)}`).toString("base64");
    if (username) this.#headers.authorization = `Basic ${login}`;
  }

  /** A reply is kept for good and goes into bundles, so one that would fail there is a fault here. */
  async stamp(file: Uint8Array): Promise<Stamping> {
    const { body, check } = await timestampQuery(file);
    try {
      const answer = await this.#outbound.send(this.#url, { method: "POST", headers: this.#headers, body });
      if (answer.status !== 200) return { fault: `It answered with status ${answer.status}.` };
      const { stamp, fault } = await check(answer.body);
      return stamp ? { stamp: { response: answer.body, at: stamp.at } } : { fault: `Its reply was refused. ${fault}` };
    } catch (error) {
      if (error instanceof OutboundError) return { fault: error.message };
      throw error;
    }
  }

  close(): Promise<void> {
    return this.#outbound.close();
  }
}
