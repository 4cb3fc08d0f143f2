import type { Logger } from "pino";
import type { Database } from "#db";
import type { Keyring } from "#identity";
import type { Bus, Follower, Ledger } from "#ledger";

/** What the gateway gives this package. */
export interface ConnectorContext {
  origin: string;
  db: Database;
  ledger: Ledger;
  follower: Follower;
  bus: Bus;
  keyring: Keyring;
  log: Logger;
}
