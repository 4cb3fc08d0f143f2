import type { Proven } from "./proven.ts";
import { isResolvedUnderOwnRule } from "./resolutions.ts";

/** Something that a bundle which holds does not show, and what stands in for it. */
export interface Unchecked {
  what: string;
  instead: string;
}

function withoutLedger(proven: Proven): (Unchecked | false)[] {
  const signers = [...proven.decisions, ...(proven.kind === "request" ? proven.resolutions : [])];
  const isAnchored =
    proven.timestamp?.checked || proven.kept.some(({ seq, root }) => root && seq >= proven.receipt.entry.seq);
  const listed = proven.receipt.entries
    ? "The receipt lists all such entries as they stood when it was signed, and each is here."
    : "This receipt does not list its entries, so only a full bundle can show it.";
  return [
    { what: "That there was no other decision, such as a rejection.", instead: listed },
    signers.some(({ passkey }) => passkey) && {
      what: "That no passkey had been withdrawn before it signed.",
      instead: listed,
    },
    // An answer that was recorded is final.
    proven.kind === "request" &&
      proven.receipt.result === null && {
        what: "That no later outcome was recorded.",
        instead: "No bundle can show it. An export takes the newest receipt, so export it again to see.",
      },
    {
      what: "That the rest of the ledger is an unbroken chain.",
      instead: isAnchored
        ? "Each entry here is in the signed tree, which was not rewritten since your checkpoint or the timestamp."
        : "Each entry here is in the tree that was signed at export. A checkpoint that you kept since the receipt, or a timestamp, would show that it was not rewritten.",
    },
    ...proven.kept.map(
      ({ file, seq, root }) =>
        root === undefined && {
          what: `That the entries before entry ${seq} are those that ${file} vouches for: it has no root.`,
          instead: `Entry ${seq} itself is in this ledger. A full bundle shows the rest.`,
        },
    ),
  ];
}

/** `skipped` counts the files that macOS added. */
export function uncheckedIn(proven: Proven, skipped: number): Unchecked[] {
  const { timestamp } = proven;
  return [
    ...(proven.proof === "inclusion" ? withoutLedger(proven) : []),
    proven.kind === "request" &&
      proven.resolutions.length > 0 &&
      !isResolvedUnderOwnRule(proven.receipt) && {
        what: "That these people could resolve it: they are fewer than, or others than, its rule asked for.",
        instead: "That is the server's word: if too few of a request's approvers remain, the rule of that day applies.",
      },
    timestamp?.checked === false && {
      what: "The timestamp, because no certificate was named.",
      instead: "Without it, the times are the server's word.",
    },
    skipped > 0 && {
      what: `${skipped} file(s) of the kind that macOS adds: .DS_Store, and those under __MACOSX.`,
      instead: "They are no part of the bundle, and nothing vouches for them.",
    },
  ].filter((each) => each !== false);
}
