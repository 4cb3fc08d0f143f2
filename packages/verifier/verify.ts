import { decodeProtectedHeader, type JSONWebKeySet } from "jose";
import type { LedgerEntry } from "#api";
import {
  BUNDLE_PATHS,
  CHECKPOINT,
  decisionPath,
  documentStem,
  MANIFEST,
  type Manifest,
  openStatement,
  RECEIPT,
  REQUEST_RECEIPT,
  resolutionPath,
  SMALL_PATHS,
  type Statement,
  TIMESTAMP_PATHS,
} from "#proof";
import { type AnyReceipt, type Case, isFiling } from "./case.ts";
import type { NamedCheckpoint } from "./checkpoints.ts";
import { Bundle, listBundle } from "./files.ts";
import { checkApproval, checkContent, checkRecorded, checkRequest } from "./filing.ts";
import { Flaw, Flaws } from "./flaws.ts";
import { readHistory } from "./history.ts";
import { readIncluded } from "./inclusion.ts";
import type { Trusted } from "./inputs.ts";
import type { Proven, ProvenFiling } from "./proven.ts";
import { checkQuotations } from "./quotations.ts";
import { checkAsked, checkOutcome, type ProvenRequest } from "./request.ts";
import { checkStamp } from "./stamp.ts";
import { type Unchecked, uncheckedIn } from "./unchecked.ts";
import type { BundleFile } from "./zip.ts";

/** A bundle's contents are reported only if every check passed. */
export type Verdict =
  ({ ok: true; failures: []; unchecked: Unchecked[] } & Proven) | { ok: false; failures: Flaws["found"] };

async function signed<T>(kind: Statement<T>, file: string, jws: string, keys: JSONWebKeySet): Promise<T> {
  const opened = await openStatement(kind, jws, keys);
  if (opened.fault !== undefined) throw new Flaw(file, `It ${opened.fault}.`);
  return opened.payload;
}

function kindOfReceipt(jws: string): Statement<AnyReceipt> {
  try {
    return decodeProtectedHeader(jws).typ === REQUEST_RECEIPT.type ? REQUEST_RECEIPT : RECEIPT;
  } catch {
    return RECEIPT;
  }
}

async function checkManifest(bundle: Bundle, { files }: Manifest, flaws: Flaws): Promise<void> {
  const listed = new Set([BUNDLE_PATHS.manifest, ...files.map(({ path }) => path)]);
  for (const path of bundle.files.keys())
    flaws.unless(listed.has(path), path, "It was added: the manifest does not list it.");
  for (const { path, size, sha256 } of files) {
    await flaws.from(async () => {
      const same = bundle.file(path).size === size && (await bundle.sha256(path)) === sha256;
      flaws.unless(same, path, "It was changed: it does not match the manifest.");
    });
  }
}

/** The manifest is signed at export, so only the receipt can say which records belong. */
function checkNames({ bundle, receipt, flaws, ledgerPath }: Case): void {
  const { readme, pack, pdf, ledger } = BUNDLE_PATHS;
  for (const path of isFiling(receipt) ? [readme, pack, pdf] : [readme]) {
    flaws.unless(bundle.files.has(path), path, "It is missing.");
  }
  const named = [
    ...receipt.decisions.map((_, index) => decisionPath(index)),
    ...(isFiling(receipt) ? [] : receipt.resolutions.map((_, index) => resolutionPath(index))),
  ];
  const stems = isFiling(receipt) ? receipt.documents.map(({ slug }, index) => `${documentStem(index, slug)}.`) : [];
  for (const path of bundle.files.keys()) {
    const belongs = named.includes(path) || stems.some((stem) => path.startsWith(stem));
    flaws.unless(belongs || !/^(decisions|resolutions|documents)\//.test(path), path, "The receipt does not name it.");
  }
  const hasBoth = ledgerPath !== ledger && bundle.files.has(ledger);
  flaws.unless(!hasBoth, ledger, `A bundle has this file or ${SMALL_PATHS.entries}, and never both.`);
}

async function examineReceipt(
  matter: Case,
  entries: LedgerEntry[] | undefined,
): Promise<ProvenFiling | ProvenRequest | undefined> {
  const { receipt } = matter;
  if (!isFiling(receipt)) {
    const call = { ...matter, receipt };
    const request = await checkAsked(call);
    return entries && checkOutcome(call, request, entries);
  }
  const filing = { ...matter, receipt };
  await checkContent(filing);
  const request = await checkRequest(filing);
  if (!entries) return undefined;
  checkRecorded(filing, request, entries);
  const decisions = await checkApproval(filing, request, entries);
  return { kind: "filing", receipt, decisions, quotations: await checkQuotations(filing, request) };
}

async function examine(bundle: Bundle, trusted: Trusted, flaws: Flaws): Promise<Proven | undefined> {
  const { keys, consistency = [], certificate } = trusted;
  const manifest = await flaws.from(async () =>
    signed(MANIFEST, BUNDLE_PATHS.manifest, await bundle.text(BUNDLE_PATHS.manifest), keys),
  );
  if (manifest) await checkManifest(bundle, manifest, flaws);
  const receipt = await flaws.from(async () => {
    const jws = await bundle.text(BUNDLE_PATHS.receipt);
    return signed(kindOfReceipt(jws), BUNDLE_PATHS.receipt, jws, keys);
  });

  const openCheckpoint = (file: string, jws?: string): Promise<NamedCheckpoint | undefined> =>
    flaws.from(async () => {
      const checkpoint = await signed(CHECKPOINT, file, jws ?? (await bundle.text(file)), keys);
      if (receipt && checkpoint.tenant !== receipt.tenant)
        throw new Flaw(file, "It is a checkpoint of another tenant.");
      return { ...checkpoint, file };
    });
  const checkpoint = await openCheckpoint(BUNDLE_PATHS.checkpoint);
  const isStamped = Object.values(TIMESTAMP_PATHS).some((path) => bundle.files.has(path));
  const stamped = isStamped ? await openCheckpoint(TIMESTAMP_PATHS.checkpoint) : undefined;
  const opened = await Promise.all(trusted.kept.map(({ file, jws }) => openCheckpoint(file, jws)));
  const kept = opened.filter((each) => each !== undefined);
  if (!receipt) return undefined;

  const isSmall = bundle.files.has(SMALL_PATHS.entries);
  const matter = { bundle, receipt, flaws, ledgerPath: isSmall ? SMALL_PATHS.entries : BUNDLE_PATHS.ledger };
  if (manifest) {
    const [what, isSame] = isFiling(receipt)
      ? ["filing", manifest.filing === receipt.filing]
      : ["request", manifest.request === receipt.request.id];
    flaws.unless(
      isSame && manifest.tenant === receipt.tenant,
      BUNDLE_PATHS.receipt,
      `It is for another ${what} than manifest.jws.`,
    );
  }
  checkNames(matter);
  const others = stamped ? [stamped, ...kept] : kept;
  const entries = await flaws.from(() =>
    (isSmall ? readIncluded : readHistory)(matter, checkpoint, others, consistency),
  );
  flaws.unless(
    isStamped || certificate === undefined,
    TIMESTAMP_PATHS.response,
    "It is missing: the bundle has no timestamp.",
  );
  const timestamp =
    stamped && checkpoint && (await flaws.from(() => checkStamp(matter, stamped, checkpoint, certificate)));
  const proven = await examineReceipt(matter, entries);
  if (!proven || !checkpoint) return undefined;
  return { ...proven, proof: isSmall ? "inclusion" : "ledger", checkpoint, kept, timestamp: timestamp ?? null };
}

/** Checks a bundle of any kind. It trusts what the auditor brings, and nothing in the bundle. */
export async function verifyFiles(files: AsyncIterable<BundleFile>, trusted: Trusted): Promise<Verdict> {
  const flaws = new Flaws();
  const listed = await flaws.from(() => listBundle(files));
  const proven = listed && (await flaws.from(() => examine(new Bundle(listed.files), trusted, flaws)));
  return listed && proven && flaws.found.length === 0
    ? { ok: true, failures: [], ...proven, unchecked: uncheckedIn(proven, listed.skipped) }
    : { ok: false, failures: flaws.found };
}
