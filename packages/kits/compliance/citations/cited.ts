import type { CitationView, ClaimView } from "#api";
import { sql, type Tx } from "#db";
import { inTurn, inTurns } from "#threads";
import type { KitContext } from "../../context.ts";
import { requireDraft } from "../drafts.ts";
import { type Cited, readClaims } from "./check.ts";
import { type Claim, claimsIn } from "./claims.ts";
import { locateCitations } from "./locate.ts";

export async function readCited(
  context: KitContext,
  tenantId: string,
  texts: string[],
  input: Parameters<typeof locateCitations>[2],
): Promise<Cited> {
  const citations = await locateCitations(context, tenantId, input);
  const claims: Claim[][] = [];
  for (const text of texts) claims.push(await inTurn(tenantId, () => claimsIn(text)));
  return { citations, claims: await inTurns(tenantId, readClaims(claims.flat(), citations)) };
}

export const storedCitations = ({ citations }: Cited): string | null =>
  citations?.length ? JSON.stringify(citations) : null;

export async function citationsOf(tx: Tx, draftId: string): Promise<CitationView[]> {
  const { citations } = await tx.one<{ citations: CitationView[] | null }>(
    sql`select citations from tenant.drafts where id = ${draftId}`,
  );
  return citations ?? [];
}

/** A draft's claims in order, with the citations that they mark. */
export async function viewClaims(tx: Tx, draftId: string): Promise<{ claims: ClaimView[]; citations: CitationView[] }> {
  const { id } = await requireDraft(tx, draftId);
  const { narrative, answers } = await tx.one<{ narrative: string | null; answers: { answer: string }[] | null }>(
    sql`select narrative, answers from tenant.drafts where id = ${id}`,
  );
  const texts = answers?.map(({ answer }) => answer) ?? [narrative ?? ""];
  const claims = texts.flatMap(claimsIn).filter(({ isLabel, citations }) => !isLabel || citations.length > 0);
  return { claims, citations: await citationsOf(tx, id) };
}
