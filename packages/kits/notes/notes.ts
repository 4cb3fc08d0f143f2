import { z } from "zod";
import type { NoteSummaryView, NoteView } from "#api";
import { isId, type Page, type PageRequest, type Principal, pageOf, Refusal, readCursor } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";

export type NoteSummary = NoteSummaryView;
export type Note = NoteView;

export const noteUri = (id: string): string => `notes://${id}`;

/** The notes that a member may read, as `n`. Every read selects from this, and no role widens it. */
export function readableBy({ memberId }: Principal): Sql {
  return sql`(select * from tenant.notes where author_id = ${memberId} or everyone or ${memberId} = any (readers)) n`;
}

export const SUMMARY: Sql = sql`n.id, title, version, updated_at,
  (select jsonb_build_object('id', m.id, 'name', name) from tenant.members m where m.id = author_id) as author,
  case when everyone then 'everyone' when readers = '{}' then 'private' else 'members' end as sharing`;

export async function findNote(tx: Tx, by: Principal, id: string): Promise<Note | undefined> {
  if (!isId(id)) return undefined;
  return tx.maybeOne<Note>(sql`
    select ${SUMMARY}, text,
      case when author_id <> ${by.memberId} then null when everyone then '"everyone"'::jsonb else (
        select coalesce(jsonb_agg(email order by email), '[]') from tenant.members m
        where m.id = any (readers) and removed_at is null) end as shared_with
    from ${readableBy(by)} where id = ${id}`);
}

export async function requireNote(tx: Tx, by: Principal, id: string): Promise<Note> {
  const note = await findNote(tx, by, id);
  if (!note) throw new Refusal("not_found", "There is no such note, or it is not yours to read.");
  return note;
}

/** Last changed first. */
export async function listNotes(tx: Tx, by: Principal, { cursor, limit }: PageRequest): Promise<Page<NoteSummary>> {
  const list = `${by.memberId}/notes`;
  const last = readCursor(list, cursor, z.tuple([z.int().min(0).max(8e15), z.string().refine(isId)]));
  const notes = await tx.all<NoteSummary>(sql`
    select ${SUMMARY} from ${readableBy(by)} ${last ? sql`where (updated_at, id) < (${new Date(last[0])}, ${last[1]})` : NOTHING}
    order by updated_at desc, id desc limit ${limit + 1}`);
  return pageOf(list, notes, limit, ({ updatedAt, id }) => [updatedAt.getTime(), id]);
}
