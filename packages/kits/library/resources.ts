import type { ResourceContent, ResourceFamily, ResourceLink, StoredContent } from "#catalog";
import { type Principal, pageThrough } from "#core";
import type { KitContext } from "../context.ts";
import type { KitDocument } from "../kit.ts";
import { type LibraryDocument, libraryUri, listLibrary } from "./documents.ts";
import { readVersion, searchVersions } from "./versions.ts";

const MARKDOWN = "text/markdown";

const shelfOf = ({ ledger }: KitContext, by: Principal): Promise<LibraryDocument[]> =>
  ledger.cached(by, "shelf", listLibrary);

const linkOf = ({ uri, slug, title, current }: LibraryDocument): ResourceLink => ({
  uri,
  name: slug,
  title,
  mimeType: current?.textType ?? MARKDOWN,
});

export function kitDocumentFamily(
  context: KitContext,
  { slug, uri, title, description, text }: KitDocument,
): ResourceFamily {
  const find = async (by: Principal): Promise<LibraryDocument[]> =>
    (await shelfOf(context, by)).filter((one) => one.uri === uri);
  return {
    ...{ uriTemplate: uri, name: slug, title, description, listChangedBy: [] },
    list: async (by) => ({ items: (await find(by)).map((one) => ({ ...linkOf(one), description })), nextCursor: null }),
    async read(by): Promise<ResourceContent | StoredContent> {
      const current = (await find(by))[0]?.current;
      return current
        ? readVersion(context, by, current)
        : { mimeType: MARKDOWN, text, provenance: { slug, version: 0 } };
    },
    mayWatch: async () => true,
  };
}

export function ownDocuments(context: KitContext): ResourceFamily {
  const own = async (by: Principal): Promise<LibraryDocument[]> =>
    (await shelfOf(context, by)).filter(({ kit }) => kit === null);
  const find = async (by: Principal, slug: string): Promise<LibraryDocument | undefined> =>
    (await own(by)).find((one) => one.slug === slug);
  return {
    uriTemplate: libraryUri("{slug}"),
    name: "library-document",
    title: "Library document",
    description: "One of the organisation's own documents. Add ?part=1 to read a long one in parts.",
    listChangedBy: ["document.uploaded"],
    list: async (by, page) =>
      pageThrough(`${by.tenantId}/library`, (await own(by)).filter(({ current }) => current).map(linkOf), page),
    async read(by, slug) {
      const current = (await find(by, slug))?.current;
      return current ? readVersion(context, by, current) : undefined;
    },
    search: async (by, query) => searchVersions(context, by, query, (await own(by)).map(linkOf)),
    mayWatch: async (by, slug) => (await find(by, slug)) !== undefined,
  };
}
