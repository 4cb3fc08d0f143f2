import { createParser } from "eventsource-parser";
import { MAX_SERVER_MESSAGE_CHARS } from "#core";
import type { Outbound, Secrets } from "#outbound";
import type { Exchange, Server } from "../exchange.ts";
import type { HttpEntry } from "../file/read.ts";
import { type Message, readMessage, readMessages, writeMessage } from "../message.ts";
import { bodyOf, piecesOf, requestHeaders, responseHeaders, send, withoutSecrets } from "./send.ts";

const SESSION = "mcp-session-id";

/** A Streamable HTTP server at an address that the file names. */
export class PrivateMcp implements Server {
  constructor(
    private readonly entry: HttpEntry,
    private readonly outbound: Outbound,
    private readonly secrets: Secrets,
    private readonly instance: string,
  ) {}

  async handle(exchange: Exchange, message?: Message): Promise<void> {
    const { method, headers: given } = exchange.request;
    const prefix = `${this.instance}.`;
    const headers = requestHeaders(given, this.entry.headers);
    if (headers[SESSION]) {
      if (!headers[SESSION].startsWith(prefix)) return exchange.lostSession();
      headers[SESSION] = headers[SESSION].slice(prefix.length);
    }
    // The server must read the body as the gate did.
    if (message) headers["content-type"] = "application/json";
    exchange.isListening = method === "GET" || message?.method === "subscriptions/listen";
    const body = message && writeMessage(message);
    const response = await send(this.outbound, exchange, this.entry.url, { method, headers, body });
    const answered = responseHeaders(response, this.secrets);
    if (answered[SESSION]) answered[SESSION] = prefix + answered[SESSION];
    exchange.head(response.status, answered);
    if (response.status === 401) exchange.onUnsent?.();
    if (/^text\/event-stream/i.test(response.headers.get("content-type") ?? "")) await this.#relay(response, exchange);
    else {
      const bytes = await bodyOf(response);
      const answer = readMessage(bytes.toString());
      // Streamable HTTP 2025, Session Management. An error with the request's id shows that the server did read it.
      if (response.status === 404 && headers[SESSION] && answer?.id !== message?.id) exchange.onUnsent?.();
      exchange.write(answer ? exchange.textOf(answer) : withoutSecrets(bytes, this.secrets));
    }
    exchange.end();
  }

  /** Passes on whole events, in which secrets can be found. */
  async #relay(response: Response, exchange: Exchange): Promise<void> {
    let unfinished = 0;
    const parser = createParser({
      onRetry: (ms) => exchange.write(`retry: ${ms}\n\n`),
      onComment: () => {
        unfinished = 0;
      },
      onEvent: ({ id, event = "message", data }) => {
        unfinished = 0;
        if (event === "message") for (const message of readMessages(data)) exchange.event(message);
        if (id) exchange.write(`id: ${this.secrets.scrub(id)}\ndata: \n\n`);
      },
    });
    const decoder = new TextDecoder();
    for await (const piece of piecesOf(response)) {
      unfinished += piece.length;
      if (unfinished > MAX_SERVER_MESSAGE_CHARS) throw new Error("An event is too long.");
      parser.feed(decoder.decode(piece, { stream: true }));
    }
  }
}
