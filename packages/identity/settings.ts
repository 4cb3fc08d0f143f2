import {
  type LedgerEvent,
  SETTINGS,
  type SettingEventType,
  type SettingName,
  type SettingValue,
  settingInSnakeCase,
} from "#api";
import type { Actor } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";

/** A field that was added to a setting after a tenant saved it has its initial value. */
export async function readSetting<N extends SettingName>(tx: Tx, name: N): Promise<SettingValue<N>> {
  const saved = await tx.maybeOne<{ value: object }>(sql`select value from tenant.settings where name = ${name}`);
  return { ...SETTINGS[name].initial, ...saved?.value } as SettingValue<N>;
}

/** The value goes into the ledger, so a setting holds no secret and no content. */
export async function saveSetting<N extends SettingName>(
  tx: WriteTx,
  by: Actor,
  name: N,
  value: SettingValue<N>,
): Promise<void> {
  await tx.run(sql`
    insert into tenant.settings (name, value) values (${name}, ${value})
    on conflict (tenant_id, name) do update set value = excluded.value`);
  // TypeScript cannot see that the type and the data come from the same name.
  const event = { type: `${settingInSnakeCase(name)}.changed`, data: value } as LedgerEvent<SettingEventType>;
  await append(tx, by, { ...event, subject: `countersign://${name}` });
}
