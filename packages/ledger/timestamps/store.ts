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

/** `at` is the authority's time. `ageSeconds` is by our own clock. */
export function lastTimestamp(tx: Tx): Promise<{ seq: number; at: Date; ageSeconds: number } | undefined> {
  return tx.maybeOne(sql`
    select seq, at, extract(epoch from now() - stored_at)::float8 as age_seconds
    from tenant.ledger_timestamps order by seq desc limit 1`);
}

export async function storeTimestamp(
  tx: Tx,
  { seq, checkpoint, response, at }: Timestamp & { at: string },
): Promise<void> {
  await tx.run(sql`
    insert into tenant.ledger_timestamps (seq, checkpoint, response, at) values (${seq}, ${checkpoint}, ${response}, ${at})
    on conflict do nothing`);
}
