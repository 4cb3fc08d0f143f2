import { KEPT_UNREAD } from "#documents";
import { periodVerdict, reviewVerdict } from "./date-findings.ts";
import type { Source } from "./drafts.ts";
import type { Filing } from "./filings.ts";
import type { ListedDocument } from "./library.ts";
import type { Inspection } from "./recheck.ts";
import { passedOverIn, tableVerdicts } from "./table-findings.ts";
import type { Finding, Verdict } from "./verdict.ts";

export interface Checked {
  document: ListedDocument;
  verdicts: Record<string, Verdict>;
  passedOver: string[];
}

/** The filing that changes are measured against, with the versions that it pinned. */
export type Baseline = Pick<Filing, "id" | "period"> & { sources: Source[] };

function presence({ title, slug, current }: ListedDocument): Verdict {
  if (current && !current.empty) return "passed";
  const message = `${title} (${slug}) ${current ? "is empty" : "is missing"}. Upload it, then assemble again.`;
  return [{ code: current ? "document_empty" : "document_missing", severity: "blocking", message }];
}

function change({ title, slug, current }: ListedDocument, baseline: Baseline | undefined): Verdict {
  if (!current || !baseline) return "not checked";
  const filed = baseline.sources.find((source) => source.slug === slug);
  if (filed?.sha256 === current.sha256) return "passed";
  const how = filed ? `from version ${filed.version} to ${current.version}` : "it was not in that pack";
  const message = `${title} changed since the ${baseline.period} filing: ${how}.`;
  return [{ code: "document_changed", severity: "note", message }];
}

function legibility({ title, slug, current }: ListedDocument, inspection: Inspection | undefined): Verdict {
  if (!current || !inspection) return "not checked";
  const warning = (code: string, text: string): Omit<Finding, "document"> => ({
    code,
    severity: code === KEPT_UNREAD ? "note" : "warning",
    message: `${title}: ${text}`,
  });
  const found = inspection.notices.map(({ code, message, excerpt }) =>
    warning(code, `${message}${excerpt ? ` It says: "${excerpt}"` : ""}`),
  );
  if (current.canReadAgain && inspection.textSha256 !== current.textSha256) {
    const text = "Hosts get an earlier reader's text, which may be wrong.";
    found.push(
      warning(
        "earlier_reading",
        `${text} Have it read again (countersign documents reread ${slug}), then assemble again.`,
      ),
    );
  }
  return found.length > 0 ? found : "passed";
}

export function checkDocument(
  document: ListedDocument,
  inspection: Inspection | undefined,
  today: string,
  baseline: Baseline | undefined,
  period: string,
): Checked {
  const report = inspection?.report;
  const verdicts = {
    Present: presence(document),
    "Review in date": reviewVerdict(document, today, period),
    "Covers the period": periodVerdict(document, period),
    "Same as last filed": change(document, baseline),
    "Read as seen": legibility(document, inspection),
    ...tableVerdicts(document.title, report, today),
  };
  return { document, verdicts, passedOver: passedOverIn(document.title, report) };
}

export function findingsOf(checked: Checked[]): Finding[] {
  return checked.flatMap(({ document, verdicts }) =>
    Object.values(verdicts).flatMap((verdict) =>
      typeof verdict === "string" ? [] : verdict.map((finding) => ({ ...finding, document: document.slug })),
    ),
  );
}
