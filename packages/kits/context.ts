import type { DocumentTexts } from "#documents";
import type { Ledger, Signer } from "#ledger";

/** What the gateway gives every kit. */
export interface KitContext {
  origin: string;
  ledger: Ledger;
  signer: Signer;
  texts: DocumentTexts;
}
