import { randomUUID } from "node:crypto";
import type { AuditAnswer, RecordKind } from "#api";
import { type Principal, Refusal, sha256 } from "#core";
import { requireStorage, sql, type Tx } from "#db";
import { appendRecord, type WriteTx } from "#ledger";
import type { Cited } from "../citations/check.ts";
import { storedCitations } from "../citations/cited.ts";
import { DRAFT_EVIDENCE, type Draft, draftUri, requireDraft } from "../drafts.ts";

interface NewRecord extends Pick<Draft, "period" | "content" | "sources" | "findings"> {
  kind: RecordKind;
  title?: string;
  narrative?: string;
  answers?: AuditAnswer[];
  cited: Cited;
}

export async function storeRecord(
  tx: WriteTx,
  by: Principal,
  { kind, title, period, narrative, answers, cited, content, sources, findings }: NewRecord,
): Promise<{ id: string; digest: string }> {
  await requireStorage(tx, "No draft was made", Buffer.byteLength(content));
  const [id, digest] = [randomUUID(), sha256(content)];
  await appendRecord(
    tx,
    by,
    DRAFT_EVIDENCE,
    { subject: draftUri(id), data: { period, digest } },
    (seq) => sql`
    insert into tenant.drafts
      (id, kind, title, period, narrative, answers, citations, content, digest, sources, findings, author_id, created_at, ledger_seq)
    values (${id}, ${kind}, ${title}, ${period}, ${narrative}, ${answers && JSON.stringify(answers)}, ${storedCitations(cited)},
      ${content}, ${digest}, ${JSON.stringify(sources)}, ${JSON.stringify(findings)}, ${by.memberId}, ${tx.now}, ${seq})`,
  );
  return { id, digest };
}

export async function answersOf(tx: Tx, draftId: string): Promise<{ answers: AuditAnswer[] }> {
  const { id } = await requireDraft(tx, draftId);
  const { answers } = await tx.one<{ answers: AuditAnswer[] | null }>(
    sql`select answers from tenant.drafts where id = ${id}`,
  );
  if (!answers) throw new Refusal("not_found", "This is no audit response, so it has no answers.");
  return { answers };
}
