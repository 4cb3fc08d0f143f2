import { declaredBy, digestOf, SETTINGS, type SettingName, type SettingValue } from "#api";
import type { Command } from "#catalog";
import type { Json, Principal } from "#core";
import { grantsBarredBy, readSetting, revokeGrant, saveSetting } from "#identity";
import { controlCommand, fieldKey, type Loosening } from "#invoke";
import type { WriteTx } from "#ledger";

interface Behaviour<Value> {
  /** How a change loosens control, if it does. Without this, every change counts as a loosening. */
  loosens?(now: Value, next: Value): Loosening | undefined;
  /** Runs in the transaction of the save, and gives the setting's `saved` answer. */
  afterSave?(tx: WriteTx, by: Principal, value: Value): Promise<Json>;
}

const BEHAVIOUR: { [N in SettingName]?: Behaviour<SettingValue<N>> } = {
  "call-arguments": {
    loosens(now, { keep, blank }) {
      if (!keep) return undefined;
      if (!now.keep) return { title: "Keep the arguments of calls to providers", facts: { now } };
      const shown = now.blank.filter((name) => !blank.map(fieldKey).includes(fieldKey(name)));
      return shown.length > 0 ? { title: "Blank fewer fields of kept arguments", facts: { shown } } : undefined;
    },
  },
  "client-policy": {
    loosens({ allowed: allowedNow }, { allowed }) {
      const widens = allowedNow !== null && (allowed?.some((entry) => !allowedNow.includes(entry)) ?? true);
      return widens ? { title: "Let more hosts connect", facts: { allowedNow } } : undefined;
    },
    async afterSave(tx, by, { allowed }) {
      const barred = await grantsBarredBy(tx, allowed);
      for (const grantId of barred) await revokeGrant(tx, by, grantId);
      return { disconnected: barred.length };
    },
  },
};

export function settingCommand<N extends SettingName>(name: N): Command {
  const { title, description } = SETTINGS[name];
  const { loosens, afterSave }: Behaviour<SettingValue<N>> = BEHAVIOUR[name] ?? {};
  return controlCommand<Json, Json>({
    ...declaredBy(`PUT /${name as SettingName}`),
    title,
    description,
    async loosens(tx, _by, next) {
      const now = await readSetting(tx, name);
      if (loosens) return loosens(now, next as SettingValue<N>);
      return digestOf(now) === digestOf(next) ? undefined : { title: `Change the setting: ${title}`, facts: { now } };
    },
    async run(tx, by, input) {
      const value = input as SettingValue<N>;
      await saveSetting(tx, by, name, value);
      return (await afterSave?.(tx, by, value)) ?? value;
    },
  });
}
