import type { ResourceFamily, ResourceLink } from "#catalog";
import type { Principal } from "#core";
import type { KitContext } from "../context.ts";
import { findNote, listNotes, type Note, type NoteSummary, noteUri } from "./notes.ts";

const MARKDOWN = "text/markdown";

/** A link cannot be fenced, so it holds nothing that a member wrote. */
export function noteLink({ id, version, updatedAt }: NoteSummary): ResourceLink {
  const description = `Version ${version}, of ${updatedAt.toISOString().slice(0, 10)}.`;
  return { uri: noteUri(id), name: `note-${id}`, title: "Note", description, mimeType: MARKDOWN };
}

export function noteResources({ ledger }: KitContext): ResourceFamily[] {
  const find = (by: Principal, id: string): Promise<Note | undefined> =>
    ledger.read(by.tenantId, (tx) => findNote(tx, by, id));
  return [
    {
      uriTemplate: noteUri("{note_id}"),
      name: "note",
      title: "Note",
      description: "One of your own notes, or one that is shared with you. search_notes finds them.",
      unlisted: true,
      listChangedBy: [],
      async list(by, page) {
        const { items, nextCursor } = await ledger.read(by.tenantId, (tx) => listNotes(tx, by, page));
        return { items: items.map(noteLink), nextCursor };
      },
      async read(by, id) {
        const note = await find(by, id);
        if (!note) return undefined;
        const { title, text, version, author, sharing, updatedAt } = note;
        const heading = text.split("\n", 1)[0]?.replace(/^#+/, "").trim() === title ? "" : `# ${title}\n\n`;
        return {
          mimeType: MARKDOWN,
          text: heading + text,
          provenance: { id, version, authorId: author.id, sharing, updatedAt },
        };
      },
      mayWatch: async (by, id) => (await find(by, id)) !== undefined,
    },
  ];
}
