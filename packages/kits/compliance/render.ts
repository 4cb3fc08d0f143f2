import { FINDINGS, SOURCES, type Structure } from "#api";
import { oneLine } from "#core";
import { type Baseline, type Checked, findingsOf } from "./findings.ts";
import type { ListedDocument } from "./library.ts";
import type { Finding, Verdict } from "./verdict.ts";

export interface PackParts {
  organisation: string;
  period: string;
  author: { name: string; email: string };
  today: string;
  structure: Structure;
  checked: Checked[];
  baseline: Baseline | undefined;
  narrative: Map<string, string>;
  amendment: { filingId: string; reason: string } | undefined;
}

export const MODEL_MARK = "**Model-written text**, not checked by Countersign:";

/** A name or a value from a document, made inert in Markdown. */
const plain = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>|&~#]/g, "\\$&");

/** Every line is quoted, so nothing that a model wrote can end the block and pass for the pack's own text. */
const modelWritten = (text: string): string =>
  [MODEL_MARK, "", ...text.split(/\r\n?|[\n\v\f\u0085\u2028\u2029]/)]
    .map((line) => (line ? `> ${line}` : ">"))
    .join("\n");

const table = (header: string[], rows: string[][]): string =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function sourceLine({ current, reviewDue }: ListedDocument): string {
  if (!current) return "This document is missing.";
  return `Version ${current.version}, as of ${current.asOf}, due for review on ${reviewDue}.`;
}

const SEVERITY: Record<Finding["severity"], string> = { blocking: "Blocks filing", warning: "Warning", note: "Note" };

function findingsSection({ checked, baseline }: PackParts): string[] {
  const findings = findingsOf(checked).map(({ severity, message }) => `- **${SEVERITY[severity]}:** ${plain(message)}`);
  const passedOver = checked.flatMap((one) => one.passedOver.map((sentence) => `- ${plain(sentence)}`));
  const cell = (verdict: Verdict): string => {
    if (typeof verdict === "string") return verdict;
    return verdict.every(({ code }) => code === "not_checked") ? "not checked" : "see above";
  };
  return [
    findings.length > 0 ? findings.join("\n") : "The checks that ran found nothing.",
    table(
      ["Document", ...Object.keys(checked[0]?.verdicts ?? {})],
      checked.map(({ document, verdicts }) => [plain(document.title), ...Object.values(verdicts).map(cell)]),
    ),
    ...(passedOver.length > 0 ? ["These tables and rows were not checked:", passedOver.join("\n")] : []),
    baseline
      ? `Changes are measured against filing ${baseline.id}, for ${baseline.period}.`
      : "Changes were not checked: there is no earlier filing.",
  ];
}

function sourcesTable(checked: Checked[]): string {
  const rows = checked.map(({ document: { slug, current } }) =>
    current ? [slug, String(current.version), current.asOf, `\`${current.sha256}\``] : [slug, "missing", "", ""],
  );
  return table(["Document", "Version", "As of", "SHA-256"], rows);
}

/** The pack as Markdown. These are the bytes that are approved and filed. */
export function renderPack(parts: PackParts): string {
  const { structure, checked, narrative, amendment, author } = parts;
  const written = (title: string): string[] => {
    const text = narrative.get(title);
    return text === undefined ? [] : [modelWritten(text)];
  };
  const section = (title: string, ...facts: string[]): string[] => [
    `## ${plain(title)}`,
    ...facts,
    written(title)[0] ?? "Not provided",
  ];
  const blocks = [
    `# Compliance pack ${parts.period}: ${plain(parts.organisation)}`,
    `Assembled on ${parts.today} for ${plain(author.name)} (${plain(author.email)}). ` +
      "Quoted blocks came from the author's host. Everything else was written by code from the sources.",
    ...(amendment
      ? [`This pack amends filing ${amendment.filingId}. The reason given:`, modelWritten(amendment.reason)]
      : []),
    ...structure.opening.flatMap((title) => section(title)),
    ...checked.flatMap(({ document }) => section(document.title, sourceLine(document))),
    `## ${FINDINGS}`,
    ...findingsSection(parts),
    ...written(FINDINGS),
    ...structure.closing.flatMap((title) => section(title)),
    `## ${SOURCES}`,
    sourcesTable(checked),
    ...written(SOURCES),
  ];
  return `${blocks.join("\n\n")}\n`;
}
