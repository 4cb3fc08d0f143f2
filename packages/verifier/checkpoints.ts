import { type Checkpoint, type ConsistencyProof, leadsOn } from "#proof";

/** A checkpoint whose signature held, and the file that it came from. */
export interface NamedCheckpoint extends Checkpoint {
  file: string;
}

/** Why a checkpoint cannot be shown to be of the same ledger as the bundle's own, if it cannot. */
export function inconsistency(own: Checkpoint, other: Checkpoint, proofs: ConsistencyProof[]): string | undefined {
  const rewritten = (seq: number): string =>
    `The ledger was rewritten at or before entry ${seq}, or the proof is false: the checkpoint of ${other.at} does not fit the bundle's.`;
  if (own.seq === other.seq) {
    const sameRoot = !own.root || !other.root || own.root === other.root;
    return own.hash === other.hash && sameRoot ? undefined : rewritten(own.seq);
  }
  const [earlier, later] = other.seq < own.seq ? [other, own] : [own, other];
  if (!later.root)
    return "It is newer than the bundle, and has no root that a proof could lead to. Export the bundle again.";
  const fitting = proofs.filter(({ from, to }) => from === earlier.seq && to === later.seq);
  if (fitting.length === 0) {
    const since = other === earlier ? `, or export the bundle again with since=${other.seq}` : "";
    return `Nothing here ties it to the bundle. Save the answer of GET /api/v1/ledger/consistency?from=${earlier.seq}&to=${later.seq} and give it as a consistency proof${since}.`;
  }
  return fitting.some((proof) => leadsOn(earlier, later, proof)) ? undefined : rewritten(earlier.seq);
}
