import { CITATION_MARK, type CitationView, citedIn, type EarlierAnswer, type OpenQuestion } from "#api";
import { MAX_EARLIER_ANSWERS } from "#core";
import { sql } from "#db";
import type { Ledger } from "#ledger";
import { inTurns } from "#threads";
import { type ListedDocument, listDocuments } from "../library.ts";
import { similarQuestions } from "./similar.ts";

const OFFERS_PER_QUESTION = 2;

interface Asked {
  filingId: string;
  draftId: string;
  period: string;
  place: number;
  question: string;
}

interface Written {
  id: string;
  answers: { answer: string }[];
  citations: CitationView[] | null;
}

/** Its citations get new ids that start with `prefix`, so that answers from several filings can go into one draft. */
function offer(asked: Asked, draft: Written | undefined, prefix: string, documents: ListedDocument[]): EarlierAnswer {
  const answer = draft?.answers[asked.place]?.answer ?? "";
  const marked = citedIn(answer);
  const renamed = (id: string): string => `${prefix}-${marked.indexOf(id) + 1}`;
  const cited = (draft?.citations ?? []).filter(({ id }) => marked.includes(id));
  const changed = cited.flatMap(({ source }) => {
    const now = documents.find(({ slug }) => slug === source?.slug)?.current;
    return source && now?.textSha256 !== source.textSha256 ? source.slug : [];
  });
  return {
    filingId: asked.filingId,
    period: asked.period,
    question: asked.question,
    answer: answer.replace(CITATION_MARK, (_, id) => `[^${renamed(id)}]`),
    citations: cited.map(({ id, uri, quote }) => ({ id: renamed(id), uri, quote })),
    changed: [...new Set(changed)],
  };
}

/** Offers only answers that were filed, and so approved. Of equally good ones, the newest comes first. */
export async function withEarlierAnswers(
  ledger: Ledger,
  tenantId: string,
  questions: Omit<OpenQuestion, "earlier">[],
): Promise<OpenQuestion[]> {
  const asked = await ledger.read(tenantId, (tx) =>
    tx.all<Asked>(sql`
      select f.id as filing_id, draft_id, f.period, place::int - 1 as place, given ->> 'question' as question
      from tenant.filings f join tenant.drafts d on d.id = draft_id,
        jsonb_array_elements(answers) with ordinality as each_answer (given, place)
      where given ->> 'answer' ~ '\\S' order by f.ledger_seq desc, place limit ${MAX_EARLIER_ANSWERS}`),
  );
  const wording = ({ question }: { question: string }): string => question;
  const places = await inTurns(tenantId, similarQuestions(questions.map(wording), asked.map(wording)));
  const best = places.map((some) => some.slice(0, OFFERS_PER_QUESTION).flatMap((place) => asked[place] ?? []));
  const ids = [...new Set(best.flat().map(({ draftId }) => draftId))];
  const [drafts, { documents }] = await ledger.read(
    tenantId,
    async (tx) =>
      [
        await tx.all<Written>(sql`select id, answers, citations from tenant.drafts where id = any(${ids})`),
        await listDocuments(tx),
      ] as const,
  );
  const byId = new Map(drafts.map((draft) => [draft.id, draft]));
  return questions.map((question, index) => ({
    ...question,
    earlier: (best[index] ?? []).map((one, rank) =>
      offer(one, byId.get(one.draftId), `q${index + 1}-${rank + 1}`, documents),
    ),
  }));
}
