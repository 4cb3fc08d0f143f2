import type { Rule } from "#api";
import { deleteGroup, groupUri, obstacleToDeleting, revalidateOpenRequests, saveGroup, saveRule } from "#approvals";
import type { Actor } from "#core";
import { sql } from "#db";
import { append, type WriteTx } from "#ledger";
import { listToolSets, saveToolSet } from "./tool-sets.ts";

/** What would bring a team in line with its source. `add` and `remove` hold member ids. */
export type TeamChange = { group: string; add: string[]; remove: string[]; renameTo?: string; delete?: true };

export function inWords({ add, remove, renameTo, delete: deletes }: TeamChange): string {
  const parts = [
    add.length > 0 && `add ${add.length}`,
    remove.length > 0 && `remove ${remove.length}`,
    renameTo && `rename it to ${renameTo}`,
    deletes && "delete it",
  ];
  return parts.filter(Boolean).join(", ");
}

/** Whether all of one change is still part of another. */
export function isPartOf(part: TeamChange, whole: TeamChange): boolean {
  const within = (kind: "add" | "remove"): boolean => {
    const all = new Set(whole[kind]);
    return part[kind].every((id) => all.has(id));
  };
  const agrees = (kind: "renameTo" | "delete"): boolean => !part[kind] || part[kind] === whole[kind];
  return within("add") && within("remove") && agrees("renameTo") && agrees("delete");
}

/** Approval rules, tool sets and channels follow the new name. A policy is an admin's text, and has it already. */
async function rename(tx: WriteTx, by: Actor, from: string, to: string): Promise<void> {
  await tx.run(sql`
    update tenant.groups set name = ${to}, former_names = array_remove(former_names, name) || name where name = ${from}`);
  await append(tx, by, { type: "group.renamed", subject: groupUri(to), data: { from } });
  const rules = await tx.all<{ name: string; rule: Rule }>(
    sql`select name, rule from tenant.approval_rules where rule -> 'approvers' -> 'groups' ? ${from}`,
  );
  const renamed = (groups: string[]): string[] => groups.map((group) => (group === from ? to : group)).sort();
  for (const { name, rule } of rules)
    await saveRule(tx, by, name, { ...rule, approvers: { ...rule.approvers, groups: renamed(rule.approvers.groups) } });
  for (const set of await listToolSets(tx))
    if (set.groups.includes(from)) await saveToolSet(tx, by, { ...set, groups: renamed(set.groups) });
}

export async function applyChange(tx: WriteTx, by: Actor, change: TeamChange): Promise<void> {
  const { group: name, add, remove, renameTo } = change;
  if (change.delete) {
    // A team that a rule or a channel needs stays, empty, for an admin to fill or replace.
    if (await obstacleToDeleting(tx, name)) await saveGroup(tx, by, { name, members: [] });
    else await deleteGroup(tx, by, name);
  } else if (add.length + remove.length > 0) {
    await tx.run(sql`
      update tenant.groups
      set members = array(select unnest(members || ${add}::uuid[]) except select unnest(${remove}::uuid[]))
      where name = ${name}`);
    await append(tx, by, { type: "group.synced", subject: groupUri(name), data: { added: add, removed: remove } });
  }
  if (renameTo) await rename(tx, by, name, renameTo);
  if (renameTo || remove.length > 0) await revalidateOpenRequests(tx, by);
}
