import { type Principal, Refusal } from "#core";
import { sql } from "#db";
import { isAtHead, type Ledger, recall, type WriteTx } from "#ledger";
import { GROUPS_OF_M } from "./members.ts";
import { suspendedRefusal } from "./suspension.ts";

/** Runs one member's change under the tenant's lock. `invoke` hands it to the commands that need it. */
export type MemberWrite = <T>(work: (tx: WriteTx, member: Principal) => Promise<T>, goesFirst?: boolean) => Promise<T>;

/** By tenant, the members whose writes are waiting. One read serves them all. */
const waiting = new Map<string, Set<{ by: Principal }>>();

type Rights = Pick<Principal, "roles" | "groups">;

/** For each member and grant, the member's roles and teams, or null if their access has ended. */
type Standings = Map<string, Rights | null>;

export const haveSameRights = (one: Rights, other: Rights): boolean =>
  one === other || JSON.stringify([one.roles, one.groups]) === JSON.stringify([other.roles, other.groups]);

const keyOf = ({ memberId, grantId }: Principal): string => `${memberId} ${grantId}`;

/** Checking the grant is enough: a reset, a removal and a loss of access at an identity provider each revoke it. */
async function readStandings(tx: WriteTx, standings: Standings): Promise<void> {
  const writers = [...(waiting.get(tx.tenantId) ?? [])].map(({ by }) => by);
  const found = await tx.one<{ isSuspended: boolean; rights: Record<string, Rights> | null; grants: string[] }>(sql`
    select suspended_at is not null as is_suspended,
      (select jsonb_object_agg(id, jsonb_build_object('roles', roles, 'groups', ${GROUPS_OF_M})) from tenant.members m
        where id = any(${writers.map(({ memberId }) => memberId)}) and removed_at is null) as rights,
      array(select id::text from tenant.grants
        where id = any(${writers.flatMap(({ grantId }) => grantId || [])}) and revoked_at is null) as grants
    from directory.tenants where id = ${tx.tenantId}`);
  if (found.isSuspended) throw suspendedRefusal();
  for (const by of writers) {
    // A job acts for a member with no grant.
    const isLive = by.grantId === "" || found.grants.includes(by.grantId);
    standings.set(keyOf(by), (isLive && found.rights?.[by.memberId]) || null);
  }
}

async function recheck(tx: WriteTx, by: Principal): Promise<Principal> {
  if (isAtHead(tx, by.head)) return by;
  const standings = await recall<Standings>(tx, "standings", async () => new Map());
  if (!standings.has(keyOf(by))) await readStandings(tx, standings);
  const rights = standings.get(keyOf(by));
  if (!rights) throw new Refusal("unauthenticated", "Nothing was changed: your access ended while this was under way.");
  return haveSameRights(rights, by) ? by : { ...by, ...rights };
}

/**
 * Runs a member's change under the tenant's lock. The token was checked when the request began, which may be minutes
 * ago, so `work` runs only if the member and their grant are still valid, and it gets the member's current roles and teams.
 */
export async function writeAs<T>(
  ledger: Ledger,
  by: Principal,
  work: (tx: WriteTx, member: Principal) => Promise<T>,
  goesFirst = false,
): Promise<T> {
  const writers = waiting.get(by.tenantId) ?? new Set();
  const write = { by };
  waiting.set(by.tenantId, writers.add(write));
  try {
    return await ledger.write(by.tenantId, async (tx) => work(tx, await recheck(tx, by)), goesFirst);
  } finally {
    writers.delete(write);
    if (writers.size === 0) waiting.delete(by.tenantId);
  }
}
