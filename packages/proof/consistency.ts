import type { JSONWebKeySet } from "jose";
import { Refusal } from "#core";
import { CHECKPOINT, type Checkpoint } from "./checkpoint.ts";
import type { ConsistencyProof } from "./formats.ts";
import { isConsistent, isIncluded } from "./merkle.ts";
import { openStatement } from "./signature.ts";

/** Whether the proof leads from one checkpoint to the other. For an earlier one with no root, only its entry is shown. */
export function leadsOn(earlier: Checkpoint, later: Checkpoint, { path, entry }: ConsistencyProof): boolean {
  if (!later.root) return false;
  const tree = { size: later.seq, root: later.root };
  return earlier.root
    ? isConsistent({ size: earlier.seq, root: earlier.root }, tree, path)
    : entry?.hash === earlier.hash && isIncluded(earlier.hash, earlier.seq - 1, entry.path, tree);
}

export interface Comparison {
  ok: boolean;
  /** What was shown, or why not, for people. */
  verdict: string;
  proof?: ConsistencyProof;
}

interface Named {
  file: string;
  jws: string;
}

async function open({ file, jws }: Named, keys: JSONWebKeySet): Promise<Checkpoint> {
  const { payload, fault } = await openStatement(CHECKPOINT, jws, keys);
  if (!payload) throw new Refusal("invalid_input", `The checkpoint in ${file} ${fault}.`);
  return payload;
}

/** Holds a kept checkpoint against one that was signed after it. `prove` needs no trust: its answer is checked here. */
export async function compareCheckpoints(
  signed: { kept: Named; later: Named },
  keys: JSONWebKeySet,
  prove: (range: { from: number; to: number }) => Promise<ConsistencyProof>,
): Promise<Comparison> {
  const [kept, later] = [await open(signed.kept, keys), await open(signed.later, keys)];
  const refuse = (message: string): Refusal => new Refusal("invalid_input", message);
  if (kept.tenant !== later.tenant) throw refuse(`The checkpoint in ${signed.kept.file} is another organisation's.`);
  if (kept.seq > later.seq && kept.at > later.at) throw refuse("Name the earlier checkpoint first.");
  const [then, now] = [`${kept.seq} entries at ${kept.at}`, `${later.seq} at ${later.at}`];
  if (kept.seq > later.seq) return { ok: false, verdict: `The ledger was cut short: it had ${then}, and ${now}.` };
  const range = { from: kept.seq, to: later.seq };
  const isSame = kept.seq === later.seq;
  if (!isSame && !later.root) {
    throw refuse(
      "The later checkpoint has no root that a proof could lead to: it is of release 0.1.0, or older entries were still " +
        "joining the tree. Try a new one in a minute. If that has none, run a full check of the ledger.",
    );
  }
  const proof = isSame ? { ...range, path: [] } : await prove(range);
  if (proof.from !== range.from || proof.to !== range.to)
    throw refuse(`The proof leads from entry ${proof.from} to ${proof.to}, not from ${range.from} to ${range.to}.`);
  const hasRoots = Boolean(kept.root && later.root);
  const ok = isSame ? kept.hash === later.hash && (!hasRoots || kept.root === later.root) : leadsOn(kept, later, proof);
  if (!ok)
    return { ok, verdict: `The ledger was rewritten at or before entry ${kept.seq}, or the proof is false.`, proof };
  const verdict = hasRoots
    ? `The ledger only grew: it had ${then}, and they are the first of its ${now}.`
    : `Entry ${kept.seq} is the one that the kept checkpoint names. Without a root in both checkpoints, only a full check shows that the entries before it are unchanged.`;
  return { ok, verdict, proof };
}
