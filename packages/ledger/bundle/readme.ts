// The parts of README.txt that all bundles share.
import { VERIFIER_PAGE } from "#api";

/** How a bundle shows its entries: with the whole ledger, or alone with proofs that they are in it. */
export type ProofKind = "full" | "inclusion";

export const howToVerify = (origin: string): string =>
  `Believe none of this until the bundle is verified. That needs no server:

  countersign verify THIS_BUNDLE --jwks countersign-receipt-keys.json

With no terminal, open ${origin}/${VERIFIER_PAGE}, which saves a page that does the same offline.

Get the keys yourself, from a server that you know to be the organisation's, and not from whoever gave you the bundle.
This one published them at ${origin}/.well-known/countersign-receipt-keys.json`;

const LEDGER_FILES: Record<ProofKind, string> = {
  full: `  ledger.jsonl     The organisation's hash-chained ledger, an entry a line.
  checkpoint.jws   The signed head of that ledger.`,
  inclusion: `  entries.jsonl    The entries of the organisation's ledger that bear on this, and no others.
  proofs.json      Hashes that show each of those entries to be in the ledger.
  checkpoint.jws   The signed head of that ledger.`,
};

const STAMP = `
  timestamp/       A head of the ledger that covers the receipt, and an outside authority's timestamp for it.`;

export const ledgerLegend = (proof: ProofKind, isStamped: boolean): string =>
  `${LEDGER_FILES[proof]}${isStamped ? STAMP : ""}
  manifest.jws     The signed size and SHA-256 of every other file.

Countersign's docs/proof.md describes each format, and how to verify it with other tools.`;
