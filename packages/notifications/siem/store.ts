import type { SiemView } from "#api";
import { Refusal } from "#core";
import { enqueue, sql, type Tx } from "#db";

export const SIEM_JOB = "siem";

/** What an admin has set. The address and the header's value are in the destination, sealed. */
export type SiemSetup = Pick<SiemView, "origin" | "headerName" | "format"> & { destinationId: string };

export interface SiemDestination {
  url: string;
  header: { name: string; value: string } | null;
}

export const SIEM_ROW = sql`tenant.siems join tenant.siem_destinations d on d.id = destination_id`;

export function findSiem(tx: Tx): Promise<SiemSetup | undefined> {
  return tx.maybeOne(sql`select origin, header_name, format, destination_id from ${SIEM_ROW}`);
}

export const noSiem = (): Refusal => new Refusal("not_found", "The organisation has no SIEM.");

export async function viewSiem(tx: Tx): Promise<SiemView> {
  const found = await tx.maybeOne<Omit<SiemView, "backlog"> & SiemView["backlog"]>(sql`
    select origin, header_name, format, created_at, last_delivered_at, last_error, last_error_at,
      case when failures > 0 then 'failing' when last_delivered_at is null then 'untried' else 'working' end as state,
      (select coalesce(sum(size), 0) from tenant.siem_backlog) as calls,
      (select seq from tenant.ledger_heads) - ledger_seq as entries,
      least((select min(oldest) from tenant.siem_backlog), (select at from tenant.ledger where seq = ledger_seq + 1))
        as oldest_at
    from ${SIEM_ROW}`);
  if (!found) throw noSiem();
  const { calls, entries, oldestAt, ...siem } = found;
  return { ...siem, backlog: { calls, entries, oldestAt } };
}

/** A tenant has one such job, which puts itself back for as long as there is a SIEM. */
export function streamIn(tx: Tx, seconds: number): Promise<void> {
  return enqueue(tx, SIEM_JOB, "stream", { isOnly: true, runAt: new Date(Date.now() + seconds * 1000) });
}

/** Starts the stream again if its job was lost. */
export async function reviveSiem(tx: Tx): Promise<void> {
  if (await findSiem(tx)) await streamIn(tx, 0);
}
