import { recordTitle } from "#api";
import type { ResourceFamily, ResourceLink } from "#catalog";
import { type PageRequest, type Principal, pageThrough } from "#core";
import type { Tx } from "#db";
import { documentUri } from "#documents";
import type { KitContext } from "../context.ts";
import { readVersion, searchVersions } from "../library/versions.ts";
import { draftUri, findDraft, listDrafts, requireDraft } from "./drafts.ts";
import { filingUri, findFiling, listFilings } from "./filings.ts";
import { dateOf, type Library, type ListedDocument, listDocuments } from "./library.ts";
import { describeStructure, STRUCTURE_URI } from "./structure.ts";

const MARKDOWN = "text/markdown";

const STRUCTURE_LINK: ResourceLink = {
  uri: STRUCTURE_URI,
  name: "structure",
  title: "Structure of a compliance pack",
  mimeType: MARKDOWN,
};

export function documentLink({ uri, slug, title, current }: ListedDocument): ResourceLink {
  if (!current) return { uri, name: slug, title, description: "Not uploaded yet." };
  const description = `Version ${current.version}, as of ${dateOf(current)}.`;
  return { uri, name: slug, title, description, mimeType: current.textType };
}

export function libraryOf({ ledger }: KitContext, by: Principal): Promise<Library> {
  return ledger.cached(by, "library", listDocuments);
}

/** The first page is cached, because every list of resources includes it and it is the same for all members. */
function pageFrom<T>(
  ledger: KitContext["ledger"],
  by: Principal,
  name: string,
  page: PageRequest,
  list: (tx: Tx, page: PageRequest) => Promise<T>,
): Promise<T> {
  const load = (tx: Tx): Promise<T> => list(tx, page);
  return page.cursor ? ledger.read(by.tenantId, load) : ledger.cached(by, `first ${page.limit} ${name}`, load);
}

function documents(context: KitContext): ResourceFamily {
  const find = async (by: Principal, slug: string): Promise<ListedDocument | undefined> =>
    (await libraryOf(context, by)).documents.find((document) => document.slug === slug);
  return {
    uriTemplate: documentUri("{slug}"),
    name: "compliance-document",
    title: "Compliance document",
    description: "The current version of one of the pack's documents. Add ?part=1 to read a long one in parts.",
    listChangedBy: ["document.uploaded", "document.dated", "structure.changed"],
    async list(by, page) {
      const uploaded = (await libraryOf(context, by)).documents.filter(({ current }) => current);
      return pageThrough(`${by.tenantId}/documents`, uploaded.map(documentLink), page);
    },
    async read(by, slug) {
      const current = (await find(by, slug))?.current;
      return current ? readVersion(context, by, current) : undefined;
    },
    search: async (by, query) =>
      searchVersions(context, by, query, (await libraryOf(context, by)).documents.map(documentLink)),
    // A document that has no version yet can be watched for its first.
    mayWatch: async (by, slug) => (await find(by, slug)) !== undefined,
  };
}

function structure(context: KitContext): ResourceFamily {
  return {
    uriTemplate: STRUCTURE_URI,
    name: STRUCTURE_LINK.name,
    title: STRUCTURE_LINK.title,
    description: "The sections and documents of a pack.",
    listChangedBy: [],
    list: async () => ({ items: [STRUCTURE_LINK], nextCursor: null }),
    read: async (by) => ({
      mimeType: MARKDOWN,
      text: describeStructure((await libraryOf(context, by)).structure),
      provenance: {},
    }),
    mayWatch: async () => true,
  };
}

function filings({ ledger }: KitContext): ResourceFamily {
  return {
    uriTemplate: filingUri("{id}"),
    name: "compliance-filing",
    title: "Filed compliance pack",
    description: "A pack on the permanent record.",
    listChangedBy: ["filing.filed"],
    async list(by, page) {
      const { items, nextCursor } = await pageFrom(ledger, by, "filings", page, (tx, at) =>
        listFilings(tx, { ...at, kind: "any" }),
      );
      const links = items.map(({ id, kind, title, period, revision }) => ({
        uri: filingUri(id),
        name: kind === "pack" ? `filing-${period}-${revision}` : `${kind}-${id}`,
        title:
          revision === 1
            ? recordTitle("Filing", { kind, title, period })
            : `Filing for ${period}, amendment ${revision - 1}`,
        mimeType: MARKDOWN,
      }));
      return { items: links, nextCursor };
    },
    read: (by, id) =>
      ledger.read(by.tenantId, async (tx) => {
        const filing = await findFiling(tx, id);
        if (!filing) return undefined;
        const { content } = await requireDraft(tx, filing.draftId);
        return { mimeType: MARKDOWN, text: content, provenance: { ...filing }, immutable: true };
      }),
    mayWatch: async (by, id) => (await ledger.read(by.tenantId, (tx) => findFiling(tx, id))) !== undefined,
  };
}

function drafts({ ledger }: KitContext): ResourceFamily {
  return {
    uriTemplate: draftUri("{id}"),
    name: "compliance-draft",
    title: "Draft compliance pack",
    description: "A pack as it was assembled. It never changes.",
    listChangedBy: ["draft.assembled"],
    async list(by, page) {
      const { items, nextCursor } = await pageFrom(ledger, by, "drafts", page, listDrafts);
      const links = items.map(({ id, kind, title, period, createdAt }) => ({
        uri: draftUri(id),
        name: `draft-${id}`,
        title: recordTitle("Draft", { kind, title, period }),
        description: `Assembled at ${createdAt.toISOString()}.`,
        mimeType: MARKDOWN,
      }));
      return { items: links, nextCursor };
    },
    async read(by, id) {
      const draft = await ledger.read(by.tenantId, (tx) => findDraft(tx, id));
      if (!draft) return undefined;
      const { content, period, digest, sources, authorId, createdAt } = draft;
      return {
        mimeType: MARKDOWN,
        text: content,
        provenance: { id, period, digest, sources, authorId, createdAt },
        immutable: true,
      };
    },
    mayWatch: async (by, id) => (await ledger.read(by.tenantId, (tx) => findDraft(tx, id))) !== undefined,
  };
}

export function complianceResources(context: KitContext): ResourceFamily[] {
  return [documents(context), structure(context), filings(context), drafts(context)];
}
