import { setTimeout as pause } from "node:timers/promises";
import type { SessionStore } from "../sessions/store.ts";

const FIRST_POLL_MS = 25;
const POLL_MS = 200;
/** How long a question waits for a replica that has a call under way. */
const OFFER_MS = 1_500;

export interface Collector {
  /** The ids of the requests that wait for their answers. */
  awaited(): number[];
  /** Whether one of them is a host's call, which can be asked questions. */
  hasCall(): boolean;
  take(text: string): void;
  /** The session is over. */
  ended(): void;
}

/** A session's stream is on one replica. This passes its messages, through Postgres, to calls on the others. */
export class Forwarding {
  #last: Promise<unknown> = Promise.resolve();
  #collecting = false;

  constructor(
    private readonly store: SessionStore,
    private readonly sessionId: string,
  ) {}

  /** Stores messages in order. With no `requestId`, any replica with a running call may take the message. */
  pass(text: string, requestId?: number): Promise<string | undefined> {
    const passed = this.#last.then(() => this.store.putMessage(this.sessionId, text, requestId)).catch(() => undefined);
    this.#last = passed;
    return passed;
  }

  /** Offers a server's question to the other replicas, and says whether one took it. */
  async offer(text: string): Promise<boolean> {
    const id = await this.pass(text);
    if (!id) return false;
    await pause(OFFER_MS, undefined, { ref: false });
    return !(await this.store.withdrawMessage(this.sessionId, id).catch(() => true));
  }

  /** Looks for messages for as long as a request waits. */
  async collect(collector: Collector, answersComeThisWay: boolean): Promise<void> {
    if (this.#collecting) return;
    this.#collecting = true;
    for (let wait = answersComeThisWay ? FIRST_POLL_MS : POLL_MS; ; wait = Math.min(2 * wait, POLL_MS)) {
      await pause(wait, undefined, { ref: false });
      const awaited = collector.awaited();
      if (awaited.length === 0) break;
      const found = await this.store.takeMessages(this.sessionId, awaited, collector.hasCall()).catch(() => undefined);
      for (const text of found?.texts ?? []) collector.take(text);
      if (found?.live === false && answersComeThisWay) collector.ended();
      if (collector.awaited().length === 0) break;
    }
    this.#collecting = false;
  }
}
