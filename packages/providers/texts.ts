import type { Credential } from "#api";
import { openRequests } from "#approvals";
import {
  digestOf,
  MAX_APPROVAL_SECONDS,
  MAX_DEFINITIONS_BYTES,
  MAX_PROVIDER_COMMANDS,
  Refusal,
  sha256,
  toStorable,
} from "#core";
import { sql, type Tx } from "#db";
import { parseInPieces } from "#threads";
import type { ProviderContext } from "./context.ts";
import type { Definitions } from "./driver.ts";
import type { DefinitionOutline, Provider } from "./record.ts";

type TextKind = "definitions" | "spec" | "secret";

export const NO_DEFINITIONS: Definitions = { commands: [], prompts: [], templates: [], resources: false, skipped: [] };

async function store(
  { db }: ProviderContext,
  tenantId: string,
  kind: TextKind,
  digest: string,
  text: string,
  outline?: object,
): Promise<string> {
  await db.withTenant(tenantId, "write", async (tx) => {
    if (
      await tx.run(sql`update tenant.provider_texts set stored_at = now() where kind = ${kind} and digest = ${digest}`)
    )
      return;
    await tx.run(sql`
      insert into tenant.provider_texts (kind, digest, text, outline) values (${kind}, ${digest}, ${text}, ${outline && JSON.stringify(outline)})
      on conflict do nothing`);
  });
  return digest;
}

async function read<T>(tx: Tx, kind: TextKind, digest: string, column: "text" | "outline"): Promise<T> {
  const row = await tx.maybeOne<{ value: T }>(sql`
    select ${column === "text" ? sql`text` : sql`outline`} as value from tenant.provider_texts where kind = ${kind} and digest = ${digest}`);
  if (!row)
    throw new Refusal("conflict", `The ${kind} that this names is no longer stored. Register the provider again.`, {
      forPeople: "What this change was made from is no longer stored. Make the change again on the provider's page.",
    });
  return row.value;
}

export function outlineOf({ commands, prompts, templates }: Definitions): DefinitionOutline[] {
  const read = { defaultEffect: "read" as const, fields: [] };
  return [
    ...commands.map(({ key, hash, defaultEffect, inputSchema: { properties, ...rest } }): DefinitionOutline => {
      const isOpen = !properties || rest.additionalProperties || rest.$ref || rest.allOf || rest.anyOf || rest.oneOf;
      return { kind: "command", key, hash, defaultEffect, fields: isOpen ? null : Object.keys(properties) };
    }),
    ...prompts.map(
      (prompt): DefinitionOutline => ({ kind: "prompt", key: prompt.name, hash: digestOf(prompt), ...read }),
    ),
    ...templates.map(
      (one): DefinitionOutline => ({ kind: "template", key: one.uriTemplate, hash: digestOf(one), ...read }),
    ),
  ];
}

/**
 * Stores definitions, and gives their digest, which does not depend on the order in which the service lists them.
 * `current` is the provider that they were read for, if it exists.
 */
export async function storeDefinitions(
  context: ProviderContext,
  tenantId: string,
  found: Definitions,
  current?: Pick<Provider, "accepted" | "offered">,
): Promise<string> {
  const { commands, ...rest } = found;
  const definitions = { commands, ...toStorable(rest) };
  const text = JSON.stringify(definitions);
  if (text.length > MAX_DEFINITIONS_BYTES || commands.length > MAX_PROVIDER_COMMANDS) {
    throw new Refusal(
      "too_large",
      `A provider may have ${MAX_PROVIDER_COMMANDS} commands, described in ${MAX_DEFINITIONS_BYTES / 2 ** 20} MiB.`,
    );
  }
  const outline = toStorable(outlineOf(definitions));
  const parts = {
    hashes: outline.map(({ hash }) => hash).sort(),
    resources: found.resources,
    skipped: definitions.skipped.map(({ key }) => key).sort(),
  };
  // Release 0.1.0 kept no icons or `_meta`. What it stored stands until something that it did keep has changed.
  const bare = digestOf(parts);
  if (bare === current?.accepted || bare === current?.offered) return bare;
  const displays = commands.flatMap(({ key, display }) => (display ? digestOf({ key, display }) : [])).sort();
  return store(context, tenantId, "definitions", digestOf({ ...parts, displays }), text, outline);
}

export const readOutline = (tx: Tx, digest: string): Promise<DefinitionOutline[]> =>
  read(tx, "definitions", digest, "outline");

export const readDefinitionsText = ({ ledger }: ProviderContext, tenantId: string, digest: string): Promise<string> =>
  ledger.read(tenantId, (tx) => read<string>(tx, "definitions", digest, "text"));

export async function readDefinitions(
  context: ProviderContext,
  tenantId: string,
  digest: string,
): Promise<Definitions> {
  return (await parseInPieces(tenantId, await readDefinitionsText(context, tenantId, digest))) as Definitions;
}

export const storeSpec = (context: ProviderContext, tenantId: string, text: string): Promise<string> =>
  store(context, tenantId, "spec", sha256(text), text);

export const readSpecText = (tx: Tx, digest: string): Promise<string> => read(tx, "spec", digest, "text");

/** A secret is stored for one origin and one use, so that no later change can send it elsewhere. */
const bindingOf = (url: string, credential: Credential): string =>
  digestOf({ origin: new URL(url).origin, credential });

/** Stores a secret. Gives an id that is the same for the same secret, and reveals nothing about it. */
export async function storeSecret(
  context: ProviderContext,
  tenantId: string,
  url: string,
  credential: Credential,
  secret: string,
): Promise<string> {
  const binding = bindingOf(url, credential);
  const stored = await context.ledger.read(tenantId, (tx) =>
    tx.all<{ id: string; sealed: string }>(sql`
      select digest as id, text as sealed from tenant.provider_texts where kind = 'secret' and outline ->> 'binding' = ${binding}`),
  );
  const id = await context.keyring.idOf(secret, `${tenantId} ${binding}`, stored);
  return store(context, tenantId, "secret", id, await context.keyring.seal(secret), { binding });
}

export async function secretFits(tx: Tx, id: string, url: string, credential: Credential): Promise<boolean> {
  return (await read<{ binding: string }>(tx, "secret", id, "outline")).binding === bindingOf(url, credential);
}

export async function readSecret(
  { ledger, keyring }: ProviderContext,
  { tenantId, secret }: Provider,
): Promise<string | undefined> {
  return secret
    ? keyring.open(await ledger.read(tenantId, (tx) => read<string>(tx, "secret", secret, "text")))
    : undefined;
}

const IN_USE = sql`exists (
  select from tenant.providers where digest in (record ->> 'accepted', record ->> 'offered', record ->> 'spec', record ->> 'secret'))`;

/** Deletes these, unless a provider still uses them. */
export async function dropTexts(tx: Tx, digests: (string | null)[]): Promise<void> {
  await tx.run(sql`delete from tenant.provider_texts where digest = any(${digests}) and not ${IN_USE}`);
}

/** Deletes texts stored for a change that was never made. They stay longer while one awaits approval. */
export async function sweepTexts(tx: Tx): Promise<void> {
  const awaited = (await openRequests(tx, { command: "set_provider" })).length > 0;
  await tx.run(sql`
    delete from tenant.provider_texts
    where not ${IN_USE} and stored_at < now() - make_interval(secs => ${awaited ? MAX_APPROVAL_SECONDS : 3_600})`);
}
