import { createParser } from "eventsource-parser";
import { MAX_UPSTREAM_BYTES } from "#core";
import { NotSent } from "#invoke";
import { Cookies } from "#outbound";
import type { ServiceClient } from "../driver.ts";
import { HttpFailure } from "./failures.ts";
import type { SendOptions, Transport, TransportEvents } from "./transport.ts";

/**
 * The SSE transport of 2024, in which every answer comes on one stream and the session ends with it. The SDK's
 * transport rounds long integers, and cannot post to a session whose stream another replica holds.
 */
export class SseTransport implements Transport {
  protocolVersion: string | undefined;
  address: string | undefined;
  readonly cookies = new Cookies();
  #stream?: AbortController;

  constructor(
    private readonly client: () => ServiceClient,
    private readonly events: TransportEvents,
  ) {}

  get streamIsElsewhere(): boolean {
    return !this.#stream;
  }

  async start(): Promise<void> {
    this.#stream = new AbortController();
    const { url } = this.client();
    const init = { headers: { accept: "text/event-stream" }, signal: this.#stream.signal };
    // The stream lasts as long as the session, so the limit is on each event.
    const { ok, status, headers, body } = await this.client().fetch(url, init, Infinity);
    if (!ok || !body) throw new HttpFailure(status, "");
    this.cookies.take(headers.getSetCookie());
    const named = await new Promise<string | undefined>((resolve) => {
      void this.#read(body, resolve)
        .catch(() => {})
        .then(() => {
          resolve(undefined);
          this.events.closed();
        });
    });
    const endpoint = named === undefined ? null : URL.parse(named, url);
    if (endpoint?.origin !== new URL(url).origin)
      throw new NotSent("The server named no address for messages at its own origin.");
    this.address = endpoint.href;
  }

  async listen(): Promise<void> {}

  async send(body: string, { signal, repeatable, approved }: SendOptions): Promise<void> {
    const headers: Record<string, string> = { "content-type": "application/json" };
    if (this.protocolVersion) headers["mcp-protocol-version"] = this.protocolVersion;
    if (this.cookies.header) headers.cookie = this.cookies.header;
    const init = { method: "POST", headers, body, signal, repeatable, approved };
    const response = await this.client().fetch(this.address as string, init);
    const text = await response.text().catch(() => "");
    if (!response.ok) throw new HttpFailure(response.status, text);
    this.cookies.take(response.headers.getSetCookie());
  }

  close(): void {
    this.#stream?.abort();
  }

  async #read(body: ReadableStream<Uint8Array>, onEndpoint: (url: string) => void): Promise<void> {
    const parser = createParser({
      maxBufferSize: MAX_UPSTREAM_BYTES,
      onError: (error) => {
        if (error.type === "max-buffer-size-exceeded") throw error;
      },
      onEvent: ({ event = "message", data }) => {
        if (event === "endpoint") onEndpoint(data);
        else if (event === "message") this.events.text(data);
      },
    });
    const decoder = new TextDecoder();
    for await (const bytes of body) parser.feed(decoder.decode(bytes, { stream: true }));
  }
}
