import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { CONNECTOR_SILENCE_SECONDS, MAX_LINK_BACKLOG_BYTES } from "#core";
import { isOrphan } from "#db";
import { type AnswerFrame, isLast } from "./exchange.ts";
import type { Link } from "./link.ts";
import type { Mailbox } from "./mailbox.ts";
import type { FromLink, ToLink } from "./relay-messages.ts";

const MESSAGE_CHARS = 512 * 1024;
const RETRY_MS = 500;
/** As long as a message is kept. */
const MAX_TRIES = 60_000 / RETRY_MS;

/** Another replica that uses the link. */
interface Caller {
  /** How to hang up each exchange, by the caller's number for it. */
  open: Map<number, () => void>;
  unsent: { frame: AnswerFrame; chars: number }[];
  series: string;
  sent: number;
  sending?: Promise<void> | undefined;
  silentSeconds: number;
}

/** Serves other replicas' exchanges on a link that this replica has. */
export class RelayIn {
  readonly #callers = new Map<string, Caller>();
  readonly #stopListening: () => void;
  readonly #timer: NodeJS.Timeout;
  #unsentChars = 0;
  #release: (() => void) | undefined;

  constructor(
    private readonly link: Link,
    private readonly mailbox: Mailbox,
  ) {
    this.#stopListening = mailbox.listen<ToLink>(link.id, (message, isStale) => this.#take(message, isStale));
    this.#timer = setInterval(() => this.#dropSilent(), 1_000).unref();
  }

  /** For a link that has ended. Resolves once its last answers are posted. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#stopListening();
    await this.mailbox.collect();
    await Promise.all([...this.#callers.values()].map(({ sending }) => sending));
  }

  #take(message: ToLink, isStale: boolean): void {
    const { from } = message;
    const caller: Caller = this.#callers.get(from) ?? {
      ...{ open: new Map(), unsent: [], series: randomUUID() },
      ...{ sent: 0, silentSeconds: 0 },
    };
    this.#callers.set(from, caller);
    caller.silentSeconds = 0;
    const { open } = caller;
    const hangUp = (id: number): void => {
      open.get(id)?.();
      open.delete(id);
    };
    if (message.type === "abort") hangUp(message.id);
    else if (message.type === "check") {
      const read = new Set(message.open);
      for (const id of open.keys()) if (id <= message.lastId && !read.has(id)) hangUp(id);
      // If one of these has ended, its own last frame is ahead of this one. Otherwise its request was lost.
      for (const id of message.taken) if (!open.has(id)) this.#queue(from, caller, { type: "end", id, cut: true });
      this.#send(from, caller);
    } else if (message.type === "request") {
      const { id, request } = message;
      const hear = (frame: AnswerFrame): void => {
        if (isLast(frame)) open.delete(id);
        this.#queue(from, caller, { ...frame, id });
      };
      if (isStale || this.link.isEnded) hear({ type: "missed", id });
      else open.set(id, this.link.open(request, hear));
    }
  }

  #queue(to: string, caller: Caller, frame: AnswerFrame): void {
    const chars = JSON.stringify(frame).length;
    caller.unsent.push({ frame, chars });
    this.#count(chars);
    this.#send(to, caller);
  }

  /** The link is not read while Postgres is behind. */
  #count(chars: number): void {
    this.#unsentChars += chars;
    if (this.#unsentChars > MAX_LINK_BACKLOG_BYTES) this.#release ??= this.link.brake();
    else {
      this.#release?.();
      this.#release = undefined;
    }
  }

  /** Posts at least one message, since an empty one is a heartbeat. */
  #send(to: string, caller: Caller): void {
    const sendAll = async (): Promise<void> => {
      // The frames of one WebSocket message go in one row.
      await Promise.resolve();
      do {
        let [count, chars] = [0, 0];
        while (count < caller.unsent.length && chars < MESSAGE_CHARS) chars += caller.unsent[count++]?.chars ?? 0;
        const frames = caller.unsent.splice(0, count).map(({ frame }) => frame);
        await this.#post(to, { series: caller.series, number: caller.sent++, frames });
        this.#count(-chars);
      } while (caller.unsent.length > 0);
      caller.sending = undefined;
    };
    caller.sending ??= sendAll();
  }

  /** An answer outlasts a restart of Postgres. If one is given up, the caller finds the gap. */
  async #post(to: string, message: FromLink): Promise<void> {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      if (await this.mailbox.post(to, message).then(() => true, isOrphan)) return;
      await pause(RETRY_MS, undefined, { ref: false });
    }
  }

  /** Frees what a replica that died had open, such as a session's stream, which only one may have. */
  #dropSilent(): void {
    if (!this.mailbox.isWorking) return;
    for (const [from, caller] of this.#callers) {
      if (++caller.silentSeconds <= CONNECTOR_SILENCE_SECONDS) continue;
      for (const hangUp of caller.open.values()) hangUp();
      this.#callers.delete(from);
    }
  }
}
