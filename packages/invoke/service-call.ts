import { randomUUID } from "node:crypto";
import {
  type Approval,
  approvedBy,
  type Call,
  type CallEnding,
  type Claim,
  claim,
  findApproval,
  findOpen,
  findRepeat,
  type Leases,
  mayHaveRequest,
  voidRequests,
} from "#approvals";
import { filterChannel, type HostChannel, UpstreamError } from "#catalog";
import {
  digestOf,
  type Json,
  type Principal,
  REPEAT_WINDOW_SECONDS,
  Refusal,
  requirePermission,
  type Shares,
  SYSTEM,
  toStorable,
} from "#core";
import { type Database, requireStorage } from "#db";
import { haveSameRights, type Keyring, writeAs } from "#identity";
import { append, type CallRecord, chainLength, type Ledger, type WriteTx } from "#ledger";
import { areAlike, checkWriteBudget, countWrite, filtered, limitsFields, type Verdict } from "#policy";
import { changeInPieces } from "#threads";
import {
  type Attempt,
  hasResult,
  NotSent,
  OutcomeLost,
  type Reply,
  SessionRefused,
  type TaskAddress,
  type TaskQuery,
} from "./attempt.ts";
import { saveAwaited } from "./awaited-tasks.ts";
import type { CallSession } from "./call-session.ts";
import type { ServiceOperation } from "./define.ts";
import {
  confirmRequest,
  type GateResult,
  type HowAsked,
  type Ran,
  type RequestSpec,
  repeatOf,
  requestFor,
  requireSettled,
  unsettledRefusal,
} from "./gate.ts";

export interface CallStore {
  db: Database;
  keyring: Keyring;
  ledger: Ledger;
  leases: Leases;
  openCalls: Shares;
}

const commandUri = (name: string): string => `countersign://commands/${name}`;

/** How a call ended, for the request's record and for its caller. */
type Ended = { ending: CallEnding } & ({ reply: Reply } | { error: unknown });

/** Makes a service's answer into JSON that both Postgres and RFC 8785 accept. */
export const storable = <T = Json>(answer: unknown): T => toStorable(JSON.parse(JSON.stringify(answer)));

/** `NotSent` gives the approval back, and the service's own error fails it. Any other means `unknown`. */
function endedWith(error: unknown, id: string): Ended {
  if (error instanceof NotSent) return { error, ending: { outcome: "not sent" } };
  if (error instanceof UpstreamError) return { error, ending: { outcome: "failed", result: storable(error.answer) } };
  const reason = error instanceof OutcomeLost ? toStorable(error.message) : "The call was cut off.";
  return { error: unsettledRefusal({ id, state: "unknown", reason }), ending: { outcome: "unknown", reason } };
}

type RpcError = { code: number; message: string; data?: unknown };

const SESSION_LOST =
  "The session with the server has ended, and with it whatever the requester's earlier writes had set up there.";

/** A call whose session was refused has not run, so it is tried once more in a new session. */
function inEitherSession<T>(attempt: () => Promise<T>): Promise<T> {
  return attempt().catch((error: unknown) => (error instanceof SessionRefused ? attempt() : Promise.reject(error)));
}

/**
 * One call to an outside service that policy has allowed. Its effect cannot be part of a transaction, so the approval
 * is claimed and committed first, and the call is sent afterwards.
 */
export class ServiceCall {
  readonly gated: boolean;
  readonly request: Json;
  readonly #verdict: Verdict;
  readonly #session: CallSession | undefined;

  constructor(
    private readonly store: CallStore,
    private readonly spec: ServiceOperation,
    private readonly call: Call,
    verdict: Verdict,
    private readonly record: CallRecord | undefined,
  ) {
    this.#verdict = verdict;
    this.gated = spec.target.effect === "consequential" || this.#verdict.gated;
    if (record) record.rule = this.#ruleThat("gates") ?? this.#ruleThat("allows");
    this.request = spec.preview(call.input);
    if (this.gated || spec.target.effect !== "read") this.#session = spec.session?.(call);
  }

  async run(channel?: HostChannel, sending?: (tx: WriteTx) => Promise<void>): Promise<GateResult> {
    const { spec, call } = this;
    if (!this.gated && spec.target.effect === "read")
      return { ran: true, ...(await this.#whileOpen(() => this.#send(call.input, { read: true, channel }))) };
    await spec.requireCredential(call.by);
    if (!this.gated) return this.#whileOpen(() => inEitherSession(() => this.#write(channel, sending)));
    await this.beforeAsking();
    const approval = await this.#locked(async (tx) => {
      const before = chainLength(tx);
      const request =
        (await findRepeat(tx, call, REPEAT_WINDOW_SECONDS, spec.definition.target)) ?? (await this.ask(tx));
      if (request.state === "pending" && chainLength(tx) > before) {
        this.#noteRequest(request);
        this.record?.writeAhead(tx, "approval_required");
      }
      return request;
    });
    return this.spend(approval, channel);
  }

  /** Call this before taking the lock for `ask`, so that a reviewer is not shown a session that has ended. */
  async beforeAsking(): Promise<void> {
    if (this.gated) await this.#session?.beforeAsking();
  }

  /** Finds or opens the request for this call, even if the call has run before. */
  async ask(tx: WriteTx, how?: HowAsked): Promise<Approval> {
    await this.#requireSettled(tx);
    return requestFor(tx, this.#requestSpec(tx), this.call, how);
  }

  /** Sends the stored input of one request, if it is approved and still valid. */
  async spend(request: Approval, channel?: HostChannel): Promise<GateResult> {
    this.#noteRequest(request);
    if (request.state !== "approved") return this.#unspent(request);
    return this.#whileOpen(async () => {
      await this.spec.confirmDefinition(this.call.by);
      return inEitherSession(() => this.#sendApproved(request, channel));
    });
  }

  /** The answer with which a request failed, as its caller got it. */
  async failureOf(stored: Json): Promise<Ran> {
    if (Object.keys(stored).join() === "error")
      throw new UpstreamError({ error: this.#shown(stored.error as RpcError) });
    return { ran: true, output: await this.#filter(stored), failed: true };
  }

  addressOf(taskId: string): TaskAddress {
    const { destination, credential, target } = this.spec.definition;
    return { taskId, route: digestOf({ destination, credential, target }) };
  }

  /** Reads, answers or cancels the task with which the server answered this call. */
  async askAbout({ taskId, route }: TaskAddress, query: TaskQuery): Promise<Ran> {
    if (route !== this.addressOf(taskId).route)
      throw new Refusal("not_found", "The provider's address or credential has changed since this task began.");
    const attempt = { read: true, about: { ...query, taskId } };
    return { ran: true, ...(await this.#whileOpen(() => this.#send(this.call.input, attempt))) };
  }

  /** Under the lock: refuses if the member's roles or teams, the policy or the provider changed after the call was allowed. */
  async recheck(tx: WriteTx, member: Principal): Promise<void> {
    const { by, command, permission, input } = this.call;
    requirePermission(member, permission, `run ${command}`);
    if (!areAlike(member, by)) await this.spec.evaluator.admit(member, this.spec.target, input);
    if (!haveSameRights(member, by) || !(await this.spec.isCurrent(tx))) {
      throw new Refusal(
        "conflict",
        "Nothing ran: the provider, your roles or your teams changed just now. Call again.",
        {
          again: true,
        },
      );
    }
  }

  #ruleThat(does: "gates" | "allows"): string | undefined {
    return this.#verdict.steps.find(({ outcome }) => outcome === does)?.rule;
  }

  #noteRequest(request: Approval): void {
    this.record?.noteRequest(request, this.#ruleThat("gates"));
  }

  /** The tenant's share is taken before a claim or a ledger entry is made, so a refusal leaves neither. */
  #whileOpen<T>(work: () => Promise<T>): Promise<T> {
    return this.store.openCalls.during(this.call.by.tenantId, work);
  }

  #requestSpec(tx: WriteTx): RequestSpec {
    const { provider } = this.spec.evaluator;
    const title = `Run ${this.call.command} on ${provider}`;
    const subject = { title, facts: { provider, request: this.request }, watches: [], barred: [] };
    return {
      ruleName: this.call.command,
      subject: async () => ({ ...subject, atOpening: { session: await this.#session?.describe(tx) } }),
    };
  }

  #locked<T>(work: (tx: WriteTx) => Promise<T>): Promise<T> {
    return writeAs(this.store.ledger, this.call.by, async (tx, member) => {
      await this.recheck(tx, member);
      return work(tx);
    });
  }

  #requireSettled(tx: WriteTx): Promise<void> {
    return requireSettled(tx, this.call, this.spec.definition.target);
  }

  async #sendApproved(request: Approval, channel: HostChannel | undefined): Promise<GateResult> {
    const { by } = this.call;
    await this.#session?.beforeSending(channel, request);
    const attempt: Claim = { id: randomUUID(), approvalId: request.id };
    const { approval, approvers } = await this.#claim(attempt);
    if (approval.state === "void" && approval.reason === SESSION_LOST) {
      const message = `Nothing ran, and request ${approval.id} is void. ${SESSION_LOST} Make those writes again, and then this call. A call that is answered as a repeat has not run again, and needs request_again.`;
      throw new Refusal("session_lost", message, {
        approvalId: approval.id,
        forPeople: `Nothing ran. ${SESSION_LOST} Make those writes again from your host, and then ask again.`,
      });
    }
    if (approval.state !== "approved") return this.#unspent(approval);
    const onTask = async (taskId: string): Promise<void> => {
      const sealed = await this.store.keyring.seal(this.addressOf(taskId));
      await this.store.db.withTenant(by.tenantId, "write", (tx) => saveAwaited(tx, attempt, sealed));
    };
    const ended = await this.store.leases.run(by, attempt, () =>
      this.#send(approval.request.input, { read: false, approvalId: approval.id, approvers, channel, onTask })
        .then(
          async (reply): Promise<Ended> => ({
            reply,
            ending: {
              outcome: reply.failed ? "failed" : "done",
              result: await changeInPieces(by.tenantId, reply.output, storable),
            },
          }),
        )
        .catch((error: unknown) => endedWith(error, approval.id)),
    );
    if ("error" in ended) throw ended.error;
    return { ran: true, ...ended.reply };
  }

  /** Claims the request if it is approved. Gives the request as it was just before the claim, and who approved it. */
  async #claim(attempt: Claim): Promise<{ approval: Approval; approvers?: Attempt["approvers"] }> {
    const { by } = this.call;
    let committing = false;
    try {
      return await this.#locked(async (tx) => {
        if (!this.gated) await this.#voidAsNeedless(tx, attempt.approvalId);
        const approval = await confirmRequest(tx, this.#requestSpec(tx), this.call, attempt.approvalId);
        if (approval.state !== "approved") return { approval };
        if (await this.#session?.isLost(tx, approval)) {
          await voidRequests(tx, SYSTEM, { id: approval.id }, SESSION_LOST);
          return { approval: (await findApproval(tx, approval.id)) as Approval };
        }
        await this.#requireSettled(tx);
        await requireStorage(tx, "Nothing ran, and the approval still stands");
        await this.#count(tx);
        await this.#session?.noteSending(tx, approval.id);
        const approvers = await approvedBy(tx, approval.id);
        await claim(tx, by, approval, attempt.id);
        this.record?.writeAhead(tx, "outcome_unknown");
        committing = true;
        return { approval, approvers };
      });
    } catch (error) {
      // The commit may have succeeded although its answer was lost, so give the claim back.
      if (committing) this.store.leases.release(by, attempt);
      throw error;
    }
  }

  async #unspent(approval: Approval): Promise<GateResult> {
    const { state, result, lateAnswer, id } = approval;
    if (state === "running" || state === "unknown") throw unsettledRefusal(approval);
    if (state !== "done") return { ran: false, approval };
    if (result && lateAnswer !== "failed") return repeatOf(approval, await this.#filter(result));
    const answer = result ? "The service's own answer, which came later, was a failure." : "Its result was lost.";
    const message = `This call has run already, as a reviewer found for request ${id}. ${answer} To ask for a new run, call request_again with that id.`;
    throw new Refusal("approval_not_open", message, {
      state,
      approvalId: id,
      forPeople: `This call has run already, as a reviewer found. ${answer} You can ask for a new run from the request's page.`,
    });
  }

  async #write(channel: HostChannel | undefined, sending?: (tx: WriteTx) => Promise<void>): Promise<GateResult> {
    const { by, command, input, definition } = this.call;
    const data = { definition: digestOf(definition), input: digestOf(input) };
    await this.#session?.beforeSending(channel);
    await this.#locked(async (tx) => {
      if (await mayHaveRequest(tx, this.call, this.spec.definition.target)) {
        await this.#requireSettled(tx);
        const open = await findOpen(tx, this.call);
        if (open) await this.#voidAsNeedless(tx, open.id);
      }
      await this.#session?.noteSending(tx);
      await this.#count(tx);
      await append(tx, by, { type: "command.sent", subject: commandUri(command), data });
      await sending?.(tx);
      this.record?.writeAhead(tx, "outcome_unknown");
    });
    const reply = await this.store.leases.track(this.#send(input, { read: false, channel })).catch((error: unknown) => {
      if (!(error instanceof OutcomeLost)) throw error;
      throw new Refusal(
        "outcome_unknown",
        `${error.message} The call may have had its effect: look before you call again.`,
      );
    });
    return { ran: true, ...reply };
  }

  async #send(input: Json, attempt: Attempt): Promise<Reply> {
    attempt.channel = filterChannel(this.#verdict.rules, attempt.channel);
    const send = (sent: Attempt): Promise<Reply> => this.spec.send(this.call.by, input, sent);
    const reply = await (this.#session?.send(attempt, send) ?? send(attempt)).catch((error: unknown) => {
      const isError = error instanceof UpstreamError && "error" in error.answer;
      throw isError ? new UpstreamError({ error: this.#shown(error.answer.error) }) : error;
    });
    if (reply.task && this.#verdict.rules.some(limitsFields)) {
      const { error } = reply.task;
      reply.task = { ...reply.task, statusMessage: undefined, error: error && this.#shown(error) };
    }
    return hasResult(reply) ? { ...reply, output: await this.#filter(reply.output) } : reply;
  }

  /** A server's free text cannot be filtered, so a rule that limits fields withholds it. */
  #shown(error: RpcError): RpcError {
    if (!this.#verdict.rules.some(limitsFields)) return error;
    return { code: error.code, message: "The service refused. Policy withholds its words." };
  }

  #filter(output: Json): Promise<Json> {
    const { records, speaksMcp } = this.spec;
    const kind = records !== undefined ? { records } : speaksMcp ? "result" : "answer";
    return filtered(this.call.by.tenantId, this.#verdict.rules, kind, output, this.call.input);
  }

  async #count(tx: WriteTx): Promise<void> {
    const { evaluator, target } = this.spec;
    if (target.effect === "read") return;
    await checkWriteBudget(tx, this.call.by, evaluator.provider, this.#verdict.rules);
    countWrite(tx, this.call.by, evaluator.provider, target);
  }

  async #voidAsNeedless(tx: WriteTx, id: string): Promise<void> {
    await voidRequests(tx, SYSTEM, { id }, "This call needs no approval any more.");
  }
}
