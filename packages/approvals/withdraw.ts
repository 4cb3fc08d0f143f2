import { isId, type Principal, Refusal } from "#core";
import type { WriteTx } from "#ledger";
import { findApproval } from "./find.ts";
import { close } from "./states.ts";

export async function withdraw(tx: WriteTx, by: Principal, id: string): Promise<void> {
  if (isId(id) && (await close(tx, by, { id, requesterId: by.memberId }, "withdrawn"))) return;
  const approval = await findApproval(tx, id);
  if (approval?.requesterId !== by.memberId) throw new Refusal("not_found", "You have no such request.");
  throw new Refusal("approval_not_open", `This request is already ${approval.state}.`, { state: approval.state });
}
