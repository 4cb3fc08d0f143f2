import type { DocumentTexts } from "#documents";
import type { Keyring, Tokens } from "#identity";
import type { CommandAccess } from "#invoke";
import type { Follower, Ledger, Signer } from "#ledger";
import type { MotionContext } from "#motions";
import type { KitConnection } from "#providers";

/** What the gateway gives every kit. */
export interface KitContext {
  origin: string;
  ledger: Ledger;
  signer: Signer;
  texts: DocumentTexts;
  keyring: Keyring;
  tokens: Tokens;
  follower: Follower;
  /** Makes a command that calls one of the tenant's providers. */
  services: Pick<KitConnection, "command">;
  motions: MotionContext;
  /** A function, because the catalog and the invoker are made after the commands that they hold. */
  commands(): CommandAccess;
  /** Aborts when the replica begins to stop. */
  stopping: AbortSignal;
}
