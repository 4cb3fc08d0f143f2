import { OPERATOR, parseInput, Refusal, type ShareUse, TenantLimits } from "#core";
import { storageOf } from "#db";
import { readUse, SharedCounts } from "#gateway";
import { namedTenant, setTenantLimits } from "#identity";
import { type Output, operate, warnings } from "./operate.ts";

const NAMES = TenantLimits.keyof().options;

function changeIn(setting: string): [keyof TenantLimits, number | null] {
  const [given = "", value = ""] = setting.split("=");
  const name = NAMES.find((known) => known.toLowerCase() === given.replace(/[-_]/g, "").toLowerCase());
  if (!name) throw new Refusal("invalid_input", `There is no limit ${given}. There are: ${NAMES.join(", ")}.`);
  if (value === "default") return [name, null];
  if (!/^\d+$/.test(value)) throw new Refusal("invalid_input", `Write ${name}=NUMBER, or ${name}=default.`);
  return [name, parseInput(TenantLimits.partial(), { [name]: Number(value) })[name] as number];
}

async function recentUse(
  redisUrl: string | undefined,
  tenantId: string,
): Promise<Record<string, ShareUse> | undefined> {
  const shared = new SharedCounts(redisUrl, warnings());
  await shared.connected();
  return readUse(shared, tenantId).finally(() => shared.close());
}

function table(rows: (string | number)[][]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => String(row[column]).length));
  const line = (row: (string | number)[]): string =>
    row.map((cell, column) => String(cell).padEnd(width(column))).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

export function tenantLimits(slug: string, settings: string[], options: Output): Promise<void> {
  const changes = Object.fromEntries(settings.map(changeIn));
  return operate(options, async ({ config, db, ledger }) => {
    const { id } = await namedTenant(db.directory, slug);
    if (settings.length > 0) await ledger.write(id, (tx) => setTenantLimits(tx, OPERATOR, changes));
    await db.limits.refresh();
    const use = await recentUse(config.REDIS_URL, id);
    const { usedMib } = await db.withTenant(id, "read", storageOf);
    const limits = NAMES.map((name) => ({
      name,
      limit: db.limits.of(id, name),
      isDefault: db.limits.isDefault(id, name),
      ...use?.[name],
      ...(name === "storageMib" && { peak: Math.ceil(usedMib) }),
    }));
    const rows = limits.map(({ name, limit, isDefault, peak = "?", waited = "?", refused = "?" }) => [
      ...[name, isDefault ? `${limit} (default)` : limit, peak, waited, refused],
      TenantLimits.shape[name].description ?? "",
    ]);
    const period = use
      ? "Use is of this hour and the one before. Storage is as it is now."
      : `Use is counted in Redis, ${config.REDIS_URL ? "which did not answer" : "and REDIS_URL is not set"}.`;
    return [{ limits }, `${table([["name", "limit", "peak", "waited", "refused", "counts"], ...rows])}\n${period}`];
  });
}
