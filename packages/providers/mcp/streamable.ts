import { setTimeout as pause } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { UPSTREAM_CONNECT_MS } from "#core";
import { Cookies, type TextResponse } from "#outbound";
import type { ServiceClient } from "../driver.ts";
import { HttpFailure } from "./failures.ts";
import { LINGER_MS, type SendOptions, type Transport, type TransportEvents } from "./transport.ts";

const MIN_RECONNECT_MS = 250;
const MAX_FAILED_RESUMES = 2;
const ignore = (): void => {};

/** Where a stream of events has got to. */
interface Place {
  lastEventId?: string | undefined;
  /** How often the stream has been reopened since its last event. */
  silences: number;
}

/**
 * The client side of Streamable HTTP. The SDK's transport uses `fetch` and web streams, which cost several times as
 * much as the rest of a call.
 */
export class StreamableTransport implements Transport {
  protocolVersion: string | undefined;
  address: string | undefined;
  readonly cookies = new Cookies();
  streamIsElsewhere = false;
  #retryMs = 1_000;
  #listening?: AbortController;
  /** Whether the session has its own stream, or may be about to. */
  #hears = false;
  #closed = false;

  constructor(
    private readonly client: () => ServiceClient,
    private readonly modern: boolean,
    private readonly events: TransportEvents,
  ) {}

  async start(): Promise<void> {}

  async listen(): Promise<void> {
    if (this.#closed || (this.#listening && !this.streamIsElsewhere)) return;
    this.streamIsElsewhere = false;
    this.#hears = true;
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    const answer = await this.#get({ silences: 0 }, signal);
    // The official SDKs answer a second stream with 409.
    this.streamIsElsewhere = answer?.status === 409;
    this.#hears = answer?.status === 200 || this.streamIsElsewhere;
    if (answer?.status === 200) void this.#keepListening(answer, signal);
  }

  async send(body: string, sending: SendOptions): Promise<void> {
    const { signal, repeatable, approved, headers, onText, makeRoom, onEnd } = sending;
    const answer = await this.client().request({
      ...{ method: "POST", body, signal, repeatable, approved },
      headers: this.#headers({
        ...headers,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      }),
    });
    if (answer.status < 200 || answer.status > 299)
      throw new HttpFailure(answer.status, await answer.text(makeRoom).catch(() => ""));
    // Only `initialize` is sent before a revision is agreed.
    if (!this.protocolVersion && onText) this.address = answer.header("mcp-session-id") || undefined;
    // Without a session, cookies would be state that no approval is bound to.
    if (this.address) this.cookies.take(answer.headers("set-cookie"));
    // Some older servers accept a request, and answer it down the session's stream.
    if (!onText || (answer.status === 202 && this.#hears)) return answer.read(ignore).catch(ignore);

    const type = answer.header("content-type")?.split(";")[0]?.trim().toLowerCase();
    if (type === "text/event-stream") await this.#follow(answer, onText, sending);
    else if (type === "application/json") onText(await answer.text(makeRoom));
    else answer.cancel();
    onEnd?.();
  }

  close(keep: boolean): void {
    this.#closed = true;
    const listening = this.#listening;
    // A kept session's stream is closed at once, so that another replica can open it.
    if (keep) listening?.abort();
    else if (listening) setTimeout(() => listening.abort(), LINGER_MS).unref();
    if (keep || !this.address) return;
    this.client()
      .request({ method: "DELETE", headers: this.#headers({}), signal: AbortSignal.timeout(LINGER_MS) })
      .then((answer) => answer.read(ignore))
      .catch(ignore);
  }

  #headers(headers: Record<string, string>): Record<string, string> {
    if (this.address) headers["mcp-session-id"] = this.address;
    if (this.protocolVersion) headers["mcp-protocol-version"] = this.protocolVersion;
    const cookie = this.cookies.header;
    if (cookie) headers.cookie = cookie;
    return headers;
  }

  /** Reads a request's stream. A server that numbers its events may end it early, for the client to resume. */
  async #follow(
    first: TextResponse,
    take: (text: string) => void,
    { signal, isAnswered, makeRoom }: SendOptions,
  ): Promise<void> {
    const place: Place = { silences: 0 };
    let answer: TextResponse | undefined = first;
    for (let failures = 0; failures < MAX_FAILED_RESUMES; failures = answer ? 0 : failures + 1) {
      const before = place.lastEventId;
      await (answer &&
        this.#read(answer, place, take, makeRoom).catch((fault: unknown) => {
          if (place.lastEventId === before) throw fault;
        }));
      if (this.modern || place.lastEventId === undefined || (await isAnswered?.())) return;
      answer = await this.#reopen(place, signal);
    }
  }

  /** Reads the session's own stream. If it cannot be reopened, the server has probably restarted. */
  async #keepListening(first: TextResponse, signal: AbortSignal): Promise<void> {
    const place: Place = { silences: 0 };
    const take = (text: string): void => this.events.text(text);
    for (let answer: TextResponse | undefined = first; answer; answer = await this.#reopen(place, signal))
      await this.#read(answer, place, take).catch(ignore);
    this.events.lost();
  }

  async #reopen(place: Place, signal: AbortSignal): Promise<TextResponse | undefined> {
    const wait = Math.max(this.#retryMs, MIN_RECONNECT_MS * 2 ** place.silences++);
    await pause(Math.min(wait, UPSTREAM_CONNECT_MS), undefined, { ref: false });
    const answer = await this.#get(place, signal);
    return answer?.status === 200 ? answer : undefined;
  }

  async #get({ lastEventId }: Place, signal: AbortSignal): Promise<TextResponse | undefined> {
    if (this.#closed || signal.aborted) return undefined;
    const headers = this.#headers({
      accept: "text/event-stream",
      ...(lastEventId && { "last-event-id": lastEventId }),
    });
    const answer = await this.client()
      .request({ method: "GET", headers, signal })
      .catch(() => undefined);
    if (answer?.status !== 200) answer?.read(ignore).catch(ignore);
    return answer;
  }

  async #read(
    answer: TextResponse,
    place: Place,
    take: (text: string) => void,
    makeRoom?: SendOptions["makeRoom"],
  ): Promise<void> {
    const parser = createParser({
      onRetry: (ms) => {
        this.#retryMs = ms;
      },
      onEvent: ({ id, event = "message", data }) => {
        if (data || id !== place.lastEventId) place.silences = 0;
        place.lastEventId = id || place.lastEventId;
        if (event === "message" && data) take(data);
      },
    });
    let last = "";
    await answer.read((text) => {
      last = text || last;
      parser.feed(text);
    }, makeRoom);
    // The parser holds a final CR back, in case a line feed follows.
    if (last.endsWith("\r")) parser.feed("\n");
  }
}
