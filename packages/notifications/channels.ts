import type { ChannelView } from "#api";
import { isId, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { Rebuff } from "./rebuff.ts";

export type Channel = ChannelView;

export interface Destination {
  url: string;
  secret?: string | undefined;
}

export const channelUri = (id: string): string => `countersign://channels/${id}`;

const STANDING = sql`stopped_at, case when paused_until > now() then paused_until end as paused_until`;

export function listChannels(tx: Tx): Promise<Channel[]> {
  return tx.all<Channel>(sql`
    select id, kind, name, host, address, team, show_summary, created_at, last_delivered_at, last_error, ${STANDING}
    from tenant.channels order by created_at, id`);
}

/** A mailbox has an `address`. Any other channel has `sealed`, which opens to a Destination. */
export type StoredChannel = Pick<
  Channel,
  "id" | "kind" | "name" | "host" | "team" | "showSummary" | "stoppedAt" | "pausedUntil"
> &
  ({ address: string; sealed: null } | { address: null; sealed: string });

export async function findChannel(tx: Tx, id: string): Promise<StoredChannel | undefined> {
  if (!isId(id)) return undefined;
  return tx.maybeOne(
    sql`select id, kind, name, host, address, sealed, team, show_summary, ${STANDING} from tenant.channels where id = ${id}`,
  );
}

export async function requireChannel(tx: Tx, id: string): Promise<StoredChannel> {
  const channel = await findChannel(tx, id);
  if (!channel) throw new Refusal("not_found", "There is no such channel.");
  return channel;
}

/** Records how the last delivery went. This is only for an admin to read, so it makes no ledger entry. */
export async function noteAttempt(tx: Tx, id: string, failure: Error | undefined, checkpointSeq = 0): Promise<void> {
  const rebuff = failure instanceof Rebuff ? failure : undefined;
  await tx.run(
    failure
      ? sql`update tenant.channels set last_error = ${failure.message},
          stopped_at = coalesce(stopped_at, case when ${rebuff?.isGone} then now() end),
          paused_until = greatest(paused_until, now() + make_interval(secs => ${rebuff?.pauseSeconds})) where id = ${id}`
      : sql`update tenant.channels set last_error = null, last_delivered_at = now(), stopped_at = null, paused_until = null,
          checkpoint_seq = greatest(checkpoint_seq, ${checkpointSeq}) where id = ${id}`,
  );
}

/** A name can say anything, so a reviewer is always told where the channel really sends. */
export function placeOf({ name, host, address }: StoredChannel): string {
  const place = address ?? host;
  return name === place ? place : `${place}, named "${name}"`;
}
