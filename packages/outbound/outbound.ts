import { Agent, type Dispatcher, fetch, request } from "undici";
import { MAX_OUTBOUND_BYTES, OUTBOUND_TIMEOUT_MS, VERSION } from "#core";
import { OutboundError } from "./error.ts";
import { guardedConnector, type Resolver } from "./guard.ts";
import { hideStatusFromFetch } from "./once.ts";
import type { Proxies } from "./proxy.ts";

export interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
}

export interface TextRequest {
  method: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  body?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** Common firewalls refuse a request that names no client. */
const USER_AGENT = `countersign/${VERSION}`;

function withUserAgent(given: RequestInit["headers"]): Record<string, string> {
  return { "user-agent": USER_AGENT, ...Object.fromEntries(new Headers(given)) };
}

function cutOff(signal: AbortSignal | null | undefined, code: string): OutboundError {
  const isLate = signal?.reason?.name === "TimeoutError";
  const stopped = signal?.aborted && (isLate ? "No answer came in time." : "The call was cancelled.");
  return new OutboundError(stopped || `The request failed (${code}).`, true);
}

/** The only HTTP client for addresses that a tenant or an OAuth client chose. It follows no redirect. */
export class Outbound {
  readonly #agent: Agent;
  readonly #streaming: Agent;
  readonly #unproxied: string[];

  constructor(allowed: readonly string[], proxies: Proxies = {}, resolve?: Resolver) {
    this.#unproxied = [...(proxies.except ?? [])];
    const connect = guardedConnector(allowed, { ...proxies, except: this.#unproxied }, resolve);
    this.#agent = new Agent({ connect, maxResponseSize: MAX_OUTBOUND_BYTES });
    this.#streaming = new Agent({ connect, headersTimeout: 0, bodyTimeout: 0 });
  }

  /** For a server in this very process, which no proxy could reach. The address guard still applies. */
  skipProxyFor(url: string): void {
    this.#unproxied.push(new URL(url).host);
  }

  /**
   * For an answer that is read as it comes. Its size and its deadline are the caller's to limit.
   * With `once`, no answer makes it send the request again.
   */
  async open(
    url: URL,
    init: Pick<RequestInit, "method" | "headers" | "body" | "signal">,
    { once = false } = {},
  ): Promise<Response> {
    let status: number | undefined;
    const hiding = hideStatusFromFetch((hidden) => {
      status = hidden;
    });
    try {
      const response = (await fetch(url, {
        ...(init as object),
        headers: withUserAgent(init.headers),
        redirect: "manual",
        dispatcher: once ? this.#streaming.compose(hiding) : this.#streaming,
      })) as unknown as Response;
      return status ? new Response(response.body, { status, headers: response.headers }) : response;
    } catch (error) {
      const { cause } = error as { cause?: NodeJS.ErrnoException };
      if (cause instanceof OutboundError) throw cause;
      if (cause?.message === "bad port") throw new OutboundError("That port belongs to another protocol.");
      throw cutOff(init.signal, cause?.code ?? (error as Error).name);
    }
  }

  /** As `open`, for a caller that needs no `Response` and no decompression, at a fraction of the cost. */
  request(url: URL, { method, headers, body, signal }: TextRequest): Promise<Dispatcher.ResponseData> {
    const { origin, pathname, search } = url;
    const sent = { "user-agent": USER_AGENT, "accept-encoding": "identity", ...headers };
    return this.#streaming
      .request({ origin, path: pathname + search, method, headers: sent, body, signal })
      .catch((error: NodeJS.ErrnoException) => {
        throw error instanceof OutboundError ? error : cutOff(signal, error.code ?? error.name);
      });
  }

  async send(
    url: string | URL,
    options: Pick<Dispatcher.RequestOptions, "method" | "body"> & { headers?: Record<string, string> },
  ): Promise<Answer> {
    try {
      const signal = AbortSignal.timeout(OUTBOUND_TIMEOUT_MS);
      const sent = { ...options, headers: withUserAgent(options.headers), dispatcher: this.#agent, signal };
      const { statusCode, headers, body } = await request(url, sent);
      return { status: statusCode, headers, body: Buffer.from(await body.arrayBuffer()) };
    } catch (error) {
      if (error instanceof OutboundError) throw error;
      const { name, code } = error as NodeJS.ErrnoException;
      throw new OutboundError(
        name === "TimeoutError"
          ? `No answer within ${OUTBOUND_TIMEOUT_MS / 1000} s.`
          : `The request failed (${code ?? name}).`,
        true,
      );
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#agent.destroy(), this.#streaming.destroy()]);
  }
}
