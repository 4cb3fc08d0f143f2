import { WRITTEN_SESSION_IDLE_SECONDS } from "#core";
import type { Exchange } from "../exchange.ts";
import type { Message } from "../message.ts";

export interface Session {
  id: string;
  member: string | undefined;
  usedAt: number;
  /** The resources that it watches. */
  uris: Set<unknown>;
  stream?: Exchange;
}

/** The gateway's sessions of 2025 with one process, which itself knows of only one. */
export class Sessions {
  readonly #sessions = new Map<string, Session>();

  /** `unwatch` is called for a resource that no session watches any more. */
  constructor(private readonly unwatch: (uri: unknown) => void) {}

  open(id: string, member: string | undefined): void {
    this.#sessions.set(id, { id, member, usedAt: Date.now(), uris: new Set() });
  }

  /** A session is only ever its own member's. */
  use(id: string, member: string | undefined): Session | undefined {
    const session = this.#sessions.get(id);
    if (!session || session.member !== member) return undefined;
    session.usedAt = Date.now();
    return session;
  }

  listen(session: Session, exchange: Exchange): void {
    // The official SDKs answer a second stream so, and the gateway then knows that another replica has it.
    if (session.stream && !session.stream.isOver) exchange.status(409);
    else {
      session.stream = Object.assign(exchange, { isListening: true });
      exchange.openStream();
    }
  }

  unsubscribe(session: Session, uri: unknown): void {
    if (session.uris.delete(uri) && ![...this.#sessions.values()].some(({ uris }) => uris.has(uri))) this.unwatch(uri);
  }

  /** That a list changed is for everyone, and that a resource did is for those who watch it. The rest is for nobody. */
  tell({ method = "", params }: Message): void {
    for (const { stream, uris } of this.#sessions.values()) {
      if (method.endsWith("/list_changed")) stream?.event({ method });
      else if (method === "notifications/resources/updated" && uris.has(params?.uri)) stream?.event({ method, params });
    }
  }

  end(session: Session): void {
    this.#sessions.delete(session.id);
    session.stream?.end();
    for (const uri of session.uris) this.unsubscribe(session, uri);
  }

  endAll(): void {
    for (const session of this.#sessions.values()) this.end(session);
  }

  /** A replica that crashes never ends its sessions. */
  sweep(now: number): void {
    for (const session of this.#sessions.values()) {
      const isHeard = session.stream && !session.stream.isOver;
      if (!isHeard && now - session.usedAt > 2 * WRITTEN_SESSION_IDLE_SECONDS * 1000) this.end(session);
    }
  }
}
