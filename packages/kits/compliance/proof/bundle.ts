import { createHash } from "node:crypto";
import { decodeJwt } from "jose";
import { type Approval, findApproval } from "#approvals";
import { canonicalJson, MAX_BUNDLE_BYTES, Refusal } from "#core";
import type { Tx } from "#db";
import { type DocumentVersion, extensionOf, readFile, readTextSlices, requirePinnedVersion } from "#documents";
import {
  BUNDLE_PATHS,
  CITATIONS_PATH,
  decisionPath,
  documentStem,
  MANIFEST,
  type Manifest,
  type Quotation,
  RECEIPT,
  type Receipt,
  type SignedCheckpoint,
  scanEntries,
  signCheckpoint,
  textPath,
} from "#ledger";
import type { KitContext } from "../../context.ts";
import { citationsOf } from "../citations/cited.ts";
import { requireDraft } from "../drafts.ts";
import { requireFiling } from "../filings.ts";
import { printPack } from "./pdf/print.ts";
import { quotationsOf } from "./quotations.ts";
import { readme } from "./readme.ts";
import { type DecisionRecord, decisionRecords } from "./receipt.ts";
import { type ZipEntry, zip } from "./zip.ts";

type Context = Pick<KitContext, "origin" | "ledger" | "signer">;

/** The small parts of a bundle, from one snapshot. The large ones are immutable, and are read as they are sent. */
export interface BundleParts {
  signedReceipt: string;
  receipt: Receipt;
  pack: string;
  documents: DocumentVersion[];
  quotations: Quotation[];
  approval: Approval;
  decisions: DecisionRecord[];
  head: SignedCheckpoint;
}

const CHUNK_BYTES = 2 ** 20;

export async function readBundleParts(tx: Tx, { signer }: Context, filingId: string): Promise<BundleParts> {
  const { receipt, draftId, approvalId } = await requireFiling(tx, filingId);
  const approval = await findApproval(tx, approvalId);
  if (!receipt || !approval) {
    throw new Refusal("conflict", "This filing has no receipt, so it has no bundle. File an amendment to get one.");
  }
  const payload = RECEIPT.payload.parse(decodeJwt(receipt));
  const documents: DocumentVersion[] = [];
  for (const { slug, version } of payload.documents) documents.push(await requirePinnedVersion(tx, slug, version));
  return {
    signedReceipt: receipt,
    receipt: payload,
    documents,
    pack: (await requireDraft(tx, draftId)).content,
    quotations: quotationsOf(await citationsOf(tx, draftId)),
    approval,
    decisions: await decisionRecords(tx, approvalId),
    head: await signCheckpoint(tx, signer),
  };
}

async function* inChunks(content: string | Uint8Array): AsyncGenerator<Uint8Array> {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
}

const entry = (path: string, content: string | Uint8Array): ZipEntry => ({ path, chunks: inChunks(content) });

const json = (path: string, value: object): ZipEntry => entry(path, `${JSON.stringify(value, null, 2)}\n`);

async function* fileSlices(
  { ledger }: Context,
  tenantId: string,
  version: DocumentVersion,
): AsyncGenerator<Uint8Array> {
  yield* await ledger.read(tenantId, (tx) => readFile(tx, version));
}

async function* textSlices({ ledger }: Context, tenantId: string, cited: Quotation): AsyncGenerator<Uint8Array> {
  yield* await ledger.read(tenantId, (tx) => readTextSlices(tx, cited));
}

async function* ledgerLines({ ledger }: Context, tenantId: string, lastSeq: number): AsyncGenerator<Uint8Array> {
  for await (const entries of scanEntries(ledger, tenantId, { order: "asc" }, lastSeq)) {
    yield Buffer.from(entries.map((line) => `${canonicalJson(line)}\n`).join(""));
  }
}

async function* contents(context: Context, parts: BundleParts, pdf: Uint8Array): AsyncGenerator<ZipEntry> {
  const { receipt, approval, decisions, head } = parts;
  yield entry(BUNDLE_PATHS.readme, readme(receipt, decisions, context.origin));
  yield entry(BUNDLE_PATHS.pack, parts.pack);
  yield entry(BUNDLE_PATHS.pdf, pdf);
  for (const [index, version] of parts.documents.entries()) {
    const path = documentStem(index, version.slug) + extensionOf(version.mediaType);
    yield { path, chunks: fileSlices(context, receipt.tenant, version) };
    const cited = parts.quotations.find(({ slug }) => slug === version.slug);
    if (cited) yield { path: textPath(index, version.slug), chunks: textSlices(context, receipt.tenant, cited) };
  }
  if (parts.quotations.length > 0) yield json(CITATIONS_PATH, parts.quotations);
  yield json(BUNDLE_PATHS.request, approval.request);
  yield json(BUNDLE_PATHS.definition, approval.definition);
  for (const [index, { facts }] of decisions.entries()) yield json(decisionPath(index), facts);
  yield entry(BUNDLE_PATHS.receipt, parts.signedReceipt);
  yield { path: BUNDLE_PATHS.ledger, chunks: ledgerLines(context, receipt.tenant, head.seq) };
  yield entry(BUNDLE_PATHS.checkpoint, head.checkpoint);
}

/** Passes the entries on, and ends with the manifest of the bytes that went by. */
async function* withManifest(
  { ledger, signer }: Context,
  { tenant, filing }: Receipt,
  entries: AsyncIterable<ZipEntry>,
): AsyncGenerator<ZipEntry> {
  const manifest: Manifest = { tenant, filing, files: [] };
  let total = 0;
  async function* listed({ path, chunks }: ZipEntry): AsyncGenerator<Uint8Array> {
    const hash = createHash("sha256");
    const start = total;
    for await (const chunk of chunks) {
      total += chunk.length;
      if (total > MAX_BUNDLE_BYTES) throw new Error(`The bundle of filing ${filing} is over MAX_BUNDLE_BYTES`);
      hash.update(chunk);
      yield chunk;
    }
    manifest.files.push({ path, size: total - start, sha256: hash.digest("hex") });
  }
  for await (const file of entries) yield { path: file.path, chunks: listed(file) };
  yield entry(BUNDLE_PATHS.manifest, await ledger.read(tenant, (tx) => signer.sign(tx, MANIFEST.type, manifest)));
}

/** Streams the zip. The PDF is made before the first byte is sent, so that its failure can still be an HTTP error. */
export async function writeBundle(context: Context, parts: BundleParts): Promise<AsyncIterable<Uint8Array>> {
  const { receipt, pack, decisions } = parts;
  const pdf = await printPack({ receipt, pack, approvers: decisions.map(({ facts }) => facts) });
  return zip(withManifest(context, receipt, contents(context, parts, pdf)), new Date(receipt.filedAt));
}
