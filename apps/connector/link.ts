import { isIP, type Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { connect as connectSecurely } from "node:tls";
import { type ClientOptions, WebSocket } from "ws";
import { CONNECTOR_LINK_PATH, type ConnectorFrame, GatewayFrame, TOKEN_REVOKED } from "#api";
import { CONNECTOR_SILENCE_SECONDS, OUTBOUND_TIMEOUT_MS, VERSION } from "#core";
import { FrameSocket, openTunnel, type Proxies, proxyFor, type Secrets } from "#outbound";
import { Exchange } from "./exchange.ts";
import type { Log } from "./log.ts";
import type { Pins } from "./pins.ts";

const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = 10_000;
const HEARTBEATS_IN_SILENCE = 4;
const BAD_TOKEN = "The gateway refused COUNTERSIGN_CONNECTOR_TOKEN: it is wrong or revoked. An admin can make another.";

export interface LinkOptions {
  origin: string;
  token: string;
  hello: Extract<ConnectorFrame, { type: "hello" }>;
  proxies: Proxies;
  pins: Pins;
  secrets: Secrets;
  log: Log;
  take(exchange: Exchange): void;
}

/** The WebSocket to the gateway, which is opened again whenever it is lost. */
export class Link {
  readonly #exchanges = new Map<number, Exchange>();
  readonly #closing = new AbortController();
  #socket: WebSocket | undefined;
  #retryMs = FIRST_RETRY_MS;
  #sayBye: (() => void) | undefined;

  constructor(private readonly options: LinkOptions) {}

  get isBusy(): boolean {
    return [...this.#exchanges.values()].some(({ isListening }) => !isListening);
  }

  /** Resolves after `close`. Rejects when trying again could not help. */
  async run(): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      const why = await this.#throughProxy().then(
        (route) => this.#serve(route),
        (error: Error) => error.message,
      );
      if (signal.aborted) return;
      const wait = Math.round(this.#retryMs * (0.5 + Math.random() / 2));
      this.#retryMs = Math.min(2 * this.#retryMs, MAX_RETRY_MS);
      this.options.log(`No link to the gateway. ${why} Trying again in ${wait} ms.`);
      await pause(wait, undefined, { signal }).catch(() => {});
    }
  }

  close(): void {
    this.#closing.abort();
    this.#sayBye?.();
    // Frames that wait for this turn of the event loop go first.
    setImmediate(() => this.#socket?.close(1001));
    setTimeout(() => this.#socket?.terminate(), 2_000).unref();
  }

  async #throughProxy(): Promise<ClientOptions> {
    const { protocol, hostname, port: given } = new URL(this.options.origin);
    const secure = protocol === "https:";
    const [host, port] = [hostname.replace(/^\[|\]$/g, ""), Number(given) || (secure ? 443 : 80)];
    const proxy = proxyFor(this.options.proxies, secure, host, port);
    if (!proxy) return {};
    const socket = await openTunnel(proxy, host, port);
    const createConnection = (): Socket =>
      secure ? connectSecurely({ socket, host, servername: isIP(host) ? "" : host }) : socket;
    return { createConnection };
  }

  /** Serves one connection, and says why it ended. */
  #serve(route: ClientOptions): Promise<string> {
    const { origin, token, hello, pins, secrets, log, take } = this.options;
    if (this.#closing.signal.aborted) return Promise.resolve("");
    const socket = new WebSocket(new URL(CONNECTOR_LINK_PATH, origin.replace(/^http/, "ws")), {
      ...route,
      headers: { authorization: `Bearer ${token}`, "user-agent": `countersign/${VERSION}` },
      handshakeTimeout: OUTBOUND_TIMEOUT_MS,
      perMessageDeflate: false,
    });
    this.#socket = socket;
    let why: string | undefined;
    let fatal: Error | undefined;
    let isWelcome = false;
    let silentBeats = 0;

    const send = (frame: ConnectorFrame): void => frames.send(frame);
    const frames = new FrameSocket<GatewayFrame, ConnectorFrame>(socket, GatewayFrame, (frame) => {
      if (frame.type === "abort") this.#exchanges.get(frame.id)?.abort(false);
      else if (frame.type === "request" && isWelcome && !this.#exchanges.has(frame.id)) {
        const exchange = new Exchange(frame, secrets, send, () => this.#exchanges.delete(frame.id));
        this.#exchanges.set(frame.id, exchange);
        take(exchange);
      } else if (frame.type === "welcome") {
        try {
          pins.check(frame);
          isWelcome = true;
          this.#retryMs = FIRST_RETRY_MS;
          log(`Connected to ${origin} as ${frame.connector}, instance ${hello.instance}.`);
        } catch (error) {
          isWelcome = false;
          fatal = error as Error;
          socket.terminate();
        }
      }
    });
    this.#sayBye = () => {
      if (!isWelcome) return;
      isWelcome = false;
      for (const exchange of this.#exchanges.values()) exchange.cut();
      send({ type: "bye" });
    };
    const heartbeat = setInterval(
      () => {
        if (++silentBeats > HEARTBEATS_IN_SILENCE) {
          why = `The gateway was silent for ${CONNECTOR_SILENCE_SECONDS} seconds.`;
          socket.terminate();
        } else if (isWelcome) socket.ping();
      },
      (CONNECTOR_SILENCE_SECONDS * 1000) / HEARTBEATS_IN_SILENCE,
    );

    socket.on("upgrade", (response) =>
      // Any byte counts, since a pong waits behind a large message on a slow line.
      socket.once("open", () =>
        response.socket.on("data", () => {
          if (isWelcome) silentBeats = 0;
        }),
      ),
    );
    socket.on("open", () => send(hello));
    socket.on("unexpected-response", (_request, { statusCode }) => {
      if (statusCode === 401) fatal = new Error(BAD_TOKEN);
      why = `It answered with HTTP ${statusCode}.`;
      socket.terminate();
    });
    socket.on("error", ({ code, message }: NodeJS.ErrnoException) => {
      why ??= `The connection failed (${code ?? message}).`;
    });
    return new Promise((resolve, reject) => {
      socket.on("close", (code, reason) => {
        clearInterval(heartbeat);
        for (const exchange of this.#exchanges.values()) exchange.abort(true);
        if (code === TOKEN_REVOKED) fatal ??= new Error(BAD_TOKEN);
        if (fatal) reject(fatal);
        else resolve(why ?? `It was closed (${`${code} ${reason}`.trim()}).`);
      });
    });
  }
}
