import { voidRequests } from "#approvals";
import { CATALOG_URI } from "#catalog";
import { type Actor, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import type { Kit } from "./kit.ts";
import { KITS } from "./kits.ts";

export async function enabledKits(tx: Tx): Promise<Kit[]> {
  const set = await tx.all<{ name: string; enabled: boolean }>(sql`select name, enabled from tenant.kits`);
  return KITS.filter((kit) => set.find(({ name }) => name === kit.name)?.enabled ?? kit.onByDefault);
}

export const kitIsOn = async (tx: Tx, name: string): Promise<boolean> =>
  (await enabledKits(tx)).some((kit) => kit.name === name);

export async function requireKit(tx: Tx, name: string): Promise<void> {
  if (!(await kitIsOn(tx, name)))
    throw new Refusal("not_found", `The ${name} kit is off. An admin can turn it on under Settings.`);
}

async function switchKit(tx: WriteTx, by: Actor, name: string, enabled: boolean): Promise<void> {
  if ((await kitIsOn(tx, name)) === enabled) return;
  await tx.run(sql`
    insert into tenant.kits (name, enabled) values (${name}, ${enabled})
    on conflict (tenant_id, name) do update set enabled = excluded.enabled`);
  await append(tx, by, { type: enabled ? "kit.enabled" : "kit.disabled", subject: `${CATALOG_URI}kits/${name}` });
}

export const enableKit = (tx: WriteTx, by: Actor, name: string): Promise<void> => switchKit(tx, by, name, true);

/** What the kit has stored stays, and is there when it is turned on again. */
export async function disableKit(tx: WriteTx, by: Actor, name: string, commands: string[]): Promise<void> {
  if (!(await kitIsOn(tx, name))) return;
  await switchKit(tx, by, name, false);
  await voidRequests(tx, by, { command: commands }, `The ${name} kit was turned off.`);
}
