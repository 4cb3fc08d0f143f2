import { UpstreamError } from "#catalog";
import { type Json, MAX_REWATCH_SECONDS, UPSTREAM_CONNECT_MS } from "#core";
import { SessionRefused } from "#invoke";
import type { DefinitionList } from "../driver.ts";
import { withDeadline } from "./deadline.ts";
import type { UpstreamSession } from "./session.ts";

const FIRST_RETRY_MS = 500;

/** What one member's hosts watch at one server. It subscribes at the server, and does so again after a restart. */
export class Watches {
  /** Keyed by the server's own URI, or by undefined for the list of resources. */
  readonly #listeners = new Map<string | undefined, Set<() => void>>();
  #told?: { session: UpstreamSession; uris: Set<string>; filter?: string; stream?: AbortController };
  #syncing = false;
  #behind = false;
  #missed = false;
  #retry?: NodeJS.Timeout;
  #retryMs = FIRST_RETRY_MS;
  #lostAt = 0;
  #closed = false;

  constructor(
    private readonly session: () => Promise<UpstreamSession>,
    private readonly catalogChanged: (list: DefinitionList) => void,
  ) {}

  get isEmpty(): boolean {
    return this.#listeners.size === 0;
  }

  add(uri: string | undefined, changed: () => void): () => void {
    const listener = (): void => changed();
    const listeners = this.#listeners.get(uri) ?? new Set();
    this.#listeners.set(uri, listeners.add(listener));
    if (listeners.size === 1) this.sync();
    return () => {
      if (!listeners.delete(listener) || listeners.size > 0) return;
      this.#listeners.delete(uri);
      if (this.#told) this.sync();
    };
  }

  hear(method: string, { uri }: Json): void {
    if (method === "notifications/tools/list_changed") this.catalogChanged("tools");
    else if (method === "notifications/prompts/list_changed") this.catalogChanged("prompts");
    else if (method === "notifications/resources/list_changed") this.#tell(undefined);
    else if (method === "notifications/resources/updated" && typeof uri === "string") this.#tell(uri);
  }

  /** Call this when the server has lost its subscriptions. */
  lost(): void {
    this.#missed ||= this.#told !== undefined && this.#listeners.size > 0;
    this.#told?.stream?.abort();
    this.#told = undefined;
    if (this.#closed || this.#retry || this.#listeners.size === 0) return;
    if (Date.now() - this.#lostAt > 2 * MAX_REWATCH_SECONDS * 1000) this.#retryMs = FIRST_RETRY_MS;
    this.#lostAt = Date.now();
    this.#retry = setTimeout(() => this.sync(), this.#retryMs).unref();
    this.#retryMs = Math.min(2 * this.#retryMs, MAX_REWATCH_SECONDS * 1000);
  }

  sync(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#behind = this.#syncing;
    if (this.#syncing || this.#closed) return;
    this.#syncing = true;
    void this.#tellServer()
      .catch(() => this.lost())
      .finally(() => {
        this.#syncing = false;
        if (this.#behind) this.sync();
      });
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#retry);
    this.lost();
  }

  #tell(uri: string | undefined): void {
    for (const listener of this.#listeners.get(uri) ?? []) listener();
  }

  async #tellServer(): Promise<void> {
    const session = await this.session();
    if (this.#closed) return;
    const told = this.#told?.session === session ? this.#told : { session, uris: new Set<string>() };
    this.#told = told;
    const { tools, prompts, resources } = session.capabilities;
    const uris = resources?.subscribe ? [...this.#listeners.keys()].filter((uri) => uri !== undefined) : [];
    if (session.dialect === "modern") {
      const notifications = {
        ...(tools?.listChanged ? { toolsListChanged: true } : {}),
        ...(prompts?.listChanged ? { promptsListChanged: true } : {}),
        ...(resources?.listChanged ? { resourcesListChanged: true } : {}),
        ...(uris.length > 0 && { resourceSubscriptions: uris }),
      };
      const filter = JSON.stringify(notifications);
      if (filter === told.filter) return;
      // The new stream is open before the old one closes, so that no change falls between them.
      const stream = filter === "{}" ? undefined : await this.#listen(session, notifications);
      told.stream?.abort();
      Object.assign(told, { filter, stream });
      if (this.#told !== told) stream?.abort();
    } else {
      for (const uri of uris) if (!told.uris.has(uri)) await this.#ask(session, "resources/subscribe", uri);
      for (const uri of told.uris) if (!uris.includes(uri)) await this.#ask(session, "resources/unsubscribe", uri);
      told.uris = new Set(uris);
    }
    // Anything may have changed while nobody was listening.
    if (this.#missed) for (const uri of this.#listeners.keys()) this.#tell(uri);
    this.#missed = false;
  }

  /** A URI that the server refuses does not keep the others from being watched. */
  async #ask(session: UpstreamSession, method: string, uri: string): Promise<void> {
    await withDeadline(UPSTREAM_CONNECT_MS, [], (signal) => session.request(method, { uri }, { signal })).catch(
      (failure: unknown) => {
        if (!(failure instanceof UpstreamError)) throw failure;
      },
    );
  }

  /** Resolves once the server has acknowledged the stream. */
  #listen(session: UpstreamSession, notifications: Json): Promise<AbortController> {
    const stream = new AbortController();
    const unanswered = setTimeout(() => stream.abort(), UPSTREAM_CONNECT_MS).unref();
    return new Promise((resolve, reject) => {
      const hear = (): void => {
        clearTimeout(unanswered);
        resolve(stream);
      };
      const ended = (outcome: unknown): void => {
        clearTimeout(unanswered);
        reject(outcome);
        // Ending the session makes the next call listen again, also when no host watches anything.
        if (outcome instanceof SessionRefused || this.#told?.stream === stream) session.end();
      };
      const peer = { hear, answer: async () => undefined };
      session.request("subscriptions/listen", { notifications }, { signal: stream.signal, peer }).then(ended, ended);
    });
  }
}
