import {
  CONTENT_CACHE_BYTES,
  type InFlight,
  LARGE_BYTES,
  type Lifetime,
  PartedText,
  Refusal,
  TenantCache,
} from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import type { Ledger } from "#ledger";
import { type Diff, diffTexts } from "./diff.ts";
import { ALL_READINGS, SERVED_VERSIONS } from "./served.ts";
import { readSlices } from "./slices.ts";
import type { DocumentVersion } from "./versions.ts";

type Pointer = Pick<DocumentVersion, "slug" | "version" | "textSha256">;

/** For a large text that is not in memory, its size in bytes. */
type Known = PartedText | number;

const COPIES_IN_DIFF = 2;

const rowOf = ({ slug, version, textSha256 }: Pointer): Sql =>
  sql`slug = ${slug} and version = ${version} and text_sha256 = ${textSha256}`;

function sizeOf(known: Known): number {
  if (typeof known === "number") return 0;
  // A small text is a string, in which each character may take two bytes, and is kept as JSON too.
  return known.bytes < LARGE_BYTES ? 3 * known.bytes : known.bytes;
}

/** The text of versions, cached by tenant and hash. A hash names one text, so no entry is ever stale. */
export class DocumentTexts {
  readonly #cache = new TenantCache<Known>({
    maxBytes: CONTENT_CACHE_BYTES,
    maxTenantBytes: CONTENT_CACHE_BYTES / 3,
    sizeOf,
  });

  constructor(
    private readonly ledger: Ledger,
    private readonly inFlight: InFlight,
  ) {}

  /** A large text counts as in flight while it loads, and for all of `use` if that is given. */
  async read(tenantId: string, pointer: Pointer, use?: Lifetime): Promise<PartedText> {
    const known = await this.#find(tenantId, pointer);
    if (typeof known === "number") return this.#readLarge(tenantId, pointer, known, use);
    return use && known.bytes >= LARGE_BYTES ? this.#readLarge(tenantId, pointer, known.bytes, use) : known;
  }

  /** Compares two versions. Large ones count as in flight, with their lines, until `use` ends. */
  async diff(tenantId: string, from: Pointer, to: Pointer, use: AbortSignal): Promise<Diff> {
    const bytesOf = (pointer: Pointer): Promise<number> =>
      this.#find(tenantId, pointer).then((known) => (typeof known === "number" ? known : known.bytes));
    const bytes = (await bytesOf(from)) + (await bytesOf(to));
    if (bytes >= LARGE_BYTES) await this.inFlight.hold(tenantId, COPIES_IN_DIFF * bytes, use);
    return diffTexts(await this.#load(tenantId, from, use), await this.#load(tenantId, to, use));
  }

  #find(tenantId: string, pointer: Pointer): Promise<Known> {
    return this.#cache.fetch(tenantId, pointer.textSha256, () => this.#readIfSmall(tenantId, pointer));
  }

  async #readIfSmall(tenantId: string, pointer: Pointer): Promise<Known> {
    const { text, bytes } = await this.ledger.read(tenantId, (tx) =>
      tx.one<{ text: string | null; bytes: number }>(sql`
        select octet_length(text) as bytes, case when octet_length(text) < ${LARGE_BYTES} then text end as text
        from ${ALL_READINGS} where ${rowOf(pointer)} limit 1`),
    );
    return text === null ? bytes : PartedText.of(text);
  }

  async #readLarge(tenantId: string, pointer: Pointer, bytes: number, use?: Lifetime): Promise<PartedText> {
    const loading = new AbortController();
    const item = { name: `text ${pointer.textSha256}`, bytes };
    return this.inFlight
      .share(tenantId, item, (use ?? loading).signal, (signal) => this.#load(tenantId, pointer, signal))
      .finally(() => loading.abort());
  }

  /** The caller has made room for it. */
  async #load(tenantId: string, pointer: Pointer, signal: AbortSignal): Promise<PartedText> {
    const known = this.#cache.get(tenantId, pointer.textSha256);
    if (known instanceof PartedText) return known;
    const slices = await this.ledger.read(tenantId, (tx) => readSlices(tx, "text", rowOf(pointer)), signal);
    const text = await PartedText.decode(slices);
    this.#cache.set(tenantId, pointer.textSha256, text);
    return text;
  }
}

/** Where to find the text of one version, or of the current one: as it was last read, or in an earlier reading. */
export async function requireTextVersion(
  tx: Tx,
  slug: string,
  version?: number,
  reading?: number,
): Promise<Pointer & Pick<DocumentVersion, "textType">> {
  const found = await tx.maybeOne<Pointer & Pick<DocumentVersion, "textType">>(sql`
    select slug, version, text_sha256, text_type from ${SERVED_VERSIONS}
    where slug = ${slug} ${version === undefined ? NOTHING : sql`and version = ${version}`} order by version desc limit 1`);
  if (!found) throw new Refusal("not_found", "There is no such document, or no such version of it.");
  if (reading === undefined) return found;
  const earlier = await tx.maybeOne<typeof found>(sql`
    select slug, version, text_sha256, text_type from ${ALL_READINGS}
    where slug = ${slug} and version = ${found.version} and reading = ${reading}`);
  if (!earlier) throw new Refusal("not_found", "This version has no such reading.");
  return earlier;
}

/** One reading of a version, in slices of UTF-8. It is given even if the document was deleted. */
export const readTextSlices = (tx: Tx, pointer: Pointer): Promise<Buffer[]> => readSlices(tx, "text", rowOf(pointer));
