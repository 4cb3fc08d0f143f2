import type { Logger } from "pino";
import type { Database } from "#db";
import type { Keyring, Tokens } from "#identity";
import type { CommandAccess } from "#invoke";
import type { Ledger } from "#ledger";
import type { Outbound } from "#outbound";

/** What the gateway gives this package. `commands` is a function, as the catalog is built after this is. */
export interface MotionContext {
  origin: string;
  db: Database;
  ledger: Ledger;
  keyring: Keyring;
  tokens: Tokens;
  outbound: Outbound;
  log: Logger;
  hasMail: boolean;
  /** Aborts when the replica begins to stop. */
  stopping: AbortSignal;
  commands(): CommandAccess;
}
