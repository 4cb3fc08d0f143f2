import { decodeJwt } from "jose";
import { type Approval, type DecisionRecord, decisionRecords, findApproval, ownEntries } from "#approvals";
import { Refusal } from "#core";
import { sql, type Tx } from "#db";
import { type DocumentVersion, extensionOf, readFile, readTextSlices, requirePinnedVersion } from "#documents";
import {
  type BundleContext,
  bundleFile,
  jsonFile,
  ledgerFiles,
  type ProofKind,
  type ZipEntry,
  zipBundle,
} from "#ledger";
import {
  BUNDLE_PATHS,
  CITATIONS_PATH,
  decisionPath,
  documentStem,
  type Quotation,
  RECEIPT,
  type Receipt,
  textPath,
} from "#proof";
import { citationsOf } from "../citations/cited.ts";
import { requireDraft } from "../drafts.ts";
import { requireFiling } from "../filings.ts";
import { printPack } from "./pdf/print.ts";
import { quotationsOf } from "./quotations.ts";
import { readme } from "./readme.ts";

/** The small parts of a bundle, from one snapshot. The large ones are immutable, and are read as they are sent. */
export interface BundleParts {
  signedReceipt: string;
  receipt: Receipt;
  pack: string;
  documents: DocumentVersion[];
  quotations: Quotation[];
  approval: Approval;
  decisions: DecisionRecord[];
  /** The numbers of its own ledger entries. */
  entries: number[];
}

/** The entries of the uploads and the draft, found through their rows: a document may have thousands of others. */
async function entriesOfContent(tx: Tx, draftId: string, { documents }: Receipt): Promise<number[]> {
  const rows = await tx.all<{ ledgerSeq: number }>(sql`
    select ledger_seq from tenant.drafts where id = ${draftId}
    union all
    select (select ledger_seq from tenant.document_versions where slug = pinned.slug and version = pinned.version)
    from jsonb_to_recordset(${JSON.stringify(documents)}::jsonb) pinned (slug text, version int)`);
  return rows.map(({ ledgerSeq }) => ledgerSeq);
}

export async function readBundleParts(tx: Tx, filingId: string): Promise<BundleParts> {
  const { receipt, draftId, approvalId } = await requireFiling(tx, filingId);
  const approval = await findApproval(tx, approvalId);
  if (!receipt || !approval) {
    throw new Refusal("conflict", "This filing has no receipt, so it has no bundle. File an amendment to get one.");
  }
  const payload = RECEIPT.payload.parse(decodeJwt(receipt));
  const documents: DocumentVersion[] = [];
  for (const { slug, version } of payload.documents) documents.push(await requirePinnedVersion(tx, slug, version));
  const decisions = await decisionRecords(tx, approvalId);
  return {
    signedReceipt: receipt,
    receipt: payload,
    documents,
    pack: (await requireDraft(tx, draftId)).content,
    quotations: quotationsOf(await citationsOf(tx, draftId)),
    approval,
    decisions,
    entries: [
      ...(await entriesOfContent(tx, draftId, payload)),
      ...(await ownEntries(tx, approvalId, decisions)),
      payload.entry.seq,
    ],
  };
}

async function* fileSlices(
  { ledger }: BundleContext,
  tenantId: string,
  version: DocumentVersion,
): AsyncGenerator<Uint8Array> {
  yield* await ledger.read(tenantId, (tx) => readFile(tx, version));
}

async function* textSlices({ ledger }: BundleContext, tenantId: string, cited: Quotation): AsyncGenerator<Uint8Array> {
  yield* await ledger.read(tenantId, (tx) => readTextSlices(tx, cited));
}

function* contents(context: BundleContext, parts: BundleParts, pdf: Uint8Array): Generator<ZipEntry> {
  const { receipt, approval, decisions } = parts;
  yield bundleFile(BUNDLE_PATHS.pack, parts.pack);
  yield bundleFile(BUNDLE_PATHS.pdf, pdf);
  for (const [index, version] of parts.documents.entries()) {
    const path = documentStem(index, version.slug) + extensionOf(version.mediaType);
    yield { path, chunks: fileSlices(context, receipt.tenant, version) };
    const cited = parts.quotations.find(({ slug }) => slug === version.slug);
    if (cited) yield { path: textPath(index, version.slug), chunks: textSlices(context, receipt.tenant, cited) };
  }
  if (parts.quotations.length > 0) yield jsonFile(CITATIONS_PATH, parts.quotations);
  yield jsonFile(BUNDLE_PATHS.request, approval.request);
  yield jsonFile(BUNDLE_PATHS.definition, approval.definition);
  for (const [index, { facts }] of decisions.entries()) yield jsonFile(decisionPath(index), facts);
  yield bundleFile(BUNDLE_PATHS.receipt, parts.signedReceipt);
}

/** Streams the zip. The PDF and the proofs are made first, so that their failure can still be an HTTP error. */
export async function writeBundle(
  context: BundleContext,
  parts: BundleParts,
  proof: ProofKind,
  since: number[],
): Promise<AsyncIterable<Uint8Array>> {
  const { receipt, pack, decisions, entries } = parts;
  const { tenant, filing } = receipt;
  const history = await ledgerFiles(
    context,
    tenant,
    receipt.entry.seq,
    proof === "full" ? undefined : { entries, since },
  );
  const pdf = await printPack({ receipt, pack, approvers: decisions.map(({ facts }) => facts) });
  const files = [
    bundleFile(BUNDLE_PATHS.readme, readme(receipt, decisions, context.origin, proof, history.isStamped)),
    ...contents(context, parts, pdf),
    ...history.files,
  ];
  return zipBundle(context, { tenant, filing }, files, receipt.filedAt);
}
