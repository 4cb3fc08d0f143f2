import { z } from "zod";
import { label, MAX_LABEL_CHARS, MAX_NOTE_CHARS, MAX_NOTE_READERS, prose } from "#core";
import { emailAddress } from "./members.ts";
import { ById, operations, Paging, page } from "./operation.ts";

export const NoteFields = z.strictObject({
  title: label.optional(),
  text: prose(MAX_NOTE_CHARS)
    .overwrite((text) => text.replace(/\r\n?/g, "\n"))
    .optional()
    .describe("Markdown."),
  sharedWith: z
    .union(
      [z.literal("everyone"), z.array(emailAddress).max(MAX_NOTE_READERS)],
      'give "everyone" or a list of email addresses',
    )
    .optional()
    .describe('"everyone", or the email addresses of members. An empty list makes the note private.'),
});
export type NoteFields = z.infer<typeof NoteFields>;

export const NoteSummaryView = z.object({
  id: z.string(),
  title: z.string(),
  version: z.number(),
  author: z.object({ id: z.string(), name: z.string() }),
  sharing: z.enum(["private", "members", "everyone"]),
  updatedAt: z.date(),
});
export type NoteSummaryView = z.infer<typeof NoteSummaryView>;

export const NoteView = NoteSummaryView.extend({
  text: z.string(),
  sharedWith: z
    .union([z.literal("everyone"), z.array(z.string())])
    .nullable()
    .describe("Null for anyone but the author."),
});
export type NoteView = z.infer<typeof NoteView>;

export const SavedNote = z.object({ id: z.string(), uri: z.string(), version: z.int() });

const version = z.int().min(1).describe("The version that you read. A note that has moved on answers `conflict`.");
const CHANGE = { kit: "notes", refusals: ["conflict"] } as const;

export const NOTE_OPERATIONS = operations({
  "GET /notes": {
    summary: "List the notes that you may read, last changed first; or search them, best first",
    query: Paging.extend({ q: prose(MAX_LABEL_CHARS).default("") }),
    output: page(NoteSummaryView.extend({ snippet: z.string().optional() })),
    kit: "notes",
  },
  "GET /notes/:id": { summary: "Read a note", params: ById, output: NoteView, kit: "notes" },
  "POST /notes": {
    ...CHANGE,
    summary: "Add a note, private unless shared",
    body: NoteFields.required({ title: true }),
    output: SavedNote,
    status: 201,
    command: "save_note",
  },
  "PUT /notes/:id": {
    ...CHANGE,
    summary: "Change your own note. A field that is left out stays as it is",
    params: ById,
    body: NoteFields.extend({ version }),
    output: SavedNote,
    command: "save_note",
  },
  "DELETE /notes/:id": {
    ...CHANGE,
    summary: "Delete your own note",
    params: ById,
    query: z.object({ version: z.coerce.number<number | string>().pipe(version).optional() }),
    output: null,
    command: "delete_note",
  },
});
