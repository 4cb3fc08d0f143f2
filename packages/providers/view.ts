import { createTwoFilesPatch } from "diff";
import { connectorPlaceOf, type Difference, type ProviderCommandView, type ProviderView } from "#api";
import { teamNames } from "#approvals";
import {
  DIFF_TIMEOUT_MS,
  digestOf,
  holdsWords,
  type Page,
  type PageRequest,
  type Principal,
  pageThrough,
  Refusal,
} from "#core";
import type { Tx } from "#db";
import { freeFormWarnings, missingTeamWarnings } from "#policy";
import type { ProviderContext } from "./context.ts";
import { connectUrl } from "./credentials/connections.ts";
import { missingKeyWarnings } from "./credentials/missing-keys.ts";
import type { Definitions } from "./driver.ts";
import { chosenEffectOf, effectOf, patternWarnings } from "./effects.ts";
import { healthOf } from "./health.ts";
import { changeDigestOf } from "./plan.ts";
import { commandsOf, type Kind, nameOf, type Provider, policyNamesOf, requireProvider } from "./record.ts";
import { outlineOf, readDefinitions, readSpecText } from "./texts.ts";

function warningsOf(provider: Provider, { commands }: Definitions): string[] {
  return freeFormWarnings(provider.policy, () => {
    const schemas = new Map(commands.map(({ key, inputSchema }) => [key, inputSchema]));
    return commandsOf(provider).map((entry) => ({
      names: policyNamesOf(provider, entry),
      inputSchema: schemas.get(entry.key) ?? {},
    }));
  });
}

export async function viewProvider(
  context: ProviderContext,
  by: Principal,
  provider: Provider,
  definitions: Definitions,
): Promise<ProviderView> {
  const { skipped } = definitions;
  const { name, kind, url, specUrl, namespace, effects, names, pinned, credential, policy } = provider;
  return {
    ...{ name, kind, url, specUrl, namespace, effects, names, pinned, credential, policy, skipped },
    ...(connectorPlaceOf(url) ?? { connector: null, server: null }),
    credentialWarnings: missingKeyWarnings(provider.keyDemands ?? [], credential),
    warnings: [
      ...warningsOf(provider, definitions),
      ...(await missingTeamWarnings(policy, () => context.ledger.read(by.tenantId, teamNames))),
    ],
    effectWarnings: patternWarnings(provider),
    paging: provider.paging ?? null,
    failedWhen: provider.failedWhen ?? null,
    stateless: provider.stateless ?? false,
    protocol: provider.protocol ?? null,
    commandCount: commandsOf(provider).length,
    health: (await context.ledger.read(by.tenantId, (tx) => healthOf(tx, provider))) ?? null,
    changeDigest: changeDigestOf(provider),
    redirectUri: connectUrl(context.origin, by.tenantSlug, name),
  };
}

export function viewCommands(provider: Provider, { commands }: Definitions, query: string): ProviderCommandView[] {
  const byHash = new Map(commands.map((command) => [command.hash, command]));
  return commandsOf(provider)
    .map((entry) => {
      const { key, defaultEffect, heldBack } = entry;
      const { title = key, suggestedEffect = defaultEffect } = byHash.get(entry.hash) ?? {};
      const [name, effect] = [nameOf(provider, entry), effectOf(provider, entry)];
      return {
        name,
        key,
        title,
        effect,
        defaultEffect,
        suggestedEffect,
        effectChosen: chosenEffectOf(provider, entry) !== undefined,
        pinned: provider.pinned.includes(key),
        heldBack,
      };
    })
    .filter(({ name, key, title }) => holdsWords(`${name} ${key} ${title}`, query));
}

function itemsOf(
  definitions: Definitions,
): Map<string, { kind: Kind; key: string; version: string; whole: object | undefined }> {
  const wholes = [
    ...definitions.commands.map(({ hash: _hash, ...rest }) => rest),
    ...definitions.prompts,
    ...definitions.templates,
  ];
  return new Map(
    outlineOf(definitions).map(({ kind, key, hash }, index) => [
      `${kind} ${key}`,
      { kind, key, version: digestOf([hash, definitions.commands[index]?.display ?? null]), whole: wholes[index] },
    ]),
  );
}

/** What accepting the provider's new definitions would change, in pages. */
export async function viewChange(
  context: ProviderContext,
  provider: Provider,
  page: PageRequest,
): Promise<Page<Difference> & { digest: string }> {
  const { tenantId, accepted, offered, name } = provider;
  if (!offered) throw new Refusal("not_found", `${name} has no change that waits to be accepted.`);
  const before = itemsOf(await readDefinitions(context, tenantId, accepted));
  const after = itemsOf(await readDefinitions(context, tenantId, offered));
  const differing = [...new Map([...before, ...after])].filter(
    ([id]) => before.get(id)?.version !== after.get(id)?.version,
  );
  const digest = changeDigestOf(provider) as string;
  const { items, nextCursor } = pageThrough(`${tenantId}/${digest}`, differing, page);
  const deadline = Date.now() + DIFF_TIMEOUT_MS / 4;
  const differences = items.map(([id, { kind, key }]): Difference => {
    const [old = "", next = ""] = [before, after].map((side) =>
      side.has(id) ? `${JSON.stringify(side.get(id)?.whole, null, 2)}\n` : "",
    );
    const patch = createTwoFilesPatch("accepted", "offered", old, next, "", "", {
      timeout: Math.max(1, deadline - Date.now()),
    });
    const diff =
      patch?.slice(patch.indexOf("--- ")) ?? `${old.replace(/^(?=.)/gm, "-")}${next.replace(/^(?=.)/gm, "+")}`;
    return { kind, key, change: !old ? "added" : next ? "changed" : "removed", diff };
  });
  return { digest, items: differences, nextCursor };
}

export async function viewInlineSpec(tx: Tx, name: string): Promise<string> {
  const { spec } = await requireProvider(tx, name);
  if (!spec) throw new Refusal("not_found", "This provider was given no spec inline.");
  return readSpecText(tx, spec);
}
