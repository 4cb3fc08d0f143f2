import { z } from "zod";
import { label, MAX_COMMENT_CHARS, MAX_DOCUMENT_BYTES, MAX_INTERVAL_DAYS, prose } from "#core";
import { Bytes, KnownPerson, operations, ordinal, Paging, page } from "./operation.ts";
import { CheckSettings, slug } from "./structure.ts";

export const Notice = z.object({
  code: z.string(),
  message: z.string(),
  excerpt: z.string().optional().describe("The document's own words. Show them as text."),
});
export type Notice = z.infer<typeof Notice>;

export const VersionView = z.object({
  version: z.number(),
  sha256: z.string(),
  mediaType: z.string(),
  filename: z.string().nullable(),
  size: z.number(),
  empty: z.boolean(),
  notices: z.array(Notice).describe("What a reviewer should know about the file, such as text that it hides."),
  /** The date on which the content was true. Its review interval runs from here. */
  asOf: z.string(),
  asOfAssumed: z.boolean().describe("Nobody gave a date, so asOf is the day of the upload."),
  reviewed: z.boolean().describe("asOf is the day of a review that found no change."),
  unchangedSince: z.string().describe("Its date before any such review."),
  uploadedBy: z.string().nullable(),
  uploadedAt: z.date(),
  reader: z.number().describe("The version of the reader that made its text."),
  reading: z.number().describe("How many times it has been read. Hosts get the last text."),
  canReadAgain: z.boolean().describe("There is a later reader."),
});
export type VersionView = z.infer<typeof VersionView>;

export const ReadingView = VersionView.pick({ reading: true, reader: true, notices: true }).extend({
  textSha256: z.string(),
  readAt: z.date(),
});
export type ReadingView = z.infer<typeof ReadingView>;

const day = z.iso
  .date({ error: "write a real date as YYYY-MM-DD, such as 2026-09-30" })
  .refine((date) => date >= "1900", "is too long ago");

const ReviewKind = z.enum(["review", "correction"]);

export const NewReview = z.strictObject({
  asOf: day.describe("The day of the review, or the corrected date."),
  note: prose(MAX_COMMENT_CHARS).refine(
    (note) => note.trim() !== "",
    "say what was reviewed, or why the date was wrong",
  ),
  kind: ReviewKind.optional().describe(
    "By default a date before the version's own is a correction, and any other a review.",
  ),
  version: z.int32().min(1).optional().describe("The current one by default."),
});
export type NewReview = z.infer<typeof NewReview>;

export const ReviewView = z.object({
  kind: ReviewKind,
  asOf: z.string(),
  note: z.string(),
  memberName: z.string(),
  recordedAt: z.date(),
});
export type ReviewView = z.infer<typeof ReviewView>;

const Listed = z.object({ slug: z.string(), title: z.string(), uri: z.string(), current: VersionView.nullable() });

export const PackDocumentView = Listed.extend({
  reviewDays: z.number(),
  owner: z.string().optional(),
  checks: CheckSettings.optional(),
  reviewDue: z.string().nullable(),
});
export type PackDocumentView = z.infer<typeof PackDocumentView>;

export const LibraryDocumentView = Listed.extend({
  kit: z.string().nullable(),
  defaultText: z.string().nullable().describe("What a kit serves until a version is uploaded."),
});
export type LibraryDocumentView = z.infer<typeof LibraryDocumentView>;

const BySlug = z.object({ slug: prose(100) });

export const DOCUMENT_OPERATIONS = operations({
  "GET /documents": { summary: "List the pack's documents", output: page(PackDocumentView) },
  "GET /documents/:slug": { summary: "Describe a document", params: BySlug, output: PackDocumentView },
  "PUT /documents/:slug": {
    summary: "Upload a version",
    description: "The body is the file's bytes, with its Content-Type. If-Match takes the current version's ETag.",
    params: BySlug,
    query: z.object({
      filename: label.optional(),
      title: label
        .optional()
        .describe("If no document has this slug, the upload adds one with this title to the pack."),
      reviewDays: z.coerce
        .number()
        .int()
        .min(1)
        .max(MAX_INTERVAL_DAYS)
        .optional()
        .describe("For a document that title adds. 366 by default."),
      asEvidence: z
        .enum(["true", "false"])
        .optional()
        .describe("Keep a file that cannot be read, such as a screenshot, with no text."),
      asOf: day.optional().describe("The date that the content speaks for. Without it, today is assumed."),
    }),
    body: Bytes,
    maxBodyBytes: MAX_DOCUMENT_BYTES,
    output: VersionView.extend({
      uri: z.string(),
      created: z
        .boolean()
        .describe("False when the bytes were the current version's. Then nothing changed, not even asOf."),
    }),
    command: "upload_document",
    needs: "write",
    refusals: ["unreadable_document"],
  },
  "GET /documents/:slug/versions": {
    summary: "List a document's versions, newest first",
    params: BySlug,
    query: Paging,
    output: page(VersionView.extend({ uploader: KnownPerson.nullable() })),
  },
  "GET /documents/:slug/content": {
    summary: "Download the original bytes",
    params: BySlug,
    query: z.object({ version: ordinal.optional() }),
    output: { file: "*/*" },
  },
  "GET /documents/:slug/text": {
    summary: "Read one part of the text that hosts get",
    params: BySlug,
    query: z.object({ version: ordinal.optional(), reading: ordinal.optional(), part: ordinal.default(1) }),
    output: z.object({
      version: z.number(),
      part: z.number(),
      parts: z.number(),
      mediaType: z.string(),
      header: z
        .string()
        .describe("The header of the table that this part begins in. Put it before `text` to show the part alone."),
      text: z.string().describe("Joined, the parts' texts are the whole text."),
    }),
  },
  "GET /documents/:slug/readings": {
    summary: "List the times that a version was read, newest first",
    params: BySlug,
    query: z.object({ version: ordinal.optional() }),
    output: page(ReadingView),
  },
  "POST /documents/:slug/readings": {
    summary: "Read a version again, with a later reader",
    description:
      "The new text is kept beside the old. If anything differs, open requests that rest on the old become void.",
    params: BySlug,
    query: z.object({ version: ordinal.optional() }),
    output: VersionView.extend({
      created: z.boolean().describe("False when today's reader had read it already. Then nothing changed."),
      changed: z.boolean().describe("Whether its text, notices or findings differ from the reading before."),
    }),
    command: "read_document_again",
    needs: "write",
    refusals: ["unreadable_document"],
  },
  "GET /documents/:slug/reviews": {
    summary: "List a version's reviews and corrections of its date, newest first",
    params: BySlug,
    query: z.object({ version: ordinal.optional() }),
    output: page(ReviewView),
  },
  "POST /documents/:slug/reviews": {
    summary: "Mark a version as reviewed with no change, or correct its date",
    description: "The review interval then runs from asOf. Open requests that rest on the old date become void.",
    params: BySlug,
    body: NewReview,
    output: VersionView.extend({
      created: z.boolean().describe("False when this repeats the last review. Then nothing changed."),
    }),
    command: "review_document",
    needs: "write",
  },
  "GET /documents/:slug/diff": {
    summary: "Compare the text of two versions",
    params: BySlug,
    query: z.object({ from: ordinal, to: ordinal }),
    output: z.object({
      from: z.number(),
      to: z.number(),
      complete: z.boolean().describe("False when there are more changes than are shown."),
      hunks: z.array(z.object({ oldStart: z.number(), newStart: z.number(), lines: z.array(z.string()) })),
    }),
  },
  "GET /library": { summary: "List the documents outside the pack", output: page(LibraryDocumentView) },
  "GET /library/:slug": { summary: "Describe a document of the library", params: BySlug, output: LibraryDocumentView },
  "PUT /library/:slug": {
    summary: "Add a document of your own, whose content PUT /documents/{slug} then takes",
    params: z.object({ slug }),
    body: z.object({ title: label }),
    output: Listed.pick({ slug: true, uri: true }),
    command: "set_library_document",
    refusals: ["conflict"],
  },
  "DELETE /library/:slug": {
    summary: "Remove a document of your own",
    params: z.object({ slug }),
    output: null,
    command: "remove_library_document",
    refusals: ["conflict"],
  },
});
