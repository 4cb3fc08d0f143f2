import { randomUUID } from "node:crypto";
import type { Connector, ConnectorServer } from "#api";
import { MAX_CONNECTORS, type Principal, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { IS_ATTACHED } from "./presence.ts";
import { newConnectorToken } from "./token.ts";

export const connectorUri = (name: string): string => `countersign://connectors/${name}`;

type Registered = Pick<Connector, "name" | "createdBy" | "createdAt"> & { id: string };
type Instance = Connector["instances"][number] & { connectorId: string; attached: boolean; servers: ConnectorServer[] };

/** A connector as this package knows it, which is without the providers that lead to it. */
export type ConnectorState = Omit<Connector, "servers"> & { servers: ConnectorServer[] };

const registered = (tx: Tx): Promise<Registered[]> =>
  tx.all(sql`select id, name, created_by, created_at from tenant.connectors order by name`);

export async function listConnectors(tx: Tx): Promise<ConnectorState[]> {
  const all = await tx.all<Instance>(sql`
    select connector_id, instance as id, version, servers, attached_at as connected_at, heard_at as last_heard_at,
      ${IS_ATTACHED} as attached
    from tenant.connector_instances order by heard_at desc`);
  return (await registered(tx)).map(({ id, ...connector }) => {
    const own = all.filter(({ connectorId }) => connectorId === id);
    const attached = own.filter((one) => one.attached).sort((a, b) => +a.connectedAt - +b.connectedAt);
    // Where two instances differ on a server, the newer one is shown.
    const offered = (attached.length > 0 ? attached : own.slice(0, 1)).flatMap(({ servers }) => servers);
    return {
      ...connector,
      connected: attached.length > 0,
      lastHeardAt: own[0]?.lastHeardAt ?? null,
      instances: attached.map(({ id, version, connectedAt, lastHeardAt }) => ({
        id,
        version,
        connectedAt,
        lastHeardAt,
      })),
      servers: [...new Map(offered.map((server) => [server.name, server])).values()],
    };
  });
}

/** Refuses a token that cannot be made. Gives the id of the connector that it would replace, if any. */
export async function checkNewConnector(tx: Tx, name: string, replace = false): Promise<string | undefined> {
  const all = await registered(tx);
  const current = all.find((one) => one.name === name);
  if (current && !replace)
    throw new Refusal(
      "conflict",
      `The connector ${name} has a token. Choose another name, or replace that token (--replace in the CLI).`,
      { forPeople: `A connector is already named ${name}. Choose another name, or replace its token.` },
    );
  if (!current && all.length >= MAX_CONNECTORS)
    throw new Refusal("conflict", `A tenant can have at most ${MAX_CONNECTORS} connectors. Revoke one first.`);
  return current?.id;
}

/** Gives the token. */
export async function createConnector(tx: WriteTx, by: Principal, name: string, replace = false): Promise<string> {
  if (await checkNewConnector(tx, name, replace)) await revokeConnector(tx, by, name);
  const [id, { token, secretHash }] = [randomUUID(), newConnectorToken(tx.tenantId)];
  await tx.run(sql`
    insert into tenant.connectors (id, name, secret_hash, created_by, created_at)
    values (${id}, ${name}, ${secretHash}, ${by.memberId}, ${tx.now})`);
  await append(tx, by, { type: "connector.created", subject: connectorUri(name), data: { id } });
  return token;
}

export async function revokeConnector(tx: WriteTx, by: Principal, name: string): Promise<void> {
  const data = await tx.maybeOne<{ id: string }>(sql`delete from tenant.connectors where name = ${name} returning id`);
  if (!data) throw new Refusal("not_found", "There is no such connector.");
  await append(tx, by, { type: "connector.revoked", subject: connectorUri(name), data });
}
