import { isUtf8 } from "node:buffer";
import { basename, extname, resolve } from "node:path";
import { MIMEType } from "node:util";
import { z } from "zod";
import type { Item } from "#api";
import { label, MAX_DOCUMENT_BYTES, sha256 } from "#core";
import type { Api } from "../../api.ts";
import { Failure } from "../../failure.ts";
import { readNamedFile } from "../../files.ts";
import type { Exporting, Path, Planning, Section, Step } from "../section.ts";

type Shelved = Item<"GET /library">;

const Written = z
  .strictObject({
    title: label.optional(),
    file: z.string().min(1).optional(),
    text: z.string().optional(),
    type: z
      .string()
      .regex(/^[\w.+-]+\/[\w.+-]+(; ?charset=[\w-]+)?$/, "write a media type, such as text/csv; charset=windows-1252")
      .optional(),
  })
  .refine(({ file, text }) => file === undefined || text === undefined, "give file or text, not both");
type Written = z.infer<typeof Written>;

const MARKDOWN = "text/markdown";

async function storedBytes(api: Api, slug: string, { version }: { version: number }): Promise<Buffer> {
  const answer = await api.send("GET /documents/:slug/content", {
    params: { slug },
    query: { version: String(version) },
  });
  return Buffer.from(await answer.arrayBuffer());
}

/** What a plan shows of a file: its text, or else its hash. */
const shown = (bytes: Buffer): string =>
  isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : `SHA-256 ${sha256(bytes)}`;

async function exportedContent({ slug, current }: Shelved, { api, inline, beside }: Exporting): Promise<Written> {
  if (!current) return {};
  const bytes = await storedBytes(api, slug, current);
  const { essence, params } = new MIMEType(current.mediaType);
  const unicode = (params.get("charset") ?? "utf-8") === "utf-8";
  if (inline && unicode && essence.startsWith("text/") && isUtf8(bytes))
    return { text: bytes.toString(), type: essence === MARKDOWN ? undefined : essence };
  const extension = extname(current.filename ?? "") || (essence === MARKDOWN ? ".md" : "");
  return { file: beside(slug + extension, bytes), type: unicode && extension ? undefined : current.mediaType };
}

async function bytesOf(
  { file, text }: Written,
  path: Path,
  { folder, fault }: Planning,
): Promise<Buffer<ArrayBuffer> | undefined> {
  if (file === undefined) return text === undefined ? undefined : Buffer.from(text);
  return readNamedFile(resolve(folder, file), MAX_DOCUMENT_BYTES).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    fault([...path, "file"], error.message);
    return undefined;
  });
}

async function planOne(slug: string, written: Written, held: Shelved | undefined, context: Planning): Promise<Step[]> {
  const { api, earlier, fault } = context;
  const { title, file, type = file === undefined ? MARKDOWN : "application/octet-stream" } = written;
  const path = ["documents", slug];
  // Which texts a kit brings is known only once it is on.
  const mayBring = earlier.filter(({ path: [section], last }) => section === "kits" && !last);
  if (!held && !title && mayBring.length === 0)
    fault(path, "no kit that is on has this text. Give a title to add a document of your own");
  if (held?.kit && title && title !== held.title) fault([...path, "title"], "a kit's text keeps its title");

  const steps: Step[] = [];
  if (title && title !== held?.title) {
    const apply = (): Promise<unknown> => api.call("PUT /library/:slug", { params: { slug }, body: { title } });
    steps.push({ action: held ? "change" : "add", path, detail: title, before: held?.title, after: title, apply });
  }
  const content = await bytesOf(written, path, context);
  if (!content || sha256(content) === held?.current?.sha256) return steps;
  const sending = {
    params: { slug },
    query: { filename: file && basename(file) },
    headers: { "content-type": type },
    body: content,
  };
  const upload: Step = {
    action: held?.current ? "change" : "add",
    path: [...path, file === undefined ? "text" : "file"],
    detail: `${content.length} bytes`,
    before: held?.current ? shown(await storedBytes(api, slug, held.current)) : (held?.defaultText ?? undefined),
    after: shown(content),
    needs: held || title ? steps : mayBring,
    apply: async () => `version ${(await api.call("PUT /documents/:slug", sending)).version}`,
  };
  return [...steps, upload];
}

/** The library: a tenant's own documents, and the kits' texts that it has replaced. Not the pack's documents. */
export const documents: Section<Record<string, Written>> = {
  key: "documents",
  schema: z.record(label, Written),

  async read(context) {
    const written: Record<string, Written> = {};
    for (const document of await context.api.list("GET /library")) {
      const { slug, title, kit, current } = document;
      if (!kit || current) written[slug] = { ...(!kit && { title }), ...(await exportedContent(document, context)) };
    }
    return written;
  },

  async plan(wanted, context) {
    const { api, prune } = context;
    const held = await api.list("GET /library");
    const steps: Step[] = [];
    for (const [slug, written] of Object.entries(wanted)) {
      const current = held.find((document) => document.slug === slug);
      steps.push(...(await planOne(slug, written, current, context)));
    }
    for (const { slug, title } of prune ? held.filter(({ slug, kit }) => !kit && !Object.hasOwn(wanted, slug)) : []) {
      const apply = (): Promise<unknown> => api.send("DELETE /library/:slug", { params: { slug } });
      steps.push({ action: "remove", path: ["documents", slug], before: title, last: true, apply });
    }
    return steps;
  },
};
