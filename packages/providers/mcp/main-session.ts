import { SESSION_TOUCH_SECONDS } from "#core";
import { NotSent } from "#invoke";
import type { ServiceClient } from "../driver.ts";
import type { SessionStore, StoredSession } from "../sessions/store.ts";
import { Forwarding } from "./forwarding.ts";
import { type Resumable, UpstreamSession } from "./session.ts";

const RELISTEN_MS = 1_000;
const ignore = (): void => {};

export interface MainSessionEvents {
  began(session: UpstreamSession): void;
  ended(session: UpstreamSession): void;
  /** Whether something other than a call needs the session. */
  isWatched(): boolean;
  /** Keeps the session from being closed as idle, until the function that it gives is called. */
  pin(): () => void;
}

/**
 * The one session in which a member's writes are made. If the client has a store and the server keeps sessions, the
 * session is shared through Postgres, and this object is one replica's handle on it.
 */
export class MainSession {
  current: UpstreamSession | undefined;
  #opening: Promise<UpstreamSession> | undefined;
  #recordingEnd: Promise<void> | undefined;
  #listenedAt = 0;
  #used = false;
  #closed = false;

  constructor(
    private readonly client: () => ServiceClient,
    private readonly events: MainSessionEvents,
    /** The server speaks 2026, and this is the session of 2025 that older hosts use beside that. */
    private readonly isSecond: boolean,
  ) {}

  get(): Promise<UpstreamSession> {
    if (this.#closed) return Promise.reject(new NotSent("This replica is stopping. Try again."));
    this.#used = true;
    if (this.current) {
      this.#listenIfFree(this.current);
      return Promise.resolve(this.current);
    }
    this.#opening ??= this.#open().finally(() => {
      this.#opening = undefined;
    });
    return this.#opening;
  }

  /** A session that the server is known to have. Many answer a write in a forgotten session ambiguously. */
  async checked(): Promise<UpstreamSession> {
    const session = this.current;
    if (session?.sharedId && !(await this.client().sessions?.touch(session.sharedId, true))) session.discard();
    else if (session?.resumable) await this.#endIfGone(session);
    return this.get();
  }

  /** Makes an existing session the main one, if there is none yet and it need not be shared through Postgres. */
  adopt(session: UpstreamSession): boolean {
    if (this.current || this.#opening || this.#closed || session.ended) return false;
    if (session.resumable && this.client().sessions) return false;
    this.#lead(session);
    return true;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.current?.end();
    await this.#recordingEnd;
  }

  async #open(): Promise<UpstreamSession> {
    const store = this.client().sessions;
    await this.#recordingEnd;
    const stored = await store?.find();
    if (store && stored && (this.isSecond || !(stored.state as Resumable).isSecond)) {
      const session = this.#resume(store, stored);
      // Reads do not go to a remote session, so they should not wait for it.
      if (!session.isRemote) await this.#endIfGone(session);
      if (!session.ended) return this.#lead(session);
    }
    const session = await UpstreamSession.open(this.client, this.isSecond ? "legacy" : undefined);
    const state = session.resumable;
    if (!store || !state) return this.#lead(session);
    const kept = await store.keep({ ...state, ...(this.isSecond && { isSecond: true }) }).catch((error: unknown) => {
      session.discard();
      throw error;
    });
    if (kept && (kept.state as Resumable).address !== state.address) {
      // Another replica stored its session first, so use that one.
      session.discard();
      return this.#lead(this.#resume(store, kept));
    }
    if (kept) session.share(kept.id, new Forwarding(store, kept.id));
    return this.#lead(session);
  }

  #resume(store: SessionStore, { id, state }: StoredSession): UpstreamSession {
    const session = UpstreamSession.resume(this.client, state as Resumable);
    session.share(id, new Forwarding(store, id));
    return session;
  }

  #lead(session: UpstreamSession): UpstreamSession {
    const { sharedId } = session;
    const store = this.client().sessions;
    const timer = sharedId && setInterval(() => this.#touch(session, sharedId), SESSION_TOUCH_SECONDS * 1000).unref();
    // An SSE session ends with its stream, so the replica that has the stream keeps it open until nobody needs it.
    const unpin = sharedId && session.dialect === "sse" && !session.resumed ? this.events.pin() : undefined;
    session.onend = () => {
      clearInterval(timer);
      this.current = undefined;
      if (sharedId && unpin) this.#recordingEnd = store?.end(sharedId).catch(ignore);
      this.events.ended(session);
      if (!this.#closed) unpin?.();
    };
    // A tool's own failure can look like a forgotten session, so check with the server before ending a shared one.
    if (sharedId) session.ondoubt = () => this.#endIfGone(session).catch(ignore);
    this.current = session;
    if (session.ended) session.onend();
    else if (this.#closed) session.end();
    else {
      this.#listenIfFree(session);
      this.events.began(session);
    }
    return session;
  }

  /** Tries to open the session's stream, in case the replica that held it has closed it. */
  #listenIfFree(session: UpstreamSession): void {
    if (!session.resumed || Date.now() - this.#listenedAt < RELISTEN_MS) return;
    this.#listenedAt = Date.now();
    session.listen();
  }

  #touch(session: UpstreamSession, id: string): void {
    const used = this.#used || session.calls > 0 || this.events.isWatched();
    this.#used = false;
    this.client()
      .sessions?.touch(id, used)
      .then((live) => live || session.discard(), ignore);
  }

  async #endIfGone(session: UpstreamSession): Promise<void> {
    // A session that this replica ended locally may still exist at the server, so the stored one is kept.
    if (session.ended || (await session.isAlive()) || session.ended) return;
    if (session.sharedId) await this.client().sessions?.end(session.sharedId);
    session.discard();
  }
}
