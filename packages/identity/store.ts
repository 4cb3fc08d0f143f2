import type { Database } from "#db";
import type { Ledger } from "#ledger";

/** Identity lives on both sides of the tenant boundary: in the directory, and in each tenant's tables. */
export interface IdentityStore {
  readonly db: Database;
  readonly ledger: Ledger;
}
