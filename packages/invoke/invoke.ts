import { type Approval, type Call, findApproval, maySee, reviewUrl } from "#approvals";
import { checkJson, fence, oneLine, type Principal, parseInput, Refusal, requirePermission } from "#core";
import { findMember } from "#identity";
import type { AccessLog, Ledger, WriteTx } from "#ledger";
import type { Catalog } from "./catalog.ts";
import { coerce } from "./coerce.ts";
import { type Command, type Handler, handlerOf, type Json } from "./command.ts";
import { gateFor, type Passage, passGate, passGateWith, requestFor } from "./gate.ts";

export interface Outcome {
  command: Command;
  output: Json;
  /** The call had already run, and this is its stored result. */
  repeat: boolean;
}

/** The refusal of a call that waits for people. */
export class ApprovalRequired extends Refusal {
  constructor(
    message: string,
    override readonly details: { approvalId: string; reviewUrl: string },
    /** This very call opened the request. */
    readonly opened: boolean,
  ) {
    super("approval_required", message, details);
  }
}

interface Admitted {
  command: Command;
  handler: Handler;
  call: Call;
}

/** What an approval is bound to, beside the input: a change of any of it voids open requests. */
function definitionOf({ name, description, effect, inputSchema, outputSchema }: Command): object {
  return { name, description, effect, inputSchema, outputSchema, destination: "countersign", credential: null };
}

/** The one way to run a command. */
export class Invoker {
  constructor(
    private readonly catalog: Catalog,
    private readonly ledger: Ledger,
    private readonly accessLog: AccessLog,
    private readonly origin: string,
  ) {}

  invoke(by: Principal, name: string, raw: unknown): Promise<Outcome> {
    return this.accessLog.around(by, "command", name, async () => {
      const { command, handler, call } = this.#admit(by, name, raw);
      const { input } = call;
      if (handler.effect === "read")
        return { command, output: await handler.run(by, input, this.catalog), repeat: false };
      const prepared = handler.effect === "write" ? await handler.prepare?.(by, input) : undefined;
      const passage = await this.#write(by, command, async (tx): Promise<Passage> => {
        const gate = await gateFor(tx, handler, call);
        if (gate) return passGate(tx, gate, call);
        if (handler.effect !== "write") throw new Error(`${name} is consequential and has no gate`);
        return { ran: true, output: await handler.run(tx, by, input, prepared), repeat: false };
      });
      if (!passage.ran) throw this.#refusal(by, passage.approval);
      return { command, output: passage.output, repeat: passage.repeat };
    });
  }

  /** Makes the call of one of the member's own requests again: their button, or the job of a rule that runs on approval. */
  runApproved(by: Principal, id: string): Promise<Outcome> {
    return this.accessLog.around(by, "run approved", id, async () => {
      const { command, handler, call } = await this.#admitOwn(by, id);
      const passage = await this.#write(by, command, async (tx) =>
        passGateWith(tx, await gateFor(tx, handler, call), call, id),
      );
      if (passage.ran) return { command, output: passage.output, repeat: passage.repeat };
      const { state, reason } = passage.approval;
      const why = state === "void" ? ` ${reason}` : "";
      throw new Refusal("approval_not_open", `Nothing ran: this request is ${state}.${why}`, { state });
    });
  }

  /** The requester, in person, asks again for a call that was rejected. Runs nothing, and gives the open request's id. */
  askAgain(by: Principal, id: string): Promise<string> {
    return this.accessLog.around(by, "ask again", id, async () => {
      const { command, handler, call, state } = await this.#admitOwn(by, id);
      if (!by.client.trusted) throw new Refusal("policy_denied", "Ask again in the console or the CLI.");
      if (state !== "rejected") throw new Refusal("conflict", `This request is ${state}, not rejected.`);
      return this.#write(by, command, async (tx) => {
        const gate = await gateFor(tx, handler, call);
        if (!gate) throw new Refusal("conflict", "This change needs no approval any more. Make it again.");
        return (await requestFor(tx, gate, call, "in person")).id;
      });
    });
  }

  async #admitOwn(by: Principal, id: string): Promise<Admitted & Pick<Approval, "state">> {
    const approval = await this.ledger.read(by.tenantId, (tx) => findApproval(tx, id));
    if (!approval || !maySee(by, approval)) throw new Refusal("not_found", "There is no such request.");
    if (approval.requesterId !== by.memberId) throw new Refusal("policy_denied", "Only its requester can do that.");
    return { ...this.#admit(by, approval.command, approval.request.input), state: approval.state };
  }

  /** Resolves, validates and applies policy. */
  #admit(by: Principal, name: string, raw: unknown): Admitted {
    const command = this.catalog.command(name);
    if (!command) throw new Refusal("not_found", `There is no command ${oneLine(name.slice(0, 100))}.`);
    const handler = handlerOf(command);
    const coerced = coerce(command.inputSchema, raw);
    checkJson(coerced);
    const input = parseInput(handler.input, coerced);
    requirePermission(by, command.permission, `run ${name}`);
    return {
      command,
      handler,
      call: { by, command: name, permission: command.permission, definition: definitionOf(command), input },
    };
  }

  /** The member's rights may have changed while the call waited for the lock. */
  #write<T>(by: Principal, command: Command, work: (tx: WriteTx) => Promise<T>): Promise<T> {
    return this.ledger.write(by.tenantId, async (tx) => {
      const roles = (await findMember(tx, by.memberId))?.roles ?? [];
      requirePermission({ roles, client: by.client }, command.permission, `run ${command.name}`);
      return work(tx);
    });
  }

  #refusal(by: Principal, { id, state, reason, ledgerSeq }: Approval): Refusal {
    const details = { approvalId: id, reviewUrl: reviewUrl(this.origin, by.tenantSlug, id) };
    if (state === "rejected") {
      const because = reason ? fence("the reviewer's reason", reason) : "The reviewer gave no reason.";
      const message = `Nothing ran: a reviewer rejected request ${id}, and calling again will not change that.\n${because}`;
      return new Refusal("approval_rejected", message, details);
    }
    const message =
      `Nothing ran: this needs a person's approval. Request ${id} is open. A reviewer decides at this link: ` +
      `${details.reviewUrl}\nOnce it is approved (get_approval tells), make the same call again.`;
    return new ApprovalRequired(message, details, ledgerSeq > by.head.seq);
  }
}
