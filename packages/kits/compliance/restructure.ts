import { declaredBy, NewStructure, type PackDocument, type Structure } from "#api";
import { voidWatchers } from "#approvals";
import { type Actor, can, digestOf, MAX_PACK_DOCUMENTS, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { activeMembers } from "#identity";
import { controlCommand } from "#invoke";
import { appendRecord, type Evidence, type WriteTx } from "#ledger";
import { DEFAULT_STRUCTURE, FIRST_STRUCTURE, STRUCTURE_URI } from "./structure.ts";

export const STRUCTURE_EVIDENCE: Evidence<"structure.changed"> = {
  type: "structure.changed",
  table: sql`tenant.pack_structures`,
  facts: sql`jsonb_build_object('revision', revision, 'structure', structure)`,
};

export async function readStructure(tx: Tx): Promise<Structure> {
  const newest = await tx.maybeOne<{ structure: Structure }>(sql`
    select structure from tenant.pack_structures order by revision desc limit 1`);
  if (newest) return newest.structure;
  const { hasFirstSections } = await tx.one<{ hasFirstSections: boolean }>(
    sql`select has_first_sections from directory.tenants where id = ${tx.tenantId}`,
  );
  return hasFirstSections ? FIRST_STRUCTURE : DEFAULT_STRUCTURE;
}

/** Each way in which the new structure asks less of a pack. Any change of checks counts, as it may hide a finding. */
function weakenings(before: Structure, after: Structure): string[] {
  return before.documents.flatMap(({ slug, reviewDays, owner, checks = {} }) => {
    const next = after.documents.find((document) => document.slug === slug);
    if (!next) return `Drops ${slug} from the pack.`;
    return [
      ...(next.reviewDays > reviewDays ? [`Reviews ${slug} every ${next.reviewDays} days, not ${reviewDays}.`] : []),
      ...(owner && next.owner !== owner ? [`Lets ${next.owner ?? "any author"} replace ${slug}, not ${owner}.`] : []),
      ...(digestOf(next.checks ?? {}) === digestOf(checks) ? [] : [`Changes the checks on ${slug}.`]),
    ];
  });
}

/** An owner who has left may stay named, so that the rest of the structure can still be saved. */
async function requireOwners(tx: Tx, before: Structure, after: Structure): Promise<void> {
  const held = new Map(before.documents.map(({ slug, owner }) => [slug, owner]));
  const able = (await activeMembers(tx))
    .filter((member) => can(member, "write"))
    .map(({ email }) => email.toLowerCase());
  for (const [index, { slug, owner }] of after.documents.entries()) {
    if (!owner || owner === held.get(slug) || able.includes(owner)) continue;
    const [field, forPeople] = [`documents.${index}.owner`, `${owner} is not an author or an admin here.`];
    throw new Refusal("invalid_input", `${field}: ${forPeople}`, { field, forPeople });
  }
}

async function changeStructure(tx: WriteTx, by: Actor, structure: Structure): Promise<void> {
  const before = await readStructure(tx);
  if (digestOf(structure) === digestOf(before)) return;
  await requireOwners(tx, before, structure);
  const slugs = structure.documents.map(({ slug }) => slug);
  const taken = await tx.maybeOne<{ slug: string }>(sql`select slug from tenant.library where slug = any(${slugs})`);
  if (taken) throw new Refusal("conflict", `The library has a document ${taken.slug}. Remove it there first.`);
  await appendRecord(
    tx,
    by,
    STRUCTURE_EVIDENCE,
    { subject: STRUCTURE_URI },
    (seq) => sql`
    insert into tenant.pack_structures (revision, structure, ledger_seq)
    values ((select coalesce(max(revision), 0) + 1 from tenant.pack_structures), ${structure}, ${seq})`,
  );
  await voidWatchers(tx, by, STRUCTURE_URI, "The structure of the pack changed.");
}

/** Any author may do this, since it only asks more of a pack. */
export async function addDocument(tx: WriteTx, by: Actor, document: PackDocument): Promise<void> {
  const before = await readStructure(tx);
  const { data, error } = NewStructure.safeParse({ ...before, documents: [...before.documents, document] });
  if (data) return changeStructure(tx, by, data);
  const [issue] = error.issues;
  const isFull = before.documents.length >= MAX_PACK_DOCUMENTS;
  const why = isFull
    ? `a pack has up to ${MAX_PACK_DOCUMENTS} documents`
    : `${String(issue?.path.at(-1))}: ${issue?.message}`;
  throw new Refusal("invalid_input", `The document was not added: ${why}.`);
}

export const setPackStructure = controlCommand({
  ...declaredBy("PUT /structure"),
  title: "Change the structure of the pack",
  description:
    "Replaces the pack's sections, documents, owners, review intervals and checks. Open requests to file become void. " +
    "The versions of a dropped document stay stored.",
  async loosens(tx, _by, structure) {
    const before = await readStructure(tx);
    const changes = weakenings(before, structure);
    if (changes.length === 0) return undefined;
    await requireOwners(tx, before, structure);
    return { title: "Loosen the structure of the pack", facts: { changes, replaces: digestOf(before) } };
  },
  async run(tx, by, structure) {
    await changeStructure(tx, by, structure);
    return structure;
  },
});
