import type { ChannelView } from "#api";
import { isId } from "#core";
import { sql, type Tx } from "#db";

export type Channel = ChannelView;

export interface Destination {
  url: string;
  secret?: string | undefined;
}

export const channelUri = (id: string): string => `countersign://channels/${id}`;

export function listChannels(tx: Tx): Promise<Channel[]> {
  return tx.all<Channel>(sql`
    select id, kind, host, created_at, last_delivered_at, last_error from tenant.channels order by created_at, id`);
}

/** `sealed` opens to a Destination. */
export async function findChannel(
  tx: Tx,
  id: string,
): Promise<(Pick<Channel, "kind" | "host"> & { sealed: string }) | undefined> {
  return isId(id) ? tx.maybeOne(sql`select kind, host, sealed from tenant.channels where id = ${id}`) : undefined;
}

/** Records how the last delivery went. This is only for an admin to read, so it makes no ledger entry. */
export async function noteAttempt(tx: Tx, id: string, error: string | undefined, checkpointSeq = 0): Promise<void> {
  await tx.run(
    error
      ? sql`update tenant.channels set last_error = ${error} where id = ${id}`
      : sql`update tenant.channels set last_error = null, last_delivered_at = now(),
          checkpoint_seq = greatest(checkpoint_seq, ${checkpointSeq}) where id = ${id}`,
  );
}
