import { type DryRun, type Effect, type MotionPlace, type Route, type RouteRequest, UNSETTLED_STATES } from "#api";
import { type Approval, type Call, findApproval, maySee } from "#approvals";
import type { Catalog, Command, HostChannel } from "#catalog";
import { type Json, type Permission, type Principal, Refusal, requirePermission } from "#core";
import { writeAs } from "#identity";
import { type AccessLog, type CallRecord, chainLength, type WriteTx } from "#ledger";
import { type Admission, type Admitted, admit } from "./admit.ts";
import { hasResult, type TaskAddress, type TaskQuery } from "./attempt.ts";
import type { LocalHandler } from "./define.ts";
import {
  type Gate,
  type GateResult,
  gateFor,
  type HowAsked,
  passGate,
  passGateWith,
  type Ran,
  requestFor,
  requireSettled,
} from "./gate.ts";
import { recheckHeldChanges } from "./held-changes.ts";
import { type Outcome, outputOf } from "./outcome.ts";
import { notOpen, refusalFor } from "./refusals.ts";
import { routeHandlerOf } from "./route-command.ts";
import type { CallStore } from "./service-call.ts";

export interface CallOptions {
  channel?: HostChannel | undefined;
  /** Set when an API route runs its own command, which is in no catalog. */
  route?: RouteRequest<Route>;
  /** Runs under the tenant's lock before a built-in command changes anything, and may refuse. */
  precondition?: ((tx: WriteTx) => Promise<void>) | undefined;
  /** Refuses a command of any other effect. */
  effect?: Effect | undefined;
  /**
   * The motion step that makes the call. Its hooks record an ungated write: `committing` in the write's own
   * transaction, and `sending` in the transaction that comes just before a call to a service.
   */
  motion?: {
    place: MotionPlace;
    committing(tx: WriteTx, output: Json): Promise<void>;
    sending(tx: WriteTx): Promise<void>;
  };
}

/** Passes a built-in command's gate, and commits the call's record with whatever that changes. */
async function passRecorded<G extends Gate | undefined>(
  tx: WriteTx,
  { record }: Admitted,
  gate: G,
  pass: (gate: G) => Promise<GateResult>,
): Promise<GateResult> {
  const before = chainLength(tx);
  const run: Gate["run"] = (approval) => {
    record?.noteRequest(approval);
    return (gate as Gate).run(approval);
  };
  const result = await pass(gate && { ...gate, run });
  if (!result.ran) record?.noteRequest(result.approval);
  const refusal = !result.ran && (result.approval.state === "pending" ? "approval_required" : "approval_not_open");
  if (chainLength(tx) > before) record?.writeAhead(tx, refusal || "ok");
  return result;
}

function outcomeOf({ command, answer, outside, record }: Admitted, result: Ran): Outcome {
  const { output, repeat, failed = false, task } = result;
  if (record && (failed || task?.status === "failed")) record.outcome = "upstream_failed";
  if (record && repeat) [record.isRepeat, record.approvalId] = [true, repeat.approvalId];
  return {
    command,
    output: answer && !failed && hasResult(result) ? answer(output) : output,
    repeat,
    failed,
    task: task && outside && { state: task, address: outside.addressOf(task.taskId) },
  };
}

const subjectOf = ({ params }: RouteRequest<Route>): string | undefined =>
  Object.values(params ?? {}).join(" ") || undefined;

/** The one way to run a command. */
export class Invoker {
  constructor(
    private readonly catalog: Catalog,
    private readonly store: CallStore,
    private readonly accessLog: AccessLog,
    private readonly origin: string,
    private readonly routeCommands: ReadonlyMap<string, Command>,
  ) {}

  invoke(by: Principal, name: string, raw: unknown, options: CallOptions = {}): Promise<Outcome> {
    const { route, precondition } = options;
    const routeCommand = route && this.routeCommands.get(name);
    if (routeCommand) return this.#runRouteCommand(by, routeCommand, route, precondition);
    return this.accessLog.around(by, "command", name, (record) => {
      if (route) record.subject = subjectOf(route);
      return this.#run(by, name, raw, options, record);
    });
  }

  async #run(by: Principal, name: string, raw: unknown, options: CallOptions, record: CallRecord): Promise<Outcome> {
    const { channel, effect, motion } = options;
    const admitted = await this.#admit(by, name, raw, { record, effect });
    admitted.call.motion = motion?.place;
    const result = await (admitted.outside?.run(channel, motion?.sending) ?? this.#runInside(admitted, options));
    if (!result.ran) throw refusalFor(this.origin, by, result.approval);
    return outcomeOf(admitted, result);
  }

  /** Refuses a member who may not run a route's command, before a large body is read for it. */
  async requireMayRun(by: Principal, name: string): Promise<void> {
    const command = this.routeCommands.get(name) as Command;
    try {
      requirePermission(by, command.permission, routeHandlerOf(command).action);
    } catch (refusal) {
      this.accessLog.refused(by, "command", name, refusal);
      throw refusal;
    }
  }

  /** Runs every check that comes before the gate. It sends nothing, changes nothing and opens no request. */
  dryRun(by: Principal, name: string, raw: unknown): Promise<DryRun> {
    return this.accessLog.around(by, "dry run", name, async (record) => {
      const admitted = await this.#admit(by, name, raw, { record });
      const { command, call, outside } = admitted;
      const gated = async (handler: LocalHandler): Promise<boolean> =>
        handler.effect !== "read" && this.#writeFor(call, async (tx) => Boolean(await gateFor(tx, handler, call)));
      const needsApproval = admitted.outside ? admitted.outside.gated : await gated(admitted.handler);
      return {
        command: name,
        effect: command.effect,
        input: call.input,
        needsApproval,
        request: outside?.request ?? null,
      };
    });
  }

  /** Runs one of the member's own approved requests, when they ask for that or its rule runs on approval. */
  runApproved(by: Principal, id: string): Promise<Outcome> {
    return this.accessLog.around(by, "run approved", id, async (record) => {
      const { approval, admitted } = await this.#admitOwn(by, id, record);
      const result = await this.#spend(admitted, approval);
      if (result.ran) return outcomeOf(admitted, result);
      throw notOpen(result.approval);
    });
  }

  /**
   * For a host's poll: runs the member's own request if it is approved, or gives what its run gave, as the answer to the
   * call that opened it. It never opens a request.
   */
  collect(by: Principal, id: string, name: string, raw: unknown, channel: HostChannel): Promise<Outcome> {
    return this.accessLog.around(by, "command", name, async (record) => {
      const { approval, admitted } = await this.#admitOwn(by, id, record);
      // Only the poll that runs the request is a call of its command.
      if (approval.state !== "approved") record.action = "get task";
      // The host may have called an adapter, whose answer has another shape.
      const called = name === approval.command ? admitted : { ...(await this.#admit(by, name, raw)), record };
      if (called.call.command !== approval.command)
        throw new Refusal("definition_changed", `${name} now leads to another command. Call it again.`);
      const result = await this.#spend(admitted, approval, channel);
      if (result.ran) return outcomeOf(called, result);
      const { state, result: stored } = result.approval;
      if (state !== "failed" || !stored || !admitted.outside) throw refusalFor(this.origin, by, result.approval);
      return outcomeOf(called, await admitted.outside.failureOf(stored));
    });
  }

  /** Reads, answers or cancels the task with which a server answered a call. Policy applies as it would to the call. */
  askAboutTask(by: Principal, name: string, raw: unknown, address: TaskAddress, query: TaskQuery): Promise<Outcome> {
    return this.accessLog.around(by, `${query.action} task`, name, async (record) => {
      const admitted = await this.#admit(by, name, raw, { record });
      if (!admitted.outside) throw new Refusal("not_found", "There is no such task.");
      return outcomeOf(admitted, await admitted.outside.askAbout(address, query));
    });
  }

  #spend(admitted: Admitted, approval: Approval, channel?: HostChannel): Promise<GateResult> {
    if (admitted.outside) return admitted.outside.spend(approval, channel);
    const { handler, call } = admitted;
    return this.#writeFor(call, async (tx) =>
      passRecorded(tx, admitted, await gateFor(tx, handler, call), (gate) => passGateWith(tx, gate, call, approval.id)),
    );
  }

  /**
   * Checks that one of the member's own requests that has ended may be asked for again. Gives the function that
   * opens the new request in the caller's transaction. Nothing is run.
   */
  async prepareNewRequest(
    by: Principal,
    id: string,
    how: HowAsked,
  ): Promise<(tx: WriteTx, member: Principal) => Promise<Approval>> {
    const { approval, admitted } = await this.#admitOwn(by, id);
    if (approval.state === "rejected" && !how.inPerson) throw refusalFor(this.origin, by, approval);
    if (UNSETTLED_STATES.includes(approval.state))
      throw new Refusal(
        "conflict",
        `This request is ${approval.state}. Only one that has ended can be asked for again.`,
      );
    if (approval.state !== "done" && !how.inPerson)
      throw new Refusal("conflict", `This request is ${approval.state}. Make the call itself again.`);
    if (approval.state !== "rejected" && approval.request.motion)
      throw new Refusal("conflict", "A step of a motion made this call. Run the motion again.");
    await admitted.outside?.beforeAsking();
    return async (tx, member) => {
      const request = await this.#askAgain(tx, member, admitted, how);
      if (request.state === "rejected") throw refusalFor(this.origin, by, request);
      return request;
    };
  }

  async #askAgain(tx: WriteTx, member: Principal, admitted: Admitted, how: HowAsked): Promise<Approval> {
    const { call, outside } = admitted;
    requirePermission(member, call.permission, `run ${call.command}`);
    await outside?.recheck(tx, member);
    if (outside?.gated) return outside.ask(tx, how);
    const gate = admitted.outside ? undefined : await gateFor(tx, admitted.handler, call);
    if (!gate)
      throw new Refusal("conflict", "This needs no approval any more, so there is nothing to ask for. Do it again.");
    await requireSettled(tx, call);
    return requestFor(tx, gate, call, how);
  }

  #runRouteCommand(
    by: Principal,
    command: Command,
    request: RouteRequest<Route>,
    precondition: CallOptions["precondition"],
  ): Promise<Outcome> {
    const { action, run } = routeHandlerOf(command);
    return this.accessLog.around(by, "command", command.name, async (record) => {
      record.subject = subjectOf(request);
      requirePermission(by, command.permission, action);
      const output = await run(record.within, request, {
        write: (work, goesFirst) =>
          this.#write(
            by,
            command.permission,
            action,
            async (tx, member) => {
              await precondition?.(tx);
              const result = await work(tx, member);
              record.writeAhead(tx, "ok");
              return result;
            },
            goesFirst,
          ),
        invoke: async (name, input) => outputOf(await this.#run(by, name, input, { precondition }, record)),
      });
      return { command, output: (output ?? {}) as Json, repeat: undefined, failed: false };
    });
  }

  async #runInside(admitted: Admitted, { motion, precondition }: CallOptions): Promise<GateResult> {
    const { handler, call, record } = admitted as Admitted & { handler: LocalHandler };
    const { input } = call;
    const by = record?.within ?? call.by;
    if (handler.effect === "read") return { ran: true, output: await handler.run(by, input, this.catalog) };
    const prepared = handler.effect === "write" ? await handler.prepare?.(by, input, this.catalog) : undefined;
    return this.#writeFor(call, async (tx, member): Promise<GateResult> => {
      await precondition?.(tx);
      const gate = await gateFor(tx, handler, call);
      if (gate) return passRecorded(tx, admitted, gate, (noting) => passGate(tx, noting, call));
      if (handler.effect !== "write") throw new Error(`${call.command} is consequential and has no gate`);
      const output = await handler.run(tx, member, input, prepared);
      await motion?.committing(tx, output);
      record?.writeAhead(tx, "ok");
      return { ran: true, output };
    });
  }

  async #admitOwn(by: Principal, id: string, record?: CallRecord): Promise<{ approval: Approval; admitted: Admitted }> {
    const approval = await this.store.ledger.read(by.tenantId, (tx) => findApproval(tx, id));
    if (!approval || !maySee(by, approval)) throw new Refusal("not_found", "There is no such request.");
    if (record?.action === "run approved") record.target = approval.command;
    record?.noteRequest(approval);
    if (approval.requesterId !== by.memberId) throw new Refusal("policy_denied", "Only its requester can do that.");
    if (approval.state === "void" && !(await this.catalog.command(by, approval.command))) throw notOpen(approval);
    const admitted = await this.#admit(by, approval.command, approval.request.input, { record });
    admitted.call.motion = approval.request.motion;
    return { approval, admitted };
  }

  #admit(by: Principal, name: string, raw: unknown, admission?: Admission): Promise<Admitted> {
    return admit(this.catalog, this.store, by, name, raw, admission);
  }

  #writeFor<T>({ by, command, permission }: Call, work: (tx: WriteTx, member: Principal) => Promise<T>): Promise<T> {
    return this.#write(by, permission, `run ${command}`, work);
  }

  /** Checks the permission again under the lock, because the member's roles may have changed during the wait. */
  #write<T>(
    by: Principal,
    permission: Permission,
    action: string,
    work: (tx: WriteTx, member: Principal) => Promise<T>,
    goesFirst = false,
  ): Promise<T> {
    const checked: typeof work = async (tx, member) => {
      requirePermission(member, permission, action);
      const before = chainLength(tx);
      const result = await work(tx, member);
      if (permission === "administer" && chainLength(tx) > before) await recheckHeldChanges(tx, this.catalog, member);
      return result;
    };
    return writeAs(this.store.ledger, by, checked, goesFirst);
  }
}

/** All that code needs in order to find commands and run them as a member. */
export interface CommandAccess {
  catalog: Catalog;
  invoker: Invoker;
}
