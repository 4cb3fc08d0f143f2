import { type Actor, Refusal, TENANT_URI } from "#core";
import { type Database, enqueue, type Queries, sql } from "#db";
import { append, type WriteTx } from "#ledger";

export const suspendedRefusal = (): Refusal =>
  new Refusal("tenant_suspended", "This organisation is suspended. Ask whoever operates this server.");

export async function isSuspended(queries: Queries, tenantId: string): Promise<boolean> {
  return Boolean(
    await queries.maybeOne(sql`select id from directory.tenants where id = ${tenantId} and suspended_at is not null`),
  );
}

export async function refuseIfSuspended(queries: Queries, tenantId: string): Promise<void> {
  if (await isSuspended(queries, tenantId)) throw suspendedRefusal();
}

/** Suspends a tenant, and says whether that was a change. The entry moves the head, so replicas recheck. */
export async function suspendTenant(tx: WriteTx, by: Actor): Promise<boolean> {
  const changed = await tx.run(sql`
    update directory.tenants set suspended_at = ${tx.now} where id = ${tx.tenantId} and suspended_at is null`);
  if (changed > 0) await append(tx, by, { type: "tenant.suspended", subject: TENANT_URI });
  return changed > 0;
}

interface HeldJob {
  task: string;
  id: string;
  queue: string | null;
}

/** Gives the number of jobs that went back on the queue, or nothing if the tenant was not suspended. */
export async function resumeTenant(tx: WriteTx, by: Actor): Promise<number | undefined> {
  const changed = await tx.run(sql`
    update directory.tenants set suspended_at = null where id = ${tx.tenantId} and suspended_at is not null`);
  if (changed === 0) return undefined;
  await append(tx, by, { type: "tenant.resumed", subject: TENANT_URI });
  const held = await tx.all<HeldJob & { heldAt: Date }>(
    sql`delete from tenant.held_jobs returning task, id, queue, held_at`,
  );
  for (const { task, id, queue, heldAt } of held)
    await enqueue(tx, task, id, { runAt: heldAt, queue: queue ?? undefined });
  return held.length;
}

/** Whether a job may run now. A suspended tenant's is put aside, and an erased tenant's is dropped. */
export async function admitJob(db: Database, tenantId: string, { task, id, queue }: HeldJob): Promise<boolean> {
  const standing = sql`select suspended_at from directory.tenants where id = ${tenantId}`;
  const tenant = await db.directory.maybeOne<{ suspendedAt: Date | null }>(standing);
  if (!tenant?.suspendedAt) return tenant !== undefined;
  return db.withTenant(tenantId, "write", async (tx) => {
    // With the row locked, a resumption either sees this job or is seen here.
    const locked = await tx.maybeOne<{ suspendedAt: Date | null }>(sql`${standing} for share`);
    if (!locked?.suspendedAt) return locked !== undefined;
    await tx.run(sql`insert into tenant.held_jobs (task, id, queue) values (${task}, ${id}, ${queue})`);
    return false;
  });
}
