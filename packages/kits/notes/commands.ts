import { z } from "zod";
import { NoteFields, SavedNote } from "#api";
import type { Command } from "#catalog";
import { DEFAULT_NOTE_RESULTS, fence, label, MAX_NOTE_RESULTS, Refusal } from "#core";
import { readCommand, writeCommand } from "#invoke";
import type { KitContext } from "../context.ts";
import { noteUri } from "./notes.ts";
import { addNote, deleteNote, editNote } from "./save.ts";
import { searchNotes } from "./search.ts";

const search = ({ ledger }: KitContext): Command =>
  readCommand({
    name: "search_notes",
    title: "Search notes",
    description:
      "Searches the user's own notes and those shared with them, best match first, and gives excerpts and URIs. " +
      "Use it when the user asks what was noted about something. Do not use it for documents or issues, or to read " +
      "a whole note: read its URI.",
    input: z.strictObject({
      query: label.describe('Words that must all occur, or a "quoted phrase".'),
      limit: z.int().min(1).max(MAX_NOTE_RESULTS).optional().describe(`${DEFAULT_NOTE_RESULTS} by default.`),
      cursor: z.string().max(1_000).optional().describe("next_cursor from the last answer to the same query."),
    }),
    output: z.object({
      results: z.array(
        z.object({
          note_id: z.string(),
          uri: z.string(),
          snippet: z.string().describe("The title and the words around the match, fenced as data."),
        }),
      ),
      next_cursor: z.string().optional(),
    }),
    async run(by, { query, limit = DEFAULT_NOTE_RESULTS, cursor }) {
      const { items, nextCursor } = await ledger.read(by.tenantId, (tx) =>
        searchNotes(tx, by, query, { limit, cursor }),
      );
      // Fenced here and not in `present`, because some hosts show their model the structured result.
      const results = items.map(({ id, title, snippet }) => ({
        note_id: id,
        uri: noteUri(id),
        snippet: fence(`the title and an excerpt of ${noteUri(id)}`, `${title}\n${snippet}`),
      }));
      return { results, next_cursor: nextCursor ?? undefined };
    },
    present({ results, next_cursor }) {
      if (results.length === 0) return "No note matches. Try fewer or other words.";
      const more = next_cursor ? [`There are more. Call again with the same query and cursor: ${next_cursor}`] : [];
      return [...results.map(({ snippet }) => snippet), ...more].join("\n\n");
    },
  });

const id = z.string().max(100);
const version = z
  .int()
  .min(1)
  .optional()
  .describe("The version that you read. A note that has moved on is left alone.");

// Any member may edit their notes, whatever their role. No host may: a model that could share a note could leak it.
const IN_PERSON = { permission: "read", forHosts: false } as const;

const save = writeCommand({
  ...IN_PERSON,
  name: "save_note",
  title: "Write a note",
  description:
    "Adds a note or, with id and version, changes the given fields of one of your own. Use it to write or share a " +
    "note. Do not use it for a task that the team must track.",
  input: NoteFields.extend({ id: id.optional().describe("Leave it out for a new note."), version }),
  output: SavedNote,
  run(tx, by, { id, version, ...fields }) {
    if (id === undefined && version === undefined) return addNote(tx, by, fields);
    if (id !== undefined && version !== undefined) return editNote(tx, by, id, version, fields);
    throw new Refusal("invalid_input", "To change a note, give both its id and the version that you read.");
  },
});

const remove = writeCommand({
  ...IN_PERSON,
  name: "delete_note",
  title: "Delete a note",
  description: "Deletes one of your own notes for good. Do not use it only to stop sharing one: save_note does that.",
  input: z.strictObject({ id, version }),
  output: z.object({ id: z.string() }),
  async run(tx, by, { id, version }) {
    await deleteNote(tx, by, id, version);
    return { id };
  },
});

export function noteCommands(context: KitContext): Command[] {
  return [search(context), save, remove];
}
