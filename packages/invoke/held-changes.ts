import { type Approval, type Call, DUAL_CONTROL_RULE, openRequests, voidRequests } from "#approvals";
import type { Catalog } from "#catalog";
import { type Principal, Refusal, SYSTEM } from "#core";
import type { WriteTx } from "#ledger";
import { handlerOf } from "./define.ts";
import { gateFor, NO_LONGER_GATED, stillStands } from "./gate.ts";

async function recheck(tx: WriteTx, catalog: Catalog, admin: Principal, held: Approval): Promise<void> {
  const { id, command: name, permission, definition, requesterId, request } = held;
  const command = await catalog.command(admin, name);
  const handler = command && (await handlerOf(admin, command));
  if (handler?.effect !== "write") return;
  // What a change would loosen can depend on who asks. Nothing is run under this principal.
  const by = { ...admin, memberId: requesterId };
  const call: Call = { by, command: name, permission, definition, input: request.input };
  try {
    const gate = await gateFor(tx, handler, call);
    if (gate) await stillStands(tx, held, call, await gate.subject());
    else await voidRequests(tx, SYSTEM, { id }, NO_LONGER_GATED);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await voidRequests(tx, SYSTEM, { id }, "It can no longer be done as it was asked for.");
  }
}

/**
 * After an admin's change, gives each change that dual control holds the test that running it would. So a request that
 * could no longer run is void at once, and nobody approves or waits for it.
 */
export async function recheckHeldChanges(tx: WriteTx, catalog: Catalog, admin: Principal): Promise<void> {
  for (const held of await openRequests(tx, { ruleName: DUAL_CONTROL_RULE })) await recheck(tx, catalog, admin, held);
}
