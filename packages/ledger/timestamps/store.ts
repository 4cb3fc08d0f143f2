import { sql, type Tx } from "#db";

export interface Timestamp {
  seq: number;
  /** A compact JWS. */
  checkpoint: string;
  /** The authority's whole reply, in DER. */
  response: Uint8Array;
}

export function timestampCovering(tx: Tx, seq: number): Promise<Timestamp | undefined> {
  return tx.maybeOne<Timestamp>(sql`
    select seq, checkpoint, response from tenant.ledger_timestamps where seq >= ${seq} order by seq limit 1`);
}
