import type { DocumentTexts } from "#documents";
import type { Ledger } from "#ledger";

/** What the gateway gives every kit. */
export interface KitContext {
  origin: string;
  ledger: Ledger;
  texts: DocumentTexts;
}
