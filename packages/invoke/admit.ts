import type { Effect } from "#api";
import type { Call } from "#approvals";
import type { Catalog, Command } from "#catalog";
import { checkJson, type Json, oneLine, type Principal, parseInput, Refusal, requirePermission } from "#core";
import type { CallRecord } from "#ledger";
import { callBudget } from "#policy";
import { coerce } from "./coerce.ts";
import { adapterOf, handlerOf, type LocalHandler } from "./define.ts";
import { definitionOf } from "./definition.ts";
import { requireFit } from "./json-schema.ts";
import { argumentsToKeep } from "./kept-arguments.ts";
import { takeReason } from "./reason.ts";
import { type CallStore, ServiceCall } from "./service-call.ts";

export type Admitted = {
  command: Command;
  call: Call;
  record: CallRecord | undefined;
  answer?: (output: Json) => Json;
} & ({ outside: ServiceCall } | { outside?: never; handler: LocalHandler });

export interface Admission {
  record?: CallRecord | undefined;
  effect?: Effect | undefined;
  budget?: ReturnType<typeof callBudget>;
}

/** Finds the command, validates the input and applies policy. */
export async function admit(
  catalog: Catalog,
  store: CallStore,
  by: Principal,
  name: string,
  raw: unknown,
  admission: Admission = {},
): Promise<Admitted> {
  const { record, effect, budget = callBudget() } = admission;
  const command = await catalog.command(by, name);
  if (!command) {
    const similar = await catalog.similarTo(by, name);
    throw new Refusal("not_found", `There is no command ${oneLine(name.slice(0, 100))}.`, { similar });
  }
  const { permission } = command;
  const handler = await handlerOf(by, command);
  // An adapter renames fields, so only what it passes on can be blanked by the provider's names.
  if (record && command.provider && handler.effect === "outside" && !adapterOf(command))
    record.arguments = await argumentsToKeep(store.ledger, by, handler.evaluator, raw);
  // Policy is checked before the input, so that a refusal reveals nothing of a hidden command's schema.
  if (handler.effect === "outside") await handler.evaluator.admit(by, handler.target, undefined, budget);
  if (command.heldBack) {
    const message = `Nothing ran: ${command.provider} changed ${name}, which is held back until an admin accepts the change.`;
    throw new Refusal("definition_changed", message);
  }
  if (effect && command.effect !== effect) {
    throw new Refusal("invalid_input", `Nothing ran: ${name} is a ${command.effect} command, not a ${effect} one.`);
  }
  const { own, reason } = takeReason(command.inputSchema, raw);
  const coerced = coerce(command.inputSchema, own, command.keepsNull);
  checkJson(coerced);
  const adapter = adapterOf(command);
  if (adapter) {
    await requireFit(by.tenantId, adapter.inputSchema, coerced);
    const admitted = await admit(catalog, store, by, adapter.over.name, adapter.toInput(coerced as Json), {
      record,
      budget,
    });
    admitted.call.reason = reason;
    return { ...admitted, command, answer: (output) => adapter.fromOutput(output, coerced as Json) };
  }
  const input = handler.effect === "outside" ? await handler.validate(coerced) : parseInput(handler.input, coerced);
  requirePermission(by, permission, `run ${name}`);
  const call: Call = { by, command: name, permission, definition: await definitionOf(by, command), input, reason };
  if (handler.effect !== "outside") return { command, call, record, handler };
  const verdict = await handler.evaluator.admit(by, handler.target, input, budget);
  return { command, call, record, outside: new ServiceCall(store, handler, call, verdict, record) };
}
