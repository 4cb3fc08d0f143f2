import { z } from "zod";
import { declaredBy } from "#api";
import { CATALOG_URI, type Command } from "#catalog";
import { MAX_LIBRARY_DOCUMENTS, Refusal } from "#core";
import { sql } from "#db";
import { withdrawVersions } from "#documents";
import { writeCommand } from "#invoke";
import { KITS, libraryUri, listLibrary, readStructure } from "#kits";
import { append } from "#ledger";

const output = z.object({ slug: z.string(), uri: z.string() });
const subjectOf = (slug: string): string => `${CATALOG_URI}library/${slug}`;

export const libraryCommands = (): Command[] => [
  writeCommand({
    ...declaredBy("PUT /library/:slug"),
    title: "Add a document to the library",
    description:
      "Adds one of the tenant's own documents, or changes its title. Its content is then uploaded like any document's.",
    permission: "administer",
    async run(tx, by, { slug, title }) {
      const others = [...(await readStructure(tx)).documents, ...KITS.flatMap(({ documents = [] }) => documents)];
      if (others.some((other) => other.slug === slug))
        throw new Refusal("conflict", `The pack or a kit has a document ${slug}. Choose another slug.`, {
          field: "slug",
          forPeople: "The pack or a kit has a document of this name. Choose another.",
        });
      const rest = (await listLibrary(tx)).filter((one) => one.kit === null && one.slug !== slug);
      if (rest.length >= MAX_LIBRARY_DOCUMENTS)
        throw new Refusal("conflict", `The library can hold ${MAX_LIBRARY_DOCUMENTS} documents.`);
      const changed = await tx.run(sql`
        insert into tenant.library as known (slug, title) values (${slug}, ${title})
        on conflict (tenant_id, slug) do update set title = excluded.title where known.title <> excluded.title`);
      if (changed > 0) await append(tx, by, { type: "library.changed", subject: subjectOf(slug) });
      return { slug, uri: libraryUri(slug) };
    },
  }),
  writeCommand({
    ...declaredBy("DELETE /library/:slug"),
    title: "Remove a document from the library",
    description: "Deletes a document. None of its versions can be read again, even if another document takes its slug.",
    permission: "administer",
    output,
    async run(tx, by, { slug }) {
      const uri = libraryUri(slug);
      const using = await tx.maybeOne<{ name: string }>(
        sql`select name from tenant.workflows where workflow::text ~ (${uri} || '(?![a-z0-9-])')`,
      );
      if (using)
        throw new Refusal("conflict", `The workflow ${using.name} links this document. Change the workflow first.`);
      if ((await tx.run(sql`delete from tenant.library where slug = ${slug}`)) === 0)
        throw new Refusal("not_found", "The library has no such document of your own.");
      await withdrawVersions(tx, slug);
      await append(tx, by, { type: "library.removed", subject: subjectOf(slug) });
      return { slug, uri };
    },
  }),
];
