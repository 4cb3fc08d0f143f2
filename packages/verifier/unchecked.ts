import type { Proven } from "./proven.ts";
import { isResolvedUnderOwnRule } from "./resolutions.ts";

/** Something that a bundle which holds does not show, and what stands in for it. */
export interface Unchecked {
  what: string;
  instead: string;
}

function withoutLedger(proven: Proven): (Unchecked | false)[] {
  const signers = [...proven.decisions, ...(proven.kind === "request" ? proven.resolutions : [])];
  const listed = proven.receipt.entries
    ? "The receipt lists all such entries as they stood when it was signed, and each is here."
    : "Nothing: this receipt does not list its entries. A full bundle shows it.";
  return [
    { what: "That there was no other decision, such as a rejection.", instead: listed },
    signers.some(({ passkey }) => passkey) && {
      what: "That no passkey had been withdrawn before it signed.",
      instead: listed,
    },
    proven.kind === "request" && {
      what: "That no later outcome was recorded.",
      instead: "Nothing: an export takes the newest receipt, so export it again to see.",
    },
    {
      what: "That the rest of the ledger is an unbroken chain.",
      instead: "Each entry here is in the signed tree, and a kept checkpoint shows that the tree was not rewritten.",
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

export function uncheckedIn(proven: Proven): Unchecked[] {
  const { timestamp } = proven;
  return [
    ...(proven.proof === "inclusion" ? withoutLedger(proven) : []),
    proven.kind === "request" &&
      proven.resolutions.length > 0 &&
      !isResolvedUnderOwnRule(proven.receipt) && {
        what: "That these people could resolve it: they are fewer than, or others than, its rule asked for.",
        instead: "The server's word. If too few of a request's approvers remain, the rule of that day applies.",
      },
    timestamp?.checked === false && {
      what: "The timestamp, because no certificate was named.",
      instead: "Nothing: the times are the server's word.",
    },
  ].filter((each) => each !== false);
}
