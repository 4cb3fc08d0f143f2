import type { JSONWebKeySet } from "jose";
import {
  BUNDLE_PATHS,
  CHECKPOINT,
  MANIFEST,
  type Manifest,
  openStatement,
  RECEIPT,
  type Receipt,
  type Statement,
} from "#ledger";
import { checkDecisions, type Decision } from "./decisions.ts";
import { Bundle, listBundle } from "./files.ts";
import { checkContent, checkRecorded, checkRequest } from "./filing.ts";
import { Flaw, Flaws } from "./flaws.ts";
import { type NamedCheckpoint, readHistory } from "./history.ts";
import { checkQuotations } from "./quotations.ts";

/** A checkpoint that was kept apart from the bundle. */
export interface KeptCheckpoint {
  file: string;
  jws: string;
}

export interface Proven {
  receipt: Receipt;
  decisions: Decision[];
  checkpoint: NamedCheckpoint;
  /** How many were found in their documents. */
  quotations: number;
}

/** A bundle's contents are reported only if every check passed. */
export type Verdict = ({ ok: true; failures: [] } & Proven) | { ok: false; failures: Flaws["found"] };

async function signed<T>(kind: Statement<T>, file: string, jws: string, keys: JSONWebKeySet): Promise<T> {
  const opened = await openStatement(kind, jws, keys);
  if (opened.fault !== undefined) throw new Flaw(file, `It ${opened.fault}.`);
  return opened.payload;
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

async function examine(
  bundle: Bundle,
  keys: JSONWebKeySet,
  kept: KeptCheckpoint[],
  flaws: Flaws,
): Promise<Proven | undefined> {
  const open = <T>(kind: Statement<T>, path: string): Promise<T | undefined> =>
    flaws.from(async () => signed(kind, path, await bundle.text(path), keys));
  const manifest = await open(MANIFEST, BUNDLE_PATHS.manifest);
  if (manifest) await checkManifest(bundle, manifest, flaws);
  for (const path of Object.values(BUNDLE_PATHS)) await flaws.from(async () => bundle.file(path));

  const head = await open(CHECKPOINT, BUNDLE_PATHS.checkpoint);
  const checkpoint = head && { ...head, file: BUNDLE_PATHS.checkpoint };
  const checkpoints: NamedCheckpoint[] = checkpoint ? [checkpoint] : [];
  for (const { file, jws } of kept) {
    await flaws.from(async () => checkpoints.push({ ...(await signed(CHECKPOINT, file, jws, keys)), file }));
  }

  const receipt = await open(RECEIPT, BUNDLE_PATHS.receipt);
  if (!receipt) return undefined;
  if (manifest) {
    const same = manifest.tenant === receipt.tenant && manifest.filing === receipt.filing;
    flaws.unless(same, BUNDLE_PATHS.receipt, "It is for another filing than manifest.jws.");
  }
  const matter = { bundle, receipt, flaws };
  await checkContent(matter);
  const request = await flaws.from(() => checkRequest(matter));
  const history = await flaws.from(() => readHistory(bundle, receipt, checkpoints, flaws));
  if (!request || !history) return undefined;
  checkRecorded(matter, request, history.entries);
  const decisions = await checkDecisions(matter, request, history.entries);
  const quotations = await flaws.from(() => checkQuotations(matter, request));
  if (!checkpoint || quotations === undefined) return undefined;
  flaws.unless(history.length <= checkpoint.seq, BUNDLE_PATHS.ledger, "It goes on after its checkpoint.");
  return { receipt, decisions, checkpoint, quotations };
}

/** Checks a zip or a folder. It trusts the keys, and nothing in the bundle. */
export async function verifyBundle(place: string, keys: JSONWebKeySet, kept: KeptCheckpoint[] = []): Promise<Verdict> {
  const flaws = new Flaws();
  const proven = await flaws.from(async () => examine(new Bundle(await listBundle(place)), keys, kept, flaws));
  return proven && flaws.found.length === 0
    ? { ok: true, failures: [], ...proven }
    : { ok: false, failures: flaws.found };
}
