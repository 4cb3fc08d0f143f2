import { FINDINGS, SOURCES, type Structure } from "#api";

export const STRUCTURE_URI = "compliance://structure";

const QUARTER = 92;
const YEAR = 366;

export const DEFAULT_STRUCTURE: Structure = {
  opening: ["Summary", "Actions from the last review", "Changes in context"],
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
  closing: ["Decisions and improvements"],
};

export function sectionTitles({ opening, documents, closing }: Structure): string[] {
  return [...opening, ...documents.map(({ title }) => title), FINDINGS, ...closing, SOURCES];
}

export function describeStructure(structure: Structure): string {
  return [
    "# The structure of a compliance pack",
    "Write the narrative in Markdown, with one `##` heading for each section that you have text for. " +
      'A section with no text says "Not provided". Findings and Sources are written by code.',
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
