import { CITATION_MARK, PRESENCE_ONLY } from "#api";
import type { Tx } from "#db";
import { citationsOf } from "../citations/cited.ts";
import { requireDraft } from "../drafts.ts";
import type { Filing } from "../filings.ts";
import { answersOf } from "./store.ts";
import type { Sheet } from "./workbook.ts";

/** An audit response as sheets. Without its filing, they say that it is a draft. */
export async function answerSheets(tx: Tx, draftId: string, filing?: Filing): Promise<Sheet[]> {
  const { id, title, period, digest } = await requireDraft(tx, draftId);
  const { answers } = await answersOf(tx, id);
  const citations = await citationsOf(tx, id);
  const numbers = new Map(citations.map((citation, index) => [citation.id, `[${index + 1}]`]));
  const numbered = (answer: string): string =>
    answer.replace(CITATION_MARK, (mark, cited) => numbers.get(cited) ?? mark);
  const standing = filing
    ? [
        ["Filed", `${filing.filedAt.toISOString()}, as ${filing.id}`],
        ["Approved by", filing.approvers.map(({ name, email }) => `${name} (${email})`).join("\n")],
      ]
    : [["Draft", `${id}. This export is no proof of approval.`]];
  return [
    {
      name: "Answers",
      widths: [10, 60, 90],
      rows: [
        ["Ref", "Question", "Answer"],
        ...answers.map(({ ref, question, answer }, index) => [ref ?? String(index + 1), question, numbered(answer)]),
      ],
    },
    {
      name: "Citations",
      widths: [10, 36, 10, 12, 90],
      rows: [
        ["Citation", "Document", "Version", "Line", "Quotation"],
        ...citations.map(({ uri, source, found, passage, quote }, index) => [
          `[${index + 1}]`,
          source?.title ?? uri,
          String(source?.version ?? ""),
          found ? String(passage?.line) : "Not found",
          quote,
        ]),
      ],
    },
    {
      name: "Record",
      widths: [16, 90],
      rows: [
        ["Audit response", title ?? ""],
        ["Period", period],
        ...standing,
        ["SHA-256", digest],
        ["Citations", PRESENCE_ONLY],
      ],
    },
  ];
}
