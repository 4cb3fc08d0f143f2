import { EventEmitter, once } from "node:events";
import { MAX_SESSIONS_PER_CLIENT, OLDER_ERA_RETRY_SECONDS, Refusal, UPSTREAM_CONNECT_MS } from "#core";
import { NotSent, OutcomeLost, SessionRefused } from "#invoke";
import type { ServiceClient } from "../driver.ts";
import { unlessAborted, withDeadline } from "./deadline.ts";
import { SessionPerhapsRefused } from "./failures.ts";
import { MainSession, type MainSessionEvents } from "./main-session.ts";
import { UpstreamSession } from "./session.ts";
import { Watches } from "./watches.ts";

type Work<T> = (session: UpstreamSession) => Promise<T>;

function notSent(failure: unknown): never {
  throw failure instanceof NotSent
    ? failure
    : new NotSent("Your session with the server could not be read. Try again.");
}

/**
 * One member's sessions with one server, on one replica. Every write uses the main session. A read does too, unless it
 * overlaps another call: before 2026, a question or a log message need not say which call it belongs to.
 */
export class Upstream {
  readonly watches = new Watches(
    () => this.#watchingSession(),
    (list) => this.client.changed(list),
  );
  readonly #main: MainSession;
  /** A separate session for notifications, used when another replica may hold the main session's stream. */
  #listener?: Promise<UpstreamSession>;
  readonly #spares = new Set<UpstreamSession>();
  #opening = 0;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #closed = false;
  /** The sessions of 2025 with a server that speaks 2026 too. */
  #second: Upstream | undefined;
  #secondRefusedUntil = 0;

  /** `client` is replaced by each newer client with the same key. */
  constructor(
    public client: ServiceClient,
    private readonly hold: (client: ServiceClient) => () => void,
    private readonly isSecond = false,
  ) {
    const events: MainSessionEvents = {
      began: (session) => {
        session.onnotification = (method, params) => this.watches.hear(method, params);
        if (!session.resumed) queueMicrotask(() => this.watches.sync());
      },
      ended: (session) => {
        if (!session.resumed) this.watches.lost();
      },
      isWatched: () => !this.watches.isEmpty,
      pin: () => hold(this.client),
    };
    this.#main = new MainSession(() => this.client, events, isSecond);
  }

  /**
   * Where a host from before 2026 is served. A server that speaks both eras may have tools that ask their questions
   * only in the older way, so it is spoken to in that. `needsSession` is for a call that a stored session must get.
   */
  async inOlderEra(needsSession: boolean): Promise<Upstream> {
    if (this.client.protocol || (await this.#mainOrListener().catch(notSent)).dialect !== "modern") return this;
    const hasSession = async (): Promise<boolean> => Boolean(await this.client.sessions?.find().catch(notSent));
    if (Date.now() < this.#secondRefusedUntil && !(needsSession && (await hasSession()))) return this;
    if (this.#closed) return this;
    this.#second ??= new Upstream(this.client, this.hold, true);
    const second = Object.assign(this.#second, { client: this.client });
    try {
      await second.#mainOrListener();
      this.#secondRefusedUntil = 0;
      return second;
    } catch (failure) {
      // A call that was meant for the member's session must not run outside it.
      if (await hasSession()) notSent(failure);
      this.#secondRefusedUntil = Date.now() + OLDER_ERA_RETRY_SECONDS * 1000;
      return this;
    }
  }

  /** Runs `work`, and runs it once more if the server refused the session. */
  async read<T>(signal: AbortSignal, how: "shared" | "alone", work: Work<T>): Promise<T> {
    for (let again = false; ; again = true) {
      const session = how === "alone" ? await this.#take(signal) : await unlessAborted(signal, this.#readingSession());
      try {
        return await work(session);
      } catch (failure) {
        if (!(failure instanceof SessionRefused)) throw failure;
        if (!session.sharedId) session.end();
        // The server has probably forgotten the other sessions too.
        for (const spare of this.#spares) spare.end();
        if (session !== this.#main.current && session.dialect !== "modern") await this.#main.current?.ondoubt();
        if (again) throw failure;
      } finally {
        if (how === "alone") this.#free(session);
      }
    }
  }

  /** Runs `work` once, and only in the shared session with this id. With no id, there must be no shared session. */
  async write<T>(signal: AbortSignal, sharedId: string | undefined, work: Work<T>): Promise<T> {
    const isOther = this.#main.current?.sharedId !== sharedId;
    const session = await unlessAborted(signal, isOther ? this.#main.checked() : this.#main.get()).catch(notSent);
    if (session.sharedId !== sharedId) throw new SessionRefused("The server ended the session.");
    session.calls += 1;
    try {
      return await work(session);
    } catch (failure) {
      // A server refuses every request in an ended session. If a ping works, the 404 came from the tool itself.
      if (failure instanceof SessionRefused && session.resumable && (await session.ping().catch(() => "")) === "alive")
        throw new OutcomeLost(failure.message);
      // Ending the session makes the next call detect the server's transport and revision again.
      if (!sharedId && (failure instanceof SessionRefused || failure instanceof SessionPerhapsRefused)) session.end();
      throw failure;
    } finally {
      this.#free(session);
    }
  }

  /** Makes sure that the server still has the main session, or opens another. Gives its id, if it is shared. */
  async check(): Promise<string | undefined> {
    return (await this.#main.checked().catch(notSent)).sharedId;
  }

  /** Reuses a session that has done its work, as the main session or as the listener, if either is missing. */
  adopt(session: UpstreamSession): void {
    if (this.#main.adopt(session)) return;
    if (this.#main.current || this.#listener || this.#closed || session.ended) session.end();
    else this.#listener = Promise.resolve(this.#listenTo(session));
  }

  /** Tells the server to end the shared session, which `close` leaves open for other replicas. */
  discard(): void {
    this.#main.current?.discard();
    this.#second?.discard();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.watches.close();
    for (const spare of this.#spares) spare.end();
    this.#listener?.then(
      (session) => session.end(),
      () => {},
    );
    await Promise.all([this.#main.close(), this.#second?.close()]);
  }

  /** Falls back to the listener, so that reads work while Postgres cannot store a new session. */
  #mainOrListener(): Promise<UpstreamSession> {
    return this.#main.get().catch((failure: unknown) => {
      if (failure instanceof Refusal) throw failure;
      return this.#listeningSession();
    });
  }

  async #readingSession(): Promise<UpstreamSession> {
    const main = await this.#mainOrListener();
    return main.isRemote ? this.#listeningSession() : main;
  }

  /** Once there is a listener it keeps the subscriptions, so that none is made twice. */
  async #watchingSession(): Promise<UpstreamSession> {
    if (this.#listener) return this.#listener;
    const main = await this.#mainOrListener();
    return main.resumed ? this.#listeningSession() : main;
  }

  #listeningSession(): Promise<UpstreamSession> {
    if (this.#closed) return Promise.reject(new NotSent("This replica is stopping. Try again."));
    this.#listener ??= UpstreamSession.open(() => this.client, this.isSecond ? "legacy" : undefined).then(
      (session) => this.#listenTo(session),
      (failure: unknown) => {
        this.#listener = undefined;
        throw failure;
      },
    );
    return this.#listener;
  }

  #listenTo(session: UpstreamSession): UpstreamSession {
    session.onnotification = (method, params) => this.watches.hear(method, params);
    session.onend = () => {
      this.#listener = undefined;
      this.watches.lost();
    };
    return session;
  }

  #free(session: UpstreamSession): void {
    session.calls -= 1;
    this.#events.emit("free");
  }

  async #take(signal: AbortSignal): Promise<UpstreamSession> {
    for (;;) {
      const main = await unlessAborted(signal, this.#mainOrListener());
      const free =
        main.dialect === "modern" ? main : [main, ...this.#spares].find(({ calls, isRemote }) => !calls && !isRemote);
      if (free) {
        free.calls += 1;
        return free;
      }
      if (1 + this.#spares.size + this.#opening < MAX_SESSIONS_PER_CLIENT) {
        await unlessAborted(signal, this.#addSpare(main));
        continue;
      }
      await withDeadline(UPSTREAM_CONNECT_MS, [signal], (wait) => once(this.#events, "free", { signal: wait })).catch(
        () => {
          const message = `You have ${MAX_SESSIONS_PER_CLIENT} calls to this server under way. Wait for one to end.`;
          throw new NotSent(message, "rate_limited", { retryAfter: 5 });
        },
      );
    }
  }

  async #addSpare({ dialect }: UpstreamSession): Promise<void> {
    this.#opening += 1;
    try {
      const spare = await UpstreamSession.open(() => this.client, dialect);
      spare.onend = () => this.#spares.delete(spare);
      this.#spares.add(spare);
      if (this.#closed) spare.end();
    } finally {
      this.#opening -= 1;
    }
  }
}
