import type { Queries } from "#db";

export interface Signer {
  /** Gives a compact JWS. It finds its key through `tx`, so a transaction never waits for a second connection. */
  sign(tx: Queries, type: string, payload: object): Promise<string>;
}
