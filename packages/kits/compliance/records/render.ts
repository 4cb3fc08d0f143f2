import {
  type AuditAnswer,
  CITATION_MARK,
  type CitationView,
  FINDINGS,
  forReading,
  type RecordKind,
  recordName,
  SOURCES,
} from "#api";
import { citationsSection } from "../citations/section.ts";
import type { Checked } from "../findings.ts";
import { plain, quoted } from "../markdown.ts";
import { findingLine, sourcesTable } from "../render.ts";
import type { Finding } from "../verdict.ts";

export interface RecordParts {
  kind: RecordKind;
  title?: string;
  period: string;
  narrative?: string;
  answers?: AuditAnswer[];
  organisation: string;
  author: { name: string; email: string };
  /** Who wrote each text, by its name in `textsOf`. */
  authorship: Map<string, string>;
  today: string;
  checked: Checked[];
  facts: string[];
  findings: Finding[];
  citations: CitationView[];
}

const HEADING_CHARS = 120;
const BRIEFING = "Briefing";

const nameOf = ({ ref }: AuditAnswer, index: number): string => `Answer ${index + 1}${ref ? ` (${ref})` : ""}`;

/** What the author wrote in a record, by name. Answers lose their marks, since a reused one gets new ids. */
export const textsOf = ({ narrative, answers = [] }: Pick<RecordParts, "narrative" | "answers">): Map<string, string> =>
  new Map(
    narrative
      ? [[BRIEFING, narrative]]
      : answers.flatMap((one, index) =>
          one.answer.trim() ? [[nameOf(one, index), one.answer.replace(CITATION_MARK, "").trim()] as const] : [],
        ),
  );

/** By an answer's name, its name among the earlier ones: that of its question, else its ref, else its place if that is free. */
export function formerNames(answers: AuditAnswer[], earlier: AuditAnswer[]): Map<string, string> {
  const free = new Map(earlier.entries());
  const names = new Map<string, string>();
  const matches: ((one: AuditAnswer, index: number, old: [number, AuditAnswer]) => boolean)[] = [
    (one, _, [, old]) => one.question === old.question,
    (one, _, [, old]) => Boolean(one.ref) && one.ref === old.ref,
    (_, index, [place]) => index === place,
  ];
  for (const isSame of matches) {
    for (const [index, one] of answers.entries()) {
      const old = names.has(nameOf(one, index)) ? undefined : [...free].find((each) => isSame(one, index, each));
      if (!old) continue;
      free.delete(old[0]);
      names.set(nameOf(one, index), nameOf(old[1], old[0]));
    }
  }
  return names;
}

function answerBlocks({ ref, question, answer }: AuditAnswer, index: number, authorship?: string): string[] {
  const isLong = question.length > HEADING_CHARS;
  const heading = isLong ? `${question.slice(0, HEADING_CHARS).replace(/\s+\S{0,30}$/, "")}…` : question;
  return [
    `## ${ref ? `${plain(ref)}:` : `${index + 1}.`} ${plain(heading)}`,
    ...(isLong ? [`The question in full: ${plain(question)}`] : []),
    answer.trim() ? quoted(answer, authorship) : "Not answered.",
  ];
}

/** An audit response or a board briefing as Markdown. These are the bytes that are approved and filed. */
export function renderRecord(parts: RecordParts): string {
  const { kind, title, period, narrative, answers = [], author, authorship, checked, facts, findings } = parts;
  const blocks = [
    `# ${recordName(kind)} ${period}: ${plain(parts.organisation)}`,
    ...(title ? [`Subject: **${plain(title)}**`] : []),
    `Assembled on ${parts.today} for ${plain(author.name)} (${plain(author.email)}). Each quoted block says who wrote it. ` +
      `${title ? "The subject and the questions are as the author gave them. " : ""}Everything else was written by code from the sources.`,
    ...(narrative ? [`## ${BRIEFING}`, quoted(narrative, authorship.get(BRIEFING))] : []),
    ...answers.flatMap((answer, index) => answerBlocks(answer, index, authorship.get(nameOf(answer, index)))),
    ...(facts.length > 0 ? ["## Facts", ...facts] : []),
    `## ${FINDINGS}`,
    findings.length > 0 ? forReading(findings).map(findingLine).join("\n") : "The checks that ran found nothing.",
    ...citationsSection(parts.citations),
    `## ${SOURCES}`,
    checked.length > 0 ? sourcesTable(checked) : "This record rests on no document.",
  ];
  return `${blocks.join("\n\n")}\n`;
}
