import { randomUUID } from "node:crypto";
import { z } from "zod";
import { findGroup, saveGroup } from "#approvals";
import {
  type Actor,
  digestOf,
  isId,
  label,
  MAX_GROUP_MEMBERS,
  MAX_SCIM_NAME_CHARS,
  parseInput,
  prose,
  Refusal,
} from "#core";
import { type Sql, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { syncTeams } from "../sync.ts";
import { conditionOf, type Searchable } from "./filter.ts";
import { type Found, GROUP_SCHEMA, isShown, type Resource, type ScimQuery, scimRefusal } from "./protocol.ts";
import { hasId, knownUserIds } from "./users.ts";

interface ScimGroup {
  id: string;
  name: string;
  externalId: string | null;
  users: string[];
  createdAt: Date;
  modifiedAt: Date;
}

const columns = (withUsers = true): Sql =>
  sql`id, name, external_id, created_at, modified_at, ${withUsers ? sql`users` : sql`'{}'`}::text[] as users`;

const SEARCHABLE: Searchable = new Map();
SEARCHABLE.set("id", hasId)
  .set("displayname", (value) => sql`lower(name) = lower(${label.safeParse(value).data})`)
  .set("externalid", (value) => sql`external_id = ${value}`)
  .set("members", (value) => (isId(value) ? sql`${value} = any(users)` : sql`false`));

function resourceOf({ id, name, externalId, users, createdAt, modifiedAt }: ScimGroup): Resource {
  return {
    ...{ schemas: [GROUP_SCHEMA], id, externalId, displayName: name, members: users.map((value) => ({ value })) },
    meta: { resourceType: "Group", created: createdAt, lastModified: modifiedAt },
  };
}

async function requireScimGroup(tx: Tx, id: string): Promise<ScimGroup> {
  const group = await tx.maybeOne<ScimGroup>(sql`select ${columns()} from tenant.scim_groups where ${hasId(id)}`);
  if (!group) throw new Refusal("not_found", "There is no such group.");
  return group;
}

/** A group as the directory wrote it, even while dual control holds its team back. So the directory sends nothing twice. */
export const readScimGroup = async (tx: Tx, id: string): Promise<Resource> =>
  resourceOf(await requireScimGroup(tx, id));

export async function listScimGroups(tx: Tx, query: ScimQuery): Promise<Found> {
  const matching = sql`tenant.scim_groups where ${conditionOf(query.filter, SEARCHABLE)}`;
  const groups = await tx.all<ScimGroup>(sql`
    select ${columns(isShown("members", query))} from ${matching}
    order by created_at, id offset ${query.startIndex - 1} limit ${query.count}`);
  const { total } = await tx.one<{ total: number }>(sql`select count(*) as total from ${matching}`);
  return { resources: groups.map(resourceOf), total };
}

const Given = z.object({
  displayName: label,
  externalId: prose(MAX_SCIM_NAME_CHARS).nullish(),
  members: z
    .array(z.object({ value: z.string().toLowerCase() }))
    .max(MAX_GROUP_MEMBERS)
    .nullish(),
});

const groupUri = (id: string): string => `countersign://scim-groups/${id}`;
const followers = (id: string): Sql => sql`source = 'scim' and follows = ${id}`;

/** A new group may take over a team that is empty and filled by hand, or one whose own group was deleted. */
async function requireFreeName(tx: Tx, id: string, name: string, isNew: boolean): Promise<void> {
  const mayTakeOver = sql`
    source = 'manual' and not exists (select from tenant.members where id = any(g.members) and removed_at is null)
    or source = 'scim' and follows not in (select id::text from tenant.scim_groups)`;
  const clash = await tx.maybeOne(sql`
    select from tenant.scim_groups where lower(name) = lower(${name}) and id <> ${id}
    union all
    select from tenant.groups g where name = ${name} and follows is distinct from ${id} and not (${isNew} and (${mayTakeOver}))
    limit 1`);
  if (clash)
    throw scimRefusal(
      "uniqueness",
      "Another team has this name. To hand over one that is filled by hand, empty it first.",
    );
}

/** Creates a group, or replaces the one with this id. Members that are no users here, such as other groups, are left out. */
export async function saveScimGroup(tx: WriteTx, by: Actor, body: unknown, givenId?: string): Promise<Resource> {
  const current = givenId === undefined ? undefined : await requireScimGroup(tx, givenId);
  const { displayName: name, externalId = current?.externalId ?? null, members } = parseInput(Given, body);
  const id = current?.id ?? randomUUID();
  if (name !== current?.name) await requireFreeName(tx, id, name, !current);
  // RFC 7644 §3.5.1 lets a PUT that leaves the members out keep them.
  const wanted = [...new Set(members?.map(({ value }) => value) ?? current?.users)];
  const had = new Set(current?.users);
  const added = await knownUserIds(
    tx,
    wanted.filter((user) => !had.has(user)),
  );
  const users = [...wanted.filter((user) => had.has(user)), ...added].sort();
  const digest = digestOf([name, externalId, users]);
  if (!current || digest !== digestOf([current.name, current.externalId, current.users])) {
    await tx.run(sql`
      insert into tenant.scim_groups (id, name, external_id, users, created_at, modified_at)
      values (${id}, ${name}, ${externalId}, ${users}, ${tx.now}, ${tx.now})
      on conflict (tenant_id, id) do update
      set name = excluded.name, external_id = excluded.external_id, users = excluded.users, modified_at = ${tx.now}`);
    await append(tx, by, { type: "scim_group.saved", subject: groupUri(id), data: { digest } });
  }
  if (!current)
    await saveGroup(tx, by, { name, members: (await findGroup(tx, name))?.members ?? [], source: "scim", follows: id });
  await syncTeams(tx, by, followers(id));
  return resourceOf({ id, name, externalId, users, createdAt: current?.createdAt ?? tx.now, modifiedAt: tx.now });
}

export async function deleteScimGroup(tx: WriteTx, by: Actor, id: string): Promise<void> {
  await requireScimGroup(tx, id);
  await tx.run(sql`delete from tenant.scim_groups where id = ${id}`);
  await append(tx, by, { type: "scim_group.deleted", subject: groupUri(id) });
  await syncTeams(tx, by, followers(id));
}
