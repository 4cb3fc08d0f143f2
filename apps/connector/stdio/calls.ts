import { isRecord, MAX_UPSTREAM_CALL_SECONDS } from "#core";
import type { Exchange } from "../exchange.ts";
import { METHOD_NOT_FOUND, type Message, metaOf } from "../message.ts";

const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";
/** The requests during which a server may ask or log. */
const MAY_SPEAK = ["tools/call", "resources/read", "prompts/get"];
/** How long a cancelled call may still be the source of what a server says. */
const CANCELLED_MS = 10_000;
const UNATTRIBUTED_MS = 10_000;
const UNATTRIBUTED = {
  code: -32603,
  message: "The connector cannot tell which member this question is for. Try again, or set perMember for this server.",
};

interface Call {
  exchange: Exchange;
  /** As the gateway sent it. */
  message: Message;
  session: string | undefined;
  forgetAt: number;
  isCancelled: boolean;
}

interface Question {
  message: Message;
  /** The running calls that may have asked it. */
  suspects: Call[];
  giveUpAt: number;
  putTo?: Call;
}

const areOneMembers = (calls: Call[]): boolean =>
  calls.every(({ exchange }) => exchange.request.member === calls[0]?.exchange.request.member);

/**
 * The requests under way in one process. Each gets an id of the connector's own, which is also its progress token, since
 * the ids of different sessions collide. On stdio nothing says which call a question or a log belongs to.
 */
export class Calls {
  readonly #calls = new Map<unknown, Call>();
  readonly #questions = new Map<number, Question>();
  /** Everyone for whom the process has worked. */
  readonly #members = new Set<string>();
  #lastId = 0;

  constructor(private readonly send: (message: Message) => void) {}

  get isBusy(): boolean {
    return [...this.#calls.values()].some(({ exchange, isCancelled }) => !exchange.isListening && !isCancelled);
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** With no `session` the request is of 2026, where hanging up cancels it. */
  start(exchange: Exchange, message: Message, session?: string): void {
    const id = this.nextId();
    const call = { exchange, message, session, forgetAt: Number.POSITIVE_INFINITY, isCancelled: false };
    const meta = metaOf(message.params);
    const params =
      meta.progressToken === undefined ? message.params : { ...message.params, _meta: { ...meta, progressToken: id } };
    this.send({ id, method: message.method, params });
    this.#calls.set(id, call);
    const { member } = exchange.request;
    if (member && !message.method?.endsWith("/list")) this.#members.add(member);
    exchange.isListening = message.method === "subscriptions/listen";
    exchange.onAbort = (lost) => {
      // A write whose link was lost is left to finish, since half of it would be worse.
      if (exchange.isListening || (!session && !lost)) return this.#cancel(id, call);
      call.forgetAt = Date.now() + MAX_UPSTREAM_CALL_SECONDS * 1000;
      this.#failQuestionsOf(call);
    };
  }

  cancel(session: string, requestId: unknown): void {
    for (const [id, call] of this.#calls)
      if (call.session === session && call.message.id === requestId && !call.isCancelled) this.#cancel(id, call);
  }

  /** Passes on the answer to a question, if it comes from the session that was asked. */
  answer(session: string, { id, result, error }: Message): void {
    const question = this.#questions.get(id as number);
    if (question?.putTo?.session !== session) return;
    this.#questions.delete(id as number);
    this.send({ id: question.message.id, result, error });
  }

  /** Takes a message from the server. False for a notice that belongs to no call. */
  hear(message: Message): boolean {
    const { id, method, params } = message;
    const meta = metaOf(params);
    if (!method) this.#finish(message);
    else if (id !== undefined) this.#ask(message);
    else if (method === "notifications/progress") {
      const call = this.#calls.get(params?.progressToken);
      const { progressToken } = metaOf(call?.message.params);
      if (progressToken !== undefined) call?.exchange.event({ method, params: { ...params, progressToken } });
    } else if (meta[SUBSCRIPTION_ID] !== undefined) {
      const call = this.#calls.get(meta[SUBSCRIPTION_ID]);
      call?.exchange.event({ method, params: { ...params, _meta: { ...meta, [SUBSCRIPTION_ID]: call.message.id } } });
    } else if (method === "notifications/cancelled") this.#withdraw(params?.requestId);
    else if (method === "notifications/message") {
      // It may be about work that a call left running, long after that call's end.
      if (this.#members.size > 1) return true;
      const call = this.#suspects().findLast(({ exchange }) => !exchange.isOver);
      call?.exchange.event(message);
    } else return false;
    return true;
  }

  cut(id: unknown): void {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    call?.exchange.cut();
    if (call) this.#failQuestionsOf(call);
  }

  cutAll(): void {
    for (const id of this.#calls.keys()) this.cut(id);
  }

  sweep(now: number): void {
    for (const [id, { forgetAt }] of this.#calls) if (forgetAt < now) this.cut(id);
    for (const [id, { putTo, giveUpAt }] of this.#questions) if (!putTo && giveUpAt < now) this.#fail(id);
  }

  #suspects(): Call[] {
    return [...this.#calls.values()].filter(({ message }) => MAY_SPEAK.includes(message.method ?? ""));
  }

  #finish({ id, result, error }: Message): void {
    const call = this.#calls.get(id);
    if (!call) return;
    if (isRecord(result?._meta) && SUBSCRIPTION_ID in result._meta) result._meta[SUBSCRIPTION_ID] = call.message.id;
    call.exchange.answer({ id: call.message.id, result, error });
    this.#calls.delete(id);
    // A call that has ended was not waiting for an answer, so another asked.
    for (const [number, question] of this.#questions) {
      question.suspects = question.suspects.filter((suspect) => suspect !== call);
      if (!question.putTo) this.#put(number, question);
      else if (question.suspects.length === 0) this.#questions.delete(number);
    }
  }

  #cancel(id: unknown, call: Call): void {
    this.send({ method: "notifications/cancelled", params: { requestId: id } });
    Object.assign(call, { isCancelled: true, forgetAt: Date.now() + CANCELLED_MS });
    call.exchange.cut();
    this.#failQuestionsOf(call);
  }

  #ask(message: Message): void {
    const { id, method } = message;
    if (method === "ping") this.send({ id, result: {} });
    // Servers take roots as the folders that they may use, and only the file may name those.
    else if (method === "roots/list") this.send({ id, error: METHOD_NOT_FOUND });
    else {
      const question = { message, suspects: this.#suspects(), giveUpAt: Date.now() + UNATTRIBUTED_MS };
      const number = this.nextId();
      this.#questions.set(number, question);
      this.#put(number, question);
    }
  }

  /** A question waits while calls of two members may have asked it. */
  #put(id: number, question: Question): void {
    if (!areOneMembers(question.suspects)) return;
    const open = question.suspects.filter(({ exchange }) => !exchange.isOver);
    const asking = [...this.#questions.values()].map(({ putTo }) => putTo);
    question.putTo = open.findLast((call) => !asking.includes(call)) ?? open.at(-1);
    if (question.putTo) question.putTo.exchange.event({ ...question.message, id });
    else this.#fail(id);
  }

  #withdraw(serversId: unknown): void {
    for (const [id, { message, putTo }] of this.#questions) {
      if (message.id !== serversId) continue;
      this.#questions.delete(id);
      putTo?.exchange.event({ method: "notifications/cancelled", params: { requestId: id } });
    }
  }

  #failQuestionsOf(call: Call): void {
    for (const [id, { putTo, suspects }] of this.#questions)
      if (putTo ? putTo === call : suspects.includes(call)) this.#fail(id);
  }

  #fail(id: number): void {
    this.send({ id: this.#questions.get(id)?.message.id, error: UNATTRIBUTED });
    this.#questions.delete(id);
  }
}
