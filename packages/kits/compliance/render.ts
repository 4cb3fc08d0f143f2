import { type CitationView, FINDINGS, forReading, SOURCES, type Structure } from "#api";
import { citationsSection } from "./citations/section.ts";
import { periodFindings } from "./date-findings.ts";
import { type Baseline, type Checked, findingsOf } from "./findings.ts";
import { dateOf } from "./library.ts";
import { plain, quoted, table } from "./markdown.ts";
import { DOCUMENTS } from "./structure.ts";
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
  /** Who wrote each section's text, by its title. */
  authorship?: Map<string, string>;
  /** Markdown blocks of what code worked out from the registers. */
  facts?: string[];
  /** Markdown blocks of the last pack's decisions. */
  openActions?: string[];
  citations?: CitationView[];
  /** The findings about the narrative and its citations. */
  textFindings?: Finding[];
  amendment: { filingId: string; reason: string; authorship?: string } | undefined;
}

function documentsTable(checked: Checked[]): string {
  const rows = checked.map(({ document: { title, current, reviewDue } }) =>
    current
      ? [plain(title), String(current.version), dateOf(current), reviewDue ?? ""]
      : [plain(title), "missing", "", ""],
  );
  return table(["Document", "Version", "As of", "Review due"], rows);
}

const SEVERITY: Record<Finding["severity"], string> = { blocking: "Blocks filing", warning: "Warning", note: "Note" };

export const findingLine = ({ severity, message }: Finding): string => `- **${SEVERITY[severity]}:** ${plain(message)}`;

function findingsSection({ checked, baseline, period, today, textFindings = [] }: PackParts): string[] {
  const findings = forReading([...periodFindings(period, today), ...findingsOf(checked), ...textFindings]).map(
    findingLine,
  );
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

export function sourcesTable(checked: Checked[]): string {
  const rows = checked.map(({ document: { slug, current } }) =>
    current ? [slug, String(current.version), dateOf(current), `\`${current.sha256}\``] : [slug, "missing", "", ""],
  );
  return table(["Document", "Version", "As of", "SHA-256"], rows);
}

/** The pack as Markdown. These are the bytes that are approved and filed. */
export function renderPack(parts: PackParts): string {
  const { structure, checked, narrative, authorship, facts = [], openActions = [], amendment, author } = parts;
  const written = (title: string): string[] => {
    const text = narrative.get(title);
    return text === undefined ? [] : [quoted(text, authorship?.get(title))];
  };
  const actionsTitle = structure.opening.find((title) => /\bactions?\b/i.test(title)) ?? structure.opening[0];
  const bodyOf = (title: string): string[] => [...(title === actionsTitle ? openActions : []), ...written(title)];
  const sections = (titles: string[]): string[] =>
    titles.flatMap((title) => (bodyOf(title).length > 0 ? [`## ${plain(title)}`, ...bodyOf(title)] : []));
  const unwritten = (titles: string[]): string[] => {
    const empty = titles.filter((title) => bodyOf(title).length === 0);
    return empty.length > 0 ? [`Not provided: ${empty.map(plain).join("; ")}.`] : [];
  };
  const blocks = [
    `# Compliance pack ${parts.period}: ${plain(parts.organisation)}`,
    `Assembled on ${parts.today} for ${plain(author.name)} (${plain(author.email)}). ` +
      "Each quoted block says who wrote it. Everything else was written by code from the sources.",
    ...(amendment
      ? [
          `This pack amends filing ${amendment.filingId}. The reason given:`,
          quoted(amendment.reason, amendment.authorship),
        ]
      : []),
    ...unwritten([...structure.opening, ...structure.closing]),
    ...sections(structure.opening),
    `## ${DOCUMENTS}`,
    documentsTable(checked),
    ...facts,
    ...sections(structure.documents.map(({ title }) => title)),
    `## ${FINDINGS}`,
    ...findingsSection(parts),
    ...written(FINDINGS),
    ...sections(structure.closing),
    ...citationsSection(parts.citations ?? []),
    `## ${SOURCES}`,
    sourcesTable(checked),
    ...written(SOURCES),
  ];
  return `${blocks.join("\n\n")}\n`;
}
