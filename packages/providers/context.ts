import type { Logger } from "pino";
import type { ConnectorLinks } from "#connectors";
import type { InFlight } from "#core";
import type { Database } from "#db";
import type { Keyring, Tokens } from "#identity";
import type { Ledger } from "#ledger";
import type { Outbound } from "#outbound";

/** What the gateway gives this package. */
export interface ProviderContext {
  origin: string;
  db: Database;
  ledger: Ledger;
  keyring: Keyring;
  tokens: Tokens;
  outbound: Outbound;
  connectors: ConnectorLinks;
  inFlight: InFlight;
  log: Logger;
}
