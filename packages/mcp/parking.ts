import { randomUUID } from "node:crypto";
import { LOG_LEVEL_META_KEY, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Logger } from "pino";
import { type Json, MAX_QUESTION_SECONDS, PARKED_SILENCE_MS, type Principal } from "#core";
import type { Keyring } from "#identity";
import type { Answer } from "./answer.ts";
import { type Notice, noticeFor, questionsTaken, type RequestContext, type Work } from "./call.ts";
import type { Mailbox } from "./mailbox.ts";
import { type HostRequest, ParkedCall, type Report } from "./parked-call.ts";
import { PARKED_STATE, upstreamRetry } from "./request-state.ts";
import { declaresTasks } from "./tasks/methods.ts";

interface Ticket {
  topic: string;
  /** The member, method and target of the call, which the next request must match. */
  subject: string;
  expiresAt: number;
}

const noLongerWaiting = (): ProtocolError =>
  new ProtocolError(ProtocolErrorCode.InvalidParams, "That call is no longer waiting for an answer. Call it afresh.", {
    reason: "invalid_request_state",
  });

/**
 * Runs a 2026 host's requests. Such a host answers a question by sending its request again. A call that cannot be
 * restarted waits ("is parked") on its replica, and the replica that gets the next request relays to it.
 */
export class Parking {
  readonly #calls = new Set<ParkedCall>();

  constructor(
    private readonly mailbox: Mailbox,
    private readonly context: { keyring: Keyring; log: Logger },
  ) {}

  async run<T>(by: Principal, answer: Answer, { mcpReq }: RequestContext, target: string, work: Work<T>): Promise<T> {
    const envelope = (mcpReq.envelope ?? {}) as Json;
    const logLevel = envelope[LOG_LEVEL_META_KEY] as string | undefined;
    const progressToken = mcpReq._meta?.progressToken;
    const state = mcpReq.requestState() as string | undefined;
    const subject = `${by.memberId} ${mcpReq.method} ${target}`;
    const ticket = state?.startsWith(PARKED_STATE) ? await this.#ticketOf(state, subject) : undefined;

    const { promise, report } = outcomeOf((notice) => {
      const wanted = noticeFor(notice, progressToken, logLevel);
      if (wanted) answer.tell(wanted);
    });
    let hostRequest: HostRequest;
    if (ticket) hostRequest = this.#standIn(by, ticket.topic, mcpReq.inputResponses ?? {}, report);
    else {
      const call: ParkedCall = new ParkedCall(by, this.mailbox, this.context.log, report, async (topic) => {
        this.#calls.add(call);
        void call.finished.then(() => this.#calls.delete(call));
        const expiresAt = Date.now() + MAX_QUESTION_SECONDS * 1000;
        return PARKED_STATE + (await this.context.keyring.seal({ topic, subject, expiresAt } satisfies Ticket));
      });
      call.start(work, {
        capabilities: questionsTaken(envelope),
        takesTasks: declaresTasks(envelope),
        retry: upstreamRetry(state, mcpReq.inputResponses),
        wantsProgress: progressToken !== undefined,
        logLevel,
      });
      hostRequest = call;
    }
    const unwatch = answer.onHangUp(() => hostRequest.cancel());
    return promise.finally(unwatch) as Promise<T>;
  }

  /** For a stopping replica: abandons the parked calls' open questions, and waits for the calls to finish. */
  async drain(): Promise<void> {
    for (const call of this.#calls) call.stopAsking();
    await Promise.all([...this.#calls].map(({ finished }) => finished));
  }

  async #ticketOf(state: string, subject: string): Promise<Ticket> {
    const ticket = await this.context.keyring.open<Ticket>(state.slice(PARKED_STATE.length)).catch(() => undefined);
    if (ticket?.subject !== subject || ticket.expiresAt < Date.now()) throw noLongerWaiting();
    return ticket;
  }

  #standIn(by: Principal, topic: string, inputResponses: Json, report: (report: Report) => void): HostRequest {
    const replyTo = randomUUID();
    const hear = (letter: Report): void => {
      silence.refresh();
      if ("result" in letter || "error" in letter) {
        clearTimeout(silence);
        unread();
      }
      report(letter);
    };
    const giveUp = (): void => {
      const { code, message, data } = noLongerWaiting();
      hear({ error: { code, message, data } });
    };
    const silence = setTimeout(giveUp, PARKED_SILENCE_MS);
    const unread = this.mailbox.read(by, replyTo, hear);
    const post = (to: string, letter: object): void => void this.mailbox.post(by, to, letter).catch(giveUp);
    post(topic, { inputResponses, replyTo });
    return { cancel: () => post(`cancel ${replyTo}`, {}) };
  }
}

function outcomeOf(tell: (notice: Notice) => void) {
  let report = (_: Report): void => {};
  const promise = new Promise<unknown>((resolve, reject) => {
    report = (told) => {
      if ("notices" in told) told.notices.forEach(tell);
      else if ("result" in told) resolve(told.result);
      else reject(new ProtocolError(told.error.code, told.error.message, told.error.data));
    };
  });
  return { promise, report };
}
