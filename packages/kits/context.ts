import type { DocumentTexts } from "#documents";
import type { Keyring, Tokens } from "#identity";
import type { Command, Invoker, Json, Provider, ServiceSpec } from "#invoke";
import type { Follower, Ledger, Signer } from "#ledger";

/** What the gateway gives every kit. */
export interface KitContext {
  origin: string;
  ledger: Ledger;
  signer: Signer;
  texts: DocumentTexts;
  keyring: Keyring;
  tokens: Tokens;
  follower: Follower;
  /** A function, because the invoker is made after the commands that it runs. */
  invoker(): Invoker;
  /** Makes a command that calls one of the tenant's providers. */
  services: { command<I extends Json>(spec: ServiceSpec<I>): Command };
  /** The motions package ranks beside this one, so the gateway hands over what its kit offers. */
  motions: Provider;
  /** Aborts when the replica begins to stop. */
  stopping: AbortSignal;
}
