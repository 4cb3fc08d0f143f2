import type { Actor } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { voidWatchers } from "./states.ts";

export { DUAL_CONTROL_RULE } from "./approval.ts";
export const DUAL_CONTROL_URI = "countersign://dual-control";

/** Advice that ends each message about dual control having too few approvers. */
export const OPERATOR_ADVICE =
  "The operator can add an approver with `countersign tenants add-approver`, after `countersign tenants invite` if that person is no member yet.";

export async function dualControlIsOn(tx: Tx): Promise<boolean> {
  return (await tx.maybeOne(sql`select since from tenant.dual_control`)) !== undefined;
}

/** Turns dual control on or off, and says whether that changed anything. */
export async function setDualControl(tx: WriteTx, by: Actor, on: boolean): Promise<boolean> {
  const changed = await tx.run(
    on
      ? sql`insert into tenant.dual_control (since) values (${tx.now}) on conflict do nothing`
      : sql`delete from tenant.dual_control`,
  );
  if (changed === 0) return false;
  await append(tx, by, { type: on ? "dual_control.enabled" : "dual_control.disabled", subject: DUAL_CONTROL_URI });
  await voidWatchers(tx, by, DUAL_CONTROL_URI, "Dual control was turned off, so this needs no approval now.");
  return true;
}
