import { randomUUID } from "node:crypto";
import type { Credential, Effect, KeyDemand, McpRevision, Policy, ProviderEventType, ServicePaging } from "#api";
import { CATALOG_URI } from "#catalog";
import { type Actor, digestOf, Refusal, sha256 } from "#core";
import { type Sql, sql, type Tx } from "#db";
import type { ServiceDefinition } from "#invoke";
import { append, recall, type WriteTx } from "#ledger";

export type Kind = "command" | "prompt" | "template";

/** The parts of a definition that planning a change needs. */
export interface DefinitionOutline {
  kind: Kind;
  key: string;
  hash: string;
  defaultEffect: Effect;
  /** The fields of its input, or null if the input may hold any. */
  fields: string[] | null;
}

export interface AcceptedDefinition extends DefinitionOutline {
  /** The name that it was given when it was first accepted. This never changes, even if an admin renames it. */
  givenName: string;
  /** The service has changed or dropped it since. */
  heldBack: boolean;
}

/** A provider's stored settings. Maps are keyed by the service's own keys. Large texts are referred to by digest. */
export interface ProviderRecord {
  kind: "mcp" | "openapi";
  url: string;
  specUrl: string | null;
  spec: string | null;
  namespace: string;
  effects: Record<string, Effect>;
  /** For each pattern among `effects`, the keys of the commands that it fitted when it was saved. */
  patternKeys?: Record<string, string[]>;
  names: Record<string, string>;
  pinned: string[];
  credential: Credential | null;
  secret: string | null;
  policy: Policy;
  /** An admin says that no call to this MCP server depends on its session. */
  stateless?: true;
  /** The revision that an admin chose for this MCP server. */
  protocol?: McpRevision;
  /** A CEL expression that is true when an answer reports a failure. The key is absent if there is none. */
  failedWhen?: string;
  /** How an admin says that this OpenAPI service pages. */
  paging?: ServicePaging;
  /** The API keys that its description demanded when it was last saved. They are in no hash. */
  keyDemands?: KeyDemand[];
  accepted: string;
  /** The digest of the service's current definitions, if they differ from the accepted ones. */
  offered: string | null;
  entries: AcceptedDefinition[];
  /** Whose account reads the definitions, when each member has their own. */
  reader: string;
}

export interface Provider extends ProviderRecord {
  tenantId: string;
  id: string;
  name: string;
  revision: string;
}

export const providerUri = (name: string): string => `${CATALOG_URI}providers/${name}`;

const own = <T>(map: Record<string, T>, key: string): T | undefined => (Object.hasOwn(map, key) ? map[key] : undefined);

export const nameOf = ({ names }: ProviderRecord, { kind, key, givenName }: AcceptedDefinition): string =>
  (kind === "command" && own(names, key)) || givenName;

/** Every name by which a policy rule can match this entry. */
export function policyNamesOf(record: ProviderRecord, entry: AcceptedDefinition): string[] {
  if (entry.kind === "command") return [...new Set([nameOf(record, entry), entry.givenName])];
  return [`${entry.kind === "prompt" ? "prompt" : "resource"}:${entry.givenName}`];
}

export const commandsOf = ({ entries }: ProviderRecord): AcceptedDefinition[] =>
  entries.filter(({ kind }) => kind === "command");

export const commandNamesOf = (record: ProviderRecord): string[] =>
  commandsOf(record).map((entry) => nameOf(record, entry));

/** The `hash` of a kit's command that calls a provider. The service publishes no definition of it to hash. */
export const BUILT_IN_HASH = "built-in";

export function serviceDefinitionOf(
  { name, url, credential, secret }: Provider,
  { key, hash }: Pick<AcceptedDefinition, "key" | "hash">,
): ServiceDefinition {
  return {
    provider: name,
    destination: url,
    credential: credential && { ...credential, version: secret?.slice(0, 16) ?? null },
    target: sha256(`${url} ${key}`),
    hash,
  };
}

async function select(tx: Tx, clauses: Sql): Promise<Provider[]> {
  const rows = await tx.all<Pick<Provider, "tenantId" | "id" | "name" | "revision"> & { record: ProviderRecord }>(
    sql`select tenant_id, id, name, revision, record from tenant.providers ${clauses}`,
  );
  return rows.map(({ record, ...row }) => ({ ...record, ...row }));
}

/** Oldest first. */
export const listProviders = (tx: Tx): Promise<Provider[]> => select(tx, sql`order by created_at, name`);

export async function findProvider(tx: Tx, name: string): Promise<Provider | undefined> {
  return (await select(tx, sql`where name = ${name}`))[0];
}

export function listDestinations(tx: Tx): Promise<Pick<Provider, "name" | "url">[]> {
  return tx.all(sql`select name, record ->> 'url' as url from tenant.providers order by name`);
}

/** What it takes to know whether a request needs a provider. */
export interface Offer {
  kind: Provider["kind"];
  commands: Set<string>;
}

export async function findOffer(tx: Tx, name: string): Promise<Offer | undefined> {
  const row = await tx.maybeOne<Pick<Provider, "kind" | "names"> & { keys: string[]; given: string[] }>(sql`
    select record ->> 'kind' as kind, record -> 'names' as names,
      jsonb_path_query_array(record, '$.entries[*] ? (@.kind == "command").key') as keys,
      jsonb_path_query_array(record, '$.entries[*] ? (@.kind == "command").givenName') as given
    from tenant.providers where name = ${name}`);
  if (!row) return undefined;
  const { kind, names, keys, given } = row;
  return { kind, commands: new Set(given.map((givenName, at) => own(names, keys[at] as string) || givenName)) };
}

export async function requireProvider(tx: Tx, name: string): Promise<Provider> {
  const provider = await findProvider(tx, name);
  if (!provider) throw new Refusal("not_found", "There is no such provider.");
  return provider;
}

export async function isCurrent(tx: WriteTx, { revision }: Provider): Promise<boolean> {
  return (await recall(tx, "providers", () => listRevisions(tx))).some((one) => one.revision === revision);
}

export function listRevisions(tx: Tx): Promise<Pick<Provider, "name" | "revision">[]> {
  return tx.all(sql`select name, revision from tenant.providers order by created_at, name`);
}

export function recordOf({
  tenantId: _tenant,
  id: _id,
  name: _name,
  revision: _revision,
  ...record
}: Provider): ProviderRecord {
  return record;
}

export async function writeProvider(
  tx: WriteTx,
  by: Actor,
  type: ProviderEventType,
  provider: Provider,
): Promise<void> {
  const { id, name, accepted, offered, policy } = provider;
  const record = recordOf(provider);
  await tx.run(sql`
    insert into tenant.providers (name, id, revision, record, created_at) values (${name}, ${id}, ${randomUUID()}, ${record}, ${tx.now})
    on conflict (tenant_id, name) do update set revision = excluded.revision, record = excluded.record`);
  await tx.run(sql`
    insert into tenant.provider_health (provider_id, read_at) values (${id}, ${tx.now}) on conflict do nothing`);
  const data = { accepted, offered, policy: digestOf(policy), settings: digestOf({ ...record, entries: [] }) };
  await append(tx, by, { type, subject: providerUri(name), data });
}
