import { RECENT_CHECKPOINTS, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { type ConsistencyProof, isIncluded, type Proofs } from "#proof";
import { type SignedCheckpoint, signCheckpoint, signHead } from "./checkpoint.ts";
import { readHead } from "./entry.ts";
import type { Ledger } from "./ledger.ts";
import type { Signer } from "./signature.ts";
import { type Timestamp, timestampCovering } from "./timestamps/store.ts";
import { growTreeIfBehind } from "./tree/growth.ts";
import { readTree } from "./tree/store.ts";
import { DamagedTree, type Tree } from "./tree/tree.ts";

interface Context {
  ledger: Ledger;
  signer: Signer;
}

export interface BundleProof {
  head: SignedCheckpoint;
  /** Only for a small bundle. */
  proofs?: Proofs;
  /** The earliest that covers the receipt's entry. */
  timestamp: Timestamp | undefined;
}

interface Wanted {
  /** The number of the receipt's entry. */
  entry: number;
  /** For a small bundle: the numbers of its own entries, and of the checkpoints that whoever asks for it has kept. */
  small?: { entries: number[]; since?: number[] | undefined } | undefined;
}

/** Signs the head for someone who will keep it. Small bundles then carry a proof for it, while it is among the newest. */
export async function handOutCheckpoint({ ledger, signer }: Context, tenantId: string): Promise<SignedCheckpoint> {
  const head = await ledger.read(tenantId, (tx) => signCheckpoint(tx, signer));
  await ledger.noteIfWritable(tenantId, async (tx) => {
    await tx.run(sql`
      insert into tenant.ledger_checkpoints (seq, has_root) values (${head.seq}, ${head.root !== undefined})
      on conflict do nothing`);
    await growTreeIfBehind(tx);
  });
  return head;
}

/** Refuses at once while entries are joining the tree, and sees to it that they are. */
async function whenGrown<T>(ledger: Ledger, tenantId: string, prove: (tx: Tx) => Promise<T | undefined>): Promise<T> {
  const proved = await ledger.read(tenantId, prove);
  if (proved) return proved;
  await ledger.noteIfWritable(tenantId, growTreeIfBehind);
  throw new Refusal(
    "in_progress",
    "Older entries are still joining the ledger's tree, which this proof needs. Try again in a minute.",
    { retryAfter: 10 },
  );
}

function requireEntry(field: string, seq: number, size: number): void {
  if (seq < 1 || seq > size)
    throw new Refusal("invalid_input", `${field}: the ledger has no entry ${seq}. It ends at entry ${size}.`);
}

/** Checks the proof too, so that a damaged tree is found here and not by an auditor. */
async function proveEntry(tx: Tx, tree: Tree, seq: number): Promise<{ hash: string; path: string[] }> {
  const entry = await tx.maybeOne<{ hash: string }>(sql`select hash from tenant.ledger where seq = ${seq}`);
  const path = await tree.inclusion(seq);
  if (!entry || !isIncluded(entry.hash, seq - 1, path, { size: tree.size, root: await tree.root() }))
    throw new DamagedTree();
  return { hash: entry.hash, path };
}

async function proveSince(tx: Tx, tree: Tree, from: number, mayLackRoot: boolean): Promise<ConsistencyProof> {
  const entry = mayLackRoot && (await proveEntry(tx, tree, from));
  return { from, to: tree.size, path: await tree.consistency(from), ...(entry && { entry }) };
}

/** `to` is the head unless it is given. */
export function proveConsistency(
  ledger: Ledger,
  tenantId: string,
  { from, to }: { from: number; to?: number | undefined },
): Promise<ConsistencyProof> {
  return whenGrown(ledger, tenantId, async (tx) => {
    const { seq } = await readHead(tx);
    const size = to ?? seq;
    requireEntry("from", from, seq);
    requireEntry("to", size, seq);
    if (from > size) throw new Refusal("invalid_input", "from: must not be later than to.");
    const tree = await readTree(tx, size);
    return tree && proveSince(tx, tree, from, true);
  });
}

const ascending = (numbers: number[]): number[] => [...new Set(numbers)].sort((a, b) => a - b);

async function proveSmall(
  tx: Tx,
  tree: Tree,
  { entries, since = [] }: NonNullable<Wanted["small"]>,
  stamped: number[],
): Promise<Proofs> {
  for (const seq of since) requireEntry("since", seq, tree.size);
  const recent = await tx.all<{ seq: number; hasRoot: boolean }>(sql`
    select seq, has_root from tenant.ledger_checkpoints
    where seq <= ${tree.size} order by seq desc limit ${RECENT_CHECKPOINTS}`);
  const mayLackRoot = [...since, ...recent.filter(({ hasRoot }) => !hasRoot).map(({ seq }) => seq)];
  const proofs: Proofs = { inclusion: [], consistency: [] };
  for (const seq of ascending(entries)) proofs.inclusion.push({ seq, path: (await proveEntry(tx, tree, seq)).path });
  for (const from of ascending([...since, ...stamped, ...recent.map(({ seq }) => seq)]))
    proofs.consistency.push(await proveSince(tx, tree, from, mayLackRoot.includes(from)));
  return proofs;
}

/** What ties a bundle to the ledger, from one snapshot of its own. Call it outside any transaction. */
export function proveBundle(
  { ledger, signer }: Context,
  tenantId: string,
  { entry, small }: Wanted,
): Promise<BundleProof> {
  return whenGrown<BundleProof>(ledger, tenantId, async (tx) => {
    const head = await readHead(tx);
    const timestamp = await timestampCovering(tx, entry);
    if (!small) return { head: await signCheckpoint(tx, signer), timestamp };
    const tree = await readTree(tx, head.seq);
    if (!tree) return undefined;
    const proofs = await proveSmall(tx, tree, small, timestamp ? [timestamp.seq] : []);
    return { head: await signHead(tx, signer, head, await tree.root()), proofs, timestamp };
  });
}
