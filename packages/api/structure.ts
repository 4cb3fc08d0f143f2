import { z } from "zod";
import {
  label,
  MAX_CLOSED_STATUSES,
  MAX_INTERVAL_DAYS,
  MAX_PACK_DOCUMENTS,
  MAX_PACK_SECTIONS,
  MAX_SLUG_CHARS,
} from "#core";
import { HELD_BACK, operations } from "./operation.ts";

/** How a document's tables are checked. A column that is not named here is recognised by its usual names. */
export const CheckSettings = z.strictObject({
  idColumn: label.optional(),
  ownerColumn: label.optional(),
  statusColumn: label.optional(),
  dueColumn: label.optional(),
  openedColumn: label.optional(),
  closeWithinDays: z
    .int()
    .min(1)
    .max(MAX_INTERVAL_DAYS)
    .optional()
    .describe("An item may stay open for this many days from the date in its opened column."),
  closedStatuses: z.array(label).min(1).max(MAX_CLOSED_STATUSES).optional().describe("Every other status is open."),
  dateOrder: z.enum(["day-first", "month-first"]).optional().describe("How to read a date such as 01/02/2026."),
});
export type CheckSettings = z.infer<typeof CheckSettings>;

export const slug = z
  .string()
  .max(MAX_SLUG_CHARS)
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "use lower-case letters, digits and hyphens, as in risk-register");

const PackDocument = z.strictObject({
  slug,
  title: label,
  reviewDays: z.int().min(1).max(MAX_INTERVAL_DAYS).describe("Days from a version's as-of date until its review."),
  owner: z
    .string()
    .trim()
    .toLowerCase()
    .max(254)
    .regex(/^[^\s\p{C}]+$/u, "write a member's email address")
    .optional()
    .describe("A member's email address. They are reminded of its review, and only they and admins may replace it."),
  checks: CheckSettings.optional(),
});
export type PackDocument = z.infer<typeof PackDocument>;

/** The shape of a pack. The default follows a management review under ISO 27001, clause 9.3. */
export const Structure = z.strictObject({
  opening: z
    .array(label)
    .min(1, "needs a section, which takes the narrative that names no other")
    .max(MAX_PACK_SECTIONS)
    .describe("Narrative sections before the documents'."),
  documents: z.array(PackDocument).min(1, "needs a document").max(MAX_PACK_DOCUMENTS),
  closing: z.array(label).max(MAX_PACK_SECTIONS).describe("Narrative sections after the findings."),
});
export type Structure = z.infer<typeof Structure>;

export const FINDINGS = "Findings";

export const SOURCES = "Sources";

/** "3. Risk Register:", "risk-register" and "**Risk register**" are one heading. */
export function headingKey(heading: string): string {
  return heading
    .normalize()
    .toLowerCase()
    .replaceAll("&", "and")
    .replace(/^[\s*_]*\d+[.)]/, "")
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "");
}

/** A structure in which each slug names one document, and each heading of a narrative one section. */
export const NewStructure = Structure.superRefine(({ opening, documents, closing }, context) => {
  const refuse = (path: (string | number)[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  const reserved = [FINDINGS, SOURCES].map(headingKey);
  const taken = new Set<string>();
  const claim = (title: string, ...path: (string | number)[]): void => {
    const key = headingKey(title);
    if (!key) refuse(path, "needs a letter or a digit");
    else if (reserved.includes(key)) refuse(path, `"${title}" is reserved for the section that code writes`);
    else if (taken.has(key)) refuse(path, `"${title}" is already the title of another section`);
    taken.add(key);
  };
  for (const [index, title] of opening.entries()) claim(title, "opening", index);
  for (const [index, { slug, title }] of documents.entries()) {
    claim(title, "documents", index, "title");
    if (documents.findIndex((other) => other.slug === slug) < index) {
      refuse(["documents", index, "slug"], `${slug} is already the slug of another document`);
    }
  }
  for (const [index, title] of closing.entries()) claim(title, "closing", index);
});

export const STRUCTURE_OPERATIONS = operations({
  "GET /structure": { summary: "Read the pack's sections, documents and checks", output: Structure },
  "PUT /structure": {
    summary: "Replace the pack's structure. Open requests to file become void",
    body: NewStructure,
    output: Structure,
    command: "set_pack_structure",
    refusals: [...HELD_BACK, "conflict"],
  },
});
