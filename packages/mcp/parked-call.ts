import { randomUUID } from "node:crypto";
import type { ProtocolError } from "@modelcontextprotocol/server";
import type { Logger } from "pino";
import type { HostChannel, Question } from "#catalog";
import { type Json, MAILBOX_POLL_MS, PARKED_SILENCE_MS, type Principal } from "#core";
import { awaitAnswer, type Notice, Signals, type Work } from "./call.ts";
import type { Mailbox } from "./mailbox.ts";

/** A message from a call to the host's open request. An empty list of notices is a heartbeat. */
export type Report =
  { notices: Notice[] } | { result: unknown } | { error: { code: number; message: string; data?: unknown } };

/** One of the HTTP requests over which a host makes a call. The host cancels by hanging up. */
export interface HostRequest {
  cancel(): void;
}

const MAX_NOTICES_PER_LETTER = 100;

/** A call for a 2026 host, which may outlive the request that began it. */
export class ParkedCall implements HostRequest {
  /** Resolves when the work has ended, whether or not the host has its result. */
  finished = Promise.resolve();
  readonly #signals = new Signals();
  /** Questions and the outcome go one at a time, because each is the response to one request of the host's. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly by: Principal,
    private readonly mailbox: Mailbox,
    private readonly log: Logger,
    /** Sends to the host's open request. Undefined between requests. */
    private report: ((report: Report) => void) | undefined,
    /** Gives the `requestState` with which the host's next request finds this mailbox topic. */
    private readonly park: (topic: string) => Promise<string>,
  ) {}

  /** `work` rejects with nothing but a `ProtocolError`. */
  start(work: Work<unknown>, host: Omit<HostChannel, "signal" | "gone" | "tell" | "ask">): void {
    const end = (outcome: Report): void => void this.#inTurn(async () => this.report?.(outcome));
    const ways: Pick<HostChannel, "tell" | "ask"> = {
      tell: (method, params) => this.report?.({ notices: [{ method, params }] }),
      ask: (questions) => this.#inTurn(() => this.#ask(questions)),
    };
    this.finished = work(Object.assign(this.#signals, host, ways)).then(
      (result) => end({ result }),
      ({ code, message, data }: ProtocolError) => end({ error: { code, message, data } }),
    );
  }

  cancel(): void {
    this.#signals.cancel();
  }

  stopAsking(): void {
    this.#signals.leave();
  }

  #inTurn<T>(step: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(step);
    this.#turn = done.catch(() => {});
    return done;
  }

  async #ask(inputRequests: Record<string, Question>): Promise<Record<string, Json>> {
    const topic = randomUUID();
    const requestState = await this.park(topic);
    const retry = await awaitAnswer<{ inputResponses: Record<string, Json>; replyTo: string }>(
      this.#signals.gone,
      (give) => {
        this.report?.({ result: { resultType: "input_required", inputRequests, requestState } });
        this.report = undefined;
        return this.mailbox.read(this.by, topic, give);
      },
    );
    if (retry) this.report = this.#reportTo(retry.replyTo);
    else this.stopAsking();
    return retry?.inputResponses ?? {};
  }

  /** Reports through the mailbox. Notices are batched, so that a chatty server does not fill it. */
  #reportTo(replyTo: string): (report: Report) => void {
    const notices: Notice[] = [];
    let posted = Promise.resolve();
    let postedAt = Date.now();
    const post = (letter: Report): void => {
      postedAt = Date.now();
      posted = posted
        .then(() => this.mailbox.post(this.by, replyTo, letter))
        .catch((err: unknown) => this.log.warn({ err }, "could not pass on what became of a parked call"));
    };
    const flush = (): void => {
      if (notices.length > 0 || Date.now() - postedAt > PARKED_SILENCE_MS / 4) post({ notices: notices.splice(0) });
    };
    const timer = setInterval(flush, 2 * MAILBOX_POLL_MS).unref();
    const unread = this.mailbox.read(this.by, `cancel ${replyTo}`, () => this.cancel());
    return (report) => {
      if ("notices" in report) {
        if (notices.length < MAX_NOTICES_PER_LETTER) notices.push(...report.notices);
        return;
      }
      clearInterval(timer);
      unread();
      flush();
      post(report);
    };
  }
}
