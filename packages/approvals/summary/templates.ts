import type { SummaryTemplate } from "#api";
import { type Actor, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";

const templateUri = (command: string): string => `countersign://summary-templates/${command}`;

export function listSummaryTemplates(tx: Tx): Promise<SummaryTemplate[]> {
  return tx.all(sql`select command, template from tenant.summary_templates order by command`);
}

export function findSummaryTemplate(tx: Tx, command: string): Promise<SummaryTemplate | undefined> {
  return tx.maybeOne(sql`select command, template from tenant.summary_templates where command = ${command}`);
}

export async function saveSummaryTemplate(
  tx: WriteTx,
  by: Actor,
  { command, template }: SummaryTemplate,
): Promise<void> {
  const changed = await tx.run(sql`
    insert into tenant.summary_templates as stored (command, template) values (${command}, ${template})
    on conflict (tenant_id, command) do update set template = excluded.template where stored.template <> excluded.template`);
  if (changed > 0)
    await append(tx, by, { type: "summary_template.changed", subject: templateUri(command), data: { template } });
}

export async function deleteSummaryTemplate(tx: WriteTx, by: Actor, command: string): Promise<void> {
  if ((await tx.run(sql`delete from tenant.summary_templates where command = ${command}`)) === 0)
    throw new Refusal("not_found", "That command has no template.");
  await append(tx, by, { type: "summary_template.deleted", subject: templateUri(command) });
}
