import type { ConnectorFrame, ConnectorServer } from "#api";
import { CONNECTOR_RETURN_SECONDS, CONNECTOR_SILENCE_SECONDS, MAX_CONNECTOR_INSTANCES, toStorable } from "#core";
import { type Sql, sql, type Tx } from "#db";

export type Hello = Extract<ConnectorFrame, { type: "hello" }>;

/** One WebSocket of one instance. */
export interface Attachment {
  connectorId: string;
  instance: string;
  link: string;
}

/** An instance, as a call to one of its servers sees it. */
export interface Whereabouts {
  instance: string;
  /** Null if it cannot be reached. */
  link: string | null;
  isAttached: boolean;
  /** It was cut off a moment ago, and is probably attaching again. */
  isAwaited: boolean;
  /** Null if its file has no such server. */
  kind: ConnectorServer["kind"] | null;
}

const IS_HEARD = sql`heard_at > now() - make_interval(secs => ${CONNECTOR_SILENCE_SECONDS})`;
const RETURN_TIME = sql`now() + make_interval(secs => ${CONNECTOR_RETURN_SECONDS})`;

/** Whether a row of `tenant.connector_instances` is attached now. A replica that was killed leaves its `link` set. */
export const IS_ATTACHED: Sql = sql`(link is not null and awaited_until is null and ${IS_HEARD})`;

const rowOf = ({ connectorId, instance }: Attachment): Sql =>
  sql`connector_id = ${connectorId} and instance = ${instance}`;

/** Records a new link, and forgets instances that have gone. False if the connector has all the instances it may. */
export async function recordAttached(tx: Tx, attachment: Attachment, { version, servers }: Hello): Promise<boolean> {
  const { connectorId, instance, link } = attachment;
  await tx.run(sql`select pg_advisory_xact_lock(hashtext(${connectorId}))`);
  const others = sql`from tenant.connector_instances where connector_id = ${connectorId} and instance <> ${instance}`;
  const { count } = await tx.one<{ count: number }>(sql`select count(*) ${others} and ${IS_ATTACHED}`);
  if (count >= MAX_CONNECTOR_INSTANCES) return false;
  await tx.run(sql`
    delete ${others}
      and (link is null and coalesce(awaited_until < now(), true) or heard_at < now() - interval '10 minutes')`);
  await tx.run(sql`
    insert into tenant.connector_instances (connector_id, instance, link, version, servers)
    values (${connectorId}, ${instance}, ${link}, ${toStorable(version)}, ${JSON.stringify(toStorable(servers))})
    on conflict (tenant_id, connector_id, instance) do update set
      link = excluded.link, awaited_until = null, version = excluded.version, servers = excluded.servers,
      attached_at = now(), heard_at = now()`);
  return true;
}

/** False if the instance has another link by now. */
export async function recordHeard(tx: Tx, attachment: Attachment): Promise<boolean> {
  const heard = sql`
    update tenant.connector_instances set heard_at = now(), awaited_until = null
    where ${rowOf(attachment)} and link = ${attachment.link}`;
  return (await tx.run(heard)) > 0;
}

export async function recordDetached(tx: Tx, attachment: Attachment, mayReturn: boolean): Promise<void> {
  await tx.run(sql`
    update tenant.connector_instances set link = null, awaited_until = case when ${mayReturn} then ${RETURN_TIME} end
    where ${rowOf(attachment)} and link = ${attachment.link}`);
}

/** For a link whose replica takes no messages. If that replica is alive, its next heartbeat undoes this. */
export async function recordUnreachable(tx: Tx, link: string): Promise<void> {
  await tx.run(sql`
    update tenant.connector_instances set awaited_until = case when ${IS_HEARD} then ${RETURN_TIME} else now() end
    where link = ${link} and awaited_until is null`);
}

export async function isLinked(tx: Tx, link: string): Promise<boolean> {
  return (await tx.run(sql`select from tenant.connector_instances where link = ${link}`)) > 0;
}

/** Undefined if the tenant has no such connector. */
export async function findInstances(tx: Tx, connector: string, server: string): Promise<Whereabouts[] | undefined> {
  const found = await tx.maybeOne<{ id: string }>(sql`select id from tenant.connectors where name = ${connector}`);
  return (
    found &&
    tx.all(sql`
      select instance, case when awaited_until is null then link end as link, ${IS_ATTACHED} as is_attached,
        coalesce(awaited_until > now(), false) as is_awaited,
        (select one ->> 'kind' from jsonb_array_elements(servers) one where one ->> 'name' = ${server} limit 1) as kind
      from tenant.connector_instances where connector_id = ${found.id}`)
  );
}
