import { randomUUID } from "node:crypto";
import { z } from "zod";
import { emailAddress } from "#api";
import {
  type Actor,
  digestOf,
  isId,
  isServiceAddress,
  type Json,
  label,
  MAX_SCIM_NAME_CHARS,
  MAX_SCIM_USER_CHARS,
  MAX_SCIM_USERS,
  objectOf,
  parseInput,
  prose,
  Refusal,
} from "#core";
import { type Sql, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { syncTeams } from "../sync.ts";
import { Flag } from "./attributes.ts";
import { conditionOf, type Searchable } from "./filter.ts";
import { type Identifiers, matchingMember, provision, removeLeaver } from "./membership.ts";
import { ENTERPRISE_SCHEMA, type Found, type Resource, type ScimQuery, scimRefusal, USER_SCHEMA } from "./protocol.ts";

export interface ScimUser extends Identifiers {
  id: string;
  /** As the directory last said. */
  active: boolean;
  attributes: Json;
  memberId: string | null;
  isRemoved: boolean;
  createdAt: Date;
  modifiedAt: Date;
}

/** Every person is a SCIM user, so that a directory can find, group and remove those who came before it. */
const USERS = sql`(
  select u.id, user_name, external_id, u.email, active, attributes, member_id, removed_at is not null as is_removed,
    created_at, modified_at
  from tenant.scim_users u left join tenant.members m on m.id = member_id
  union all
  select id, email, null, email, true,
    jsonb_build_object('userName', email, 'displayName', name, 'name', jsonb_build_object('formatted', name),
      'emails', jsonb_build_array(jsonb_build_object('value', email, 'type', 'work', 'primary', true))),
    id, false, joined_at, joined_at
  from tenant.members m
  where kind = 'person' and removed_at is null and not exists (select from tenant.scim_users where member_id = m.id)
    and not exists (select from tenant.scim_users where user_name = m.email)) users`;

export const hasId = (id: string): Sql => (isId(id) ? sql`id = ${id}` : sql`false`);

/** Entra sends a manager as an id, as an object or in a list, and with or without the extension's name. */
const hasManager = (id: string): Sql => sql`
  jsonb_path_exists(jsonb_build_array(attributes -> 'manager', attributes -> ${ENTERPRISE_SCHEMA}::text -> 'manager'),
    '$[*] ? (@ == $id || @.value == $id)', ${{ id }})`;

const SEARCHABLE: Searchable = new Map();
SEARCHABLE.set("id", hasId)
  .set("manager", hasManager)
  .set(`${ENTERPRISE_SCHEMA.toLowerCase()}.manager`, hasManager)
  .set("username", (value) => sql`user_name = ${value.toLowerCase()}`)
  .set("externalid", (value) => sql`external_id = ${value}`)
  .set("displayname", (value) => sql`lower(attributes ->> 'displayName') = lower(${value})`)
  .set("active", (value) => sql`(active and not is_removed) = ${value.toLowerCase() === "true"}`)
  .set("emails", (value, { where }) => {
    const type = where?.find(({ path }) => path.attribute.toLowerCase() === "type")?.value;
    return sql`exists (select from jsonb_array_elements(attributes -> 'emails') one
      where lower(one ->> 'value') = lower(${value}) and (${type === undefined} or lower(one ->> 'type') = lower(${type})))`;
  });

function resourceOf({
  id,
  attributes,
  active,
  isRemoved,
  createdAt,
  modifiedAt,
}: Omit<ScimUser, keyof Identifiers | "memberId">): Resource {
  return {
    schemas: [USER_SCHEMA, ...Object.keys(attributes).filter((key) => key.startsWith("urn:"))],
    id,
    ...attributes,
    active: active && !isRemoved,
    meta: { resourceType: "User", created: createdAt, lastModified: modifiedAt },
  };
}

export async function requireScimUser(tx: Tx, id: string): Promise<ScimUser> {
  const user = await tx.maybeOne<ScimUser>(sql`select * from ${USERS} where ${hasId(id)}`);
  if (!user) throw new Refusal("not_found", "There is no such user.");
  return user;
}

export const readScimUser = async (tx: Tx, id: string): Promise<Resource> => resourceOf(await requireScimUser(tx, id));

export async function listScimUsers(tx: Tx, { filter, startIndex, count }: ScimQuery): Promise<Found> {
  const matching = sql`${USERS} where ${conditionOf(filter, SEARCHABLE)}`;
  const users = await tx.all<ScimUser>(
    sql`select * from ${matching} order by created_at, id offset ${startIndex - 1} limit ${count}`,
  );
  const { total } = await tx.one<{ total: number }>(sql`select count(*) as total from ${matching}`);
  return { resources: users.map(resourceOf), total };
}

/** Those of these ids that are SCIM users' ids. */
export async function knownUserIds(tx: Tx, ids: string[]): Promise<string[]> {
  const users = await tx.all<{ id: string }>(sql`select id from ${USERS} where id = any(${ids.filter(isId)})`);
  return users.map(({ id }) => id);
}

/** The attributes that we read. The others are kept as they came, and mean nothing here: `roles` gives no role. */
const Given = z.looseObject({
  userName: prose(MAX_SCIM_NAME_CHARS).trim().min(1),
  externalId: prose(MAX_SCIM_NAME_CHARS).nullish(),
  active: Flag.nullish(),
  emails: z.array(z.looseObject({ primary: Flag.nullish() })).nullish(),
});
type Given = z.infer<typeof Given>;

const NOT_KEPT = ["id", "meta", "schemas", "groups", "password", "active"];

function addressOf({ emails, userName }: Given): string | null {
  const preferred = [emails?.find(({ primary }) => primary), emails?.find(({ type }) => type === "work"), emails?.[0]];
  const addresses = [...preferred.map((one) => one?.value), userName].map((one) => emailAddress.safeParse(one).data);
  return addresses.find((address) => address && !isServiceAddress(address)) ?? null;
}

function nameOf({ displayName, name, userName }: Given): string {
  const { formatted, givenName, familyName } = objectOf(name);
  const joined = [givenName, familyName].filter((part) => typeof part === "string").join(" ");
  return [displayName, formatted, joined, userName].map((one) => label.safeParse(one).data).find(Boolean) ?? "Unnamed";
}

const userUri = (id: string): string => `countersign://scim-users/${id}`;

/** The member that a SCIM user is now, if any. */
async function memberOf(
  tx: Tx,
  current: ScimUser | undefined,
  identifiers: Identifiers,
  active: boolean,
): Promise<string | null> {
  if (current?.memberId && !current.isRemoved) return current.memberId;
  const found = await matchingMember(tx, identifiers);
  if (!found?.userId) return found?.id ?? null;
  if (active) throw scimRefusal("uniqueness", `The user ${found.userId} has this address or identity already.`);
  return null;
}

/** Creates a user, or replaces `current`. */
export async function saveScimUser(tx: WriteTx, by: Actor, body: unknown, current?: ScimUser): Promise<Resource> {
  const given = parseInput(Given, body);
  const attributes = Object.fromEntries(
    Object.entries(given).filter(([key, value]) => value !== null && !NOT_KEPT.includes(key)),
  );
  if (JSON.stringify(attributes).length > MAX_SCIM_USER_CHARS)
    throw new Refusal("invalid_input", `A user's attributes may have ${MAX_SCIM_USER_CHARS} characters at most.`);
  const [userName, externalId, email] = [given.userName.toLowerCase(), given.externalId || null, addressOf(given)];
  const active = given.active ?? current?.active ?? true;
  const live = await memberOf(tx, current, { userName, externalId, email }, active);
  const id = current?.id ?? live ?? randomUUID();

  const { namesake, count } = await tx.one<{ namesake: string | null; count: number }>(sql`
    select (select id from ${USERS} where user_name = ${userName}) as namesake, count(*) from tenant.scim_users`);
  if (namesake && namesake !== id && namesake !== live)
    throw scimRefusal("uniqueness", "Another user has this userName.");
  if (!current && count >= MAX_SCIM_USERS)
    throw new Refusal("conflict", `A tenant can have at most ${MAX_SCIM_USERS} SCIM users.`);

  const formerId = current?.memberId ?? null;
  if (!active) await removeLeaver(tx, by, live, email);
  const person = { id: current ? randomUUID() : id, email, name: nameOf(given), formerId };
  const memberId = live ?? (active ? await provision(tx, by, person) : formerId);
  const digest = digestOf(attributes);
  if (current && current.active === active && formerId === memberId && digestOf(current.attributes) === digest)
    return resourceOf(current);
  await tx.run(sql`
    insert into tenant.scim_users (id, user_name, external_id, email, active, attributes, member_id, created_at, modified_at)
    values (${id}, ${userName}, ${externalId}, ${email}, ${active}, ${attributes}, ${memberId},
      ${current?.createdAt ?? tx.now}, ${tx.now})
    on conflict (tenant_id, id) do update
    set user_name = excluded.user_name, external_id = excluded.external_id, email = excluded.email,
      active = excluded.active, attributes = excluded.attributes, member_id = excluded.member_id, modified_at = ${tx.now}`);
  await append(tx, by, {
    type: "scim_user.saved",
    subject: userUri(id),
    data: { member: memberId, active, digest },
  });
  if (current && formerId !== memberId) await syncTeams(tx, by, sql`${id} = any(s.users)`);
  const [createdAt, isRemoved] = [
    current?.createdAt ?? tx.now,
    memberId !== live && memberId !== person.id && memberId !== null,
  ];
  return resourceOf({ id, attributes, active, isRemoved, createdAt, modifiedAt: tx.now });
}

export async function deleteScimUser(tx: WriteTx, by: Actor, id: string): Promise<void> {
  const user = await requireScimUser(tx, id);
  await removeLeaver(tx, by, await memberOf(tx, user, user, false), user.email);
  await tx.run(sql`delete from tenant.scim_users where id = ${id}`);
  await tx.run(sql`update tenant.scim_groups set users = array_remove(users, ${id}) where ${id} = any(users)`);
  await append(tx, by, { type: "scim_user.deleted", subject: userUri(id) });
}
