import { randomUUID } from "node:crypto";
import type { NoteFields } from "#api";
import { digestOf, MAX_NOTES_PER_MEMBER, type Principal, Refusal } from "#core";
import { type Sql, sql } from "#db";
import { append, type WriteTx } from "#ledger";
import { type Note, noteUri, requireNote } from "./notes.ts";
import { spellingsOf, stemsOf } from "./search.ts";

export type Saved = { id: string; uri: string; version: number };

async function audienceOf(
  tx: WriteTx,
  sharedWith: string[] | "everyone",
): Promise<{ everyone: boolean; readers: string[] }> {
  if (sharedWith === "everyone") return { everyone: true, readers: [] };
  const members = await tx.all<{ id: string; email: string }>(sql`
    select id, email from tenant.members where email = any (${sharedWith}) and removed_at is null order by id`);
  const unknown = sharedWith.filter((email) => !members.some((member) => member.email === email));
  if (unknown.length > 0) {
    throw new Refusal("invalid_input", `Nothing was saved: no member has the address ${unknown.join(", ")}.`, {
      forPeople: `sharedWith: no member has the address ${unknown.join(", ")}.`,
    });
  }
  return { everyone: false, readers: members.map(({ id }) => id) };
}

async function store(tx: WriteTx, by: Principal, statement: Sql): Promise<Saved> {
  const { id, version, everyone, readers, ...content } = await tx.one<
    Pick<Note, "id" | "version" | "title" | "text"> & { everyone: boolean; readers: string[]; salt: string }
  >(sql`${statement} returning id, version, everyone, readers, salt, title, text`);
  const uri = noteUri(id);
  await append(tx, by, {
    type: "note.saved",
    subject: uri,
    data: { version, digest: digestOf(content), everyone, readers },
  });
  return { id, uri, version };
}

export async function addNote(
  tx: WriteTx,
  by: Principal,
  { title, text = "", sharedWith = [] }: NoteFields,
): Promise<Saved> {
  if (title === undefined)
    throw new Refusal("invalid_input", "title: a new note needs one.", {
      field: "title",
      forPeople: "Give the note a title.",
    });
  const { count } = await tx.one<{ count: number }>(
    sql`select count(*) from tenant.notes where author_id = ${by.memberId}`,
  );
  if (count >= MAX_NOTES_PER_MEMBER) {
    throw new Refusal("conflict", `You have ${count} notes, which is the limit. Delete one first.`);
  }
  const { everyone, readers } = await audienceOf(tx, sharedWith);
  return store(
    tx,
    by,
    sql`
    insert into tenant.notes (id, author_id, version, title, text, words, spellings, everyone, readers, updated_at)
    values (${randomUUID()}, ${by.memberId}, 1, ${title}, ${text}, ${stemsOf(title, text)}, ${spellingsOf(title, text)},
      ${everyone}, ${readers}, ${tx.now})`,
  );
}

/** The tenant's lock keeps the note as it is here until the transaction ends. */
async function requireOwn(tx: WriteTx, by: Principal, id: string, version: number | undefined): Promise<Note> {
  const note = await requireNote(tx, by, id);
  if (note.author.id !== by.memberId)
    throw new Refusal("policy_denied", "Only its author may change or delete a note.");
  if (version !== undefined && version !== note.version) {
    const message = `Nothing changed: the note is at version ${note.version}, not ${version}. Read it again, and redo your change.`;
    throw new Refusal("conflict", message, { version: note.version });
  }
  return note;
}

/** A field that is left out stays as it is. */
export async function editNote(
  tx: WriteTx,
  by: Principal,
  id: string,
  version: number,
  fields: NoteFields,
): Promise<Saved> {
  const note = await requireOwn(tx, by, id, version);
  const { title = note.title, text = note.text } = fields;
  const audience = fields.sharedWith && (await audienceOf(tx, fields.sharedWith));
  return store(
    tx,
    by,
    sql`
    update tenant.notes set version = version + 1, updated_at = ${tx.now},
      title = ${title}, text = ${text}, words = ${stemsOf(title, text)}, spellings = ${spellingsOf(title, text)},
      everyone = coalesce(${audience?.everyone}, everyone), readers = coalesce(${audience?.readers}, readers)
    where id = ${id}`,
  );
}

export async function deleteNote(tx: WriteTx, by: Principal, id: string, version: number | undefined): Promise<void> {
  const note = await requireOwn(tx, by, id, version);
  await tx.run(sql`delete from tenant.notes where id = ${id}`);
  await append(tx, by, { type: "note.deleted", subject: noteUri(id), data: { version: note.version } });
}
