import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { Agent, buildConnector, type Dispatcher, request } from "undici";
import { MAX_OUTBOUND_BYTES, OUTBOUND_TIMEOUT_MS } from "#core";
import { standingOf } from "./addresses.ts";

/** Its message names no URL, which may be a secret, and is fit to show an admin. */
export class OutboundError extends Error {
  override readonly name = "OutboundError";
}

export interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
}

/** Checks each address as it is connected to, so a name cannot resolve one way for a check and another for use. */
function guardedConnector(allowed: readonly string[]): buildConnector.connector {
  function refusal(address: string, secure: boolean): OutboundError | undefined {
    const standing = standingOf(address, allowed);
    if (standing === "forbidden")
      return new OutboundError("The address is private. An operator can list it in OUTBOUND_ALLOW.");
    return standing === "public" && !secure ? new OutboundError("A public address needs https.") : undefined;
  }
  const checkedLookup =
    (secure: boolean): LookupFunction =>
    (hostname, options, done) =>
      lookup(hostname, { ...options, all: true }, (error, found) => {
        if (error) return done(error, []);
        const refusals = found.map(({ address }) => refusal(address, secure));
        const usable = found.filter((_, index) => !refusals[index]);
        if (!usable[0]) return done(refusals[0] ?? new OutboundError("The name has no address."), []);
        return options.all ? done(null, usable) : done(null, usable[0].address, usable[0].family);
      });
  const [plain, tls] = [
    buildConnector({ lookup: checkedLookup(false) }),
    buildConnector({ lookup: checkedLookup(true) }),
  ];
  return (options, done) => {
    const secure = options.protocol === "https:";
    // An IP literal skips the lookup.
    const refused = isIP(options.hostname) ? refusal(options.hostname, secure) : undefined;
    return refused ? done(refused, null) : (secure ? tls : plain)(options, done);
  };
}

/** The one way out for HTTP to an address that a tenant or a client chose. It follows no redirect. */
export class Outbound {
  readonly #agent: Agent;

  constructor(allowed: readonly string[]) {
    this.#agent = new Agent({ connect: guardedConnector(allowed), maxResponseSize: MAX_OUTBOUND_BYTES });
  }

  async send(
    url: string | URL,
    options: Pick<Dispatcher.RequestOptions, "method" | "headers" | "body">,
  ): Promise<Answer> {
    try {
      const signal = AbortSignal.timeout(OUTBOUND_TIMEOUT_MS);
      const { statusCode, headers, body } = await request(url, { ...options, dispatcher: this.#agent, signal });
      return { status: statusCode, headers, body: Buffer.from(await body.arrayBuffer()) };
    } catch (error) {
      if (error instanceof OutboundError) throw error;
      const { name, code } = error as NodeJS.ErrnoException;
      throw new OutboundError(
        name === "TimeoutError"
          ? `No answer within ${OUTBOUND_TIMEOUT_MS / 1000} s.`
          : `The request failed (${code ?? name}).`,
      );
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }
}
