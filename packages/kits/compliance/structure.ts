import { FINDINGS, SOURCES, type Structure } from "#api";

export const STRUCTURE_URI = "compliance://structure";

const QUARTER = 92;
export const YEAR = 366;

/** The section that lists the documents. Code writes all of it. */
export const DOCUMENTS = "Documents";

/** The topics of a management review: ISO/IEC 27001:2022, clauses 9.3.2 and 9.3.3. */
export const DEFAULT_STRUCTURE: Structure = {
  opening: [
    "Summary",
    "Actions from the last review",
    "Changes in context",
    "Needs of interested parties",
    "Nonconformities and corrective actions",
    "Monitoring and measurement",
    "Audit results",
    "Security objectives",
    "Feedback from interested parties",
    "Risks and their treatment",
  ],
  documents: [
    { slug: "information-security-policy", title: "Information security policy", reviewDays: YEAR },
    { slug: "risk-register", title: "Risk register", reviewDays: QUARTER },
    { slug: "control-matrix", title: "Control matrix", reviewDays: YEAR },
    { slug: "access-review", title: "Access review", reviewDays: QUARTER },
    { slug: "vendor-register", title: "Vendor register", reviewDays: YEAR },
    { slug: "incident-log", title: "Incident log", reviewDays: QUARTER },
    { slug: "vulnerability-report", title: "Vulnerability report", reviewDays: QUARTER },
    { slug: "business-continuity-test", title: "Business continuity test", reviewDays: YEAR },
    { slug: "training-records", title: "Training records", reviewDays: YEAR },
  ],
  closing: ["Opportunities for improvement", "Decisions and improvements"],
};

/** The default of the tenants that release 0.1.0 made. */
export const FIRST_STRUCTURE: Structure = {
  opening: DEFAULT_STRUCTURE.opening.slice(0, 3),
  documents: DEFAULT_STRUCTURE.documents,
  closing: ["Decisions and improvements"],
};

export function sectionTitles({ opening, documents, closing }: Structure): string[] {
  return [...opening, ...documents.map(({ title }) => title), FINDINGS, ...closing, SOURCES];
}

export function describeStructure(structure: Structure): string {
  return [
    "# The structure of a compliance pack",
    "Write the narrative in Markdown, with one `##` heading for each section that you have text for. " +
      "Sections with no text are named in one line, and a document needs no section of its own. Findings and Sources are written by code.",
    "## Sections",
    sectionTitles(structure)
      .map((title, index) => `${index + 1}. ${title}`)
      .join("\n"),
    "## Documents",
    structure.documents
      .map(
        ({ slug, title, reviewDays }) =>
          `- ${title}: compliance://documents/${slug}, reviewed every ${reviewDays} days`,
      )
      .join("\n"),
  ].join("\n\n");
}
