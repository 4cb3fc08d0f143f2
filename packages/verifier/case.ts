import { z } from "zod";
import { BUNDLE_PATHS, type Receipt, type RequestReceipt } from "#proof";
import type { Bundle } from "./files.ts";
import { type Flaws, parseRecord } from "./flaws.ts";

export type AnyReceipt = Receipt | RequestReceipt;

/** What the checks of a bundle's meaning share. */
export interface Case<R extends AnyReceipt = AnyReceipt> {
  bundle: Bundle;
  receipt: R;
  flaws: Flaws;
  /** The file that holds its ledger entries. */
  ledgerPath: string;
}

export const isFiling = (receipt: AnyReceipt): receipt is Receipt => "filing" in receipt;

export const requestUri = ({ request }: AnyReceipt): string => `approvals://requests/${request.id}`;

/** When the filing was made, or the outcome recorded. */
export const timeOf = (receipt: AnyReceipt): string => (isFiling(receipt) ? receipt.filedAt : receipt.at);

export function checkDefinition({ bundle, flaws }: Case, named: string): Promise<void> {
  return flaws.from(async () => {
    const file = BUNDLE_PATHS.definition;
    const { digest } = parseRecord(file, "a definition", z.object({}), await bundle.text(file));
    flaws.unless(digest === named, file, "It is not the definition that the request names.");
  });
}
