import type { z } from "zod";
import { declaredBy, EFFECTS, Named, PreparedRegistration, type ProviderEventType } from "#api";
import type { Command } from "#catalog";
import { digestOf, type Json, type Principal } from "#core";
import { controlCommand, type Loosening, writeCommand } from "#invoke";
import type { WriteTx } from "#ledger";
import { loosenedRules, ruleReading } from "#policy";
import { applyPlan, removeProvider } from "./apply.ts";
import { effectOf, type NamedCommand } from "./effects.ts";
import { targetOf } from "./health.ts";
import type { Plan, ProviderPlanner } from "./plan.ts";
import { commandsOf, nameOf, type Provider, requireProvider } from "./record.ts";

const NAMES_SHOWN = 100;
const NOT_READ =
  "The definitions at the new address have not been read yet: no stored secret goes there before this is approved. " +
  "They are read afterwards, and any that differ are held back until they are accepted.";

function summaryOf(provider: Provider): Json {
  const { kind, url, specUrl, namespace, effects, names, credential, policy, accepted } = provider;
  const ungated = commandsOf(provider).filter((entry) => effectOf(provider, entry) !== "consequential");
  const withoutApproval = ungated.slice(0, NAMES_SHOWN).map((entry) => nameOf(provider, entry));
  return {
    kind,
    url,
    specUrl,
    namespace,
    effects,
    names,
    credential,
    policy,
    ...(provider.paging && { paging: provider.paging }),
    ...(provider.failedWhen && { failedWhen: provider.failedWhen }),
    ...(provider.stateless && { stateless: true }),
    ...(provider.protocol && { protocol: provider.protocol }),
    definitions: accepted,
    commandsWithoutApproval: ungated.length,
    withoutApproval,
  };
}

/** Adding a provider always loosens control: it may be an existing service again, without that one's rules. */
async function looseningOf({ current, next, unread }: Plan): Promise<Loosening | undefined> {
  if (!current) return { title: `Add the provider ${next.name}`, facts: { after: summaryOf(next) } };
  const differs = (part: (provider: Provider) => object): boolean => digestOf(part(current)) !== digestOf(part(next));
  const rank = (provider: Provider, one: NamedCommand): number => EFFECTS.indexOf(effectOf(provider, one));
  // An admin can set the effect of a command that the provider does not offer yet. A pattern stands for all that it fits.
  const awaited = Object.keys({ ...current.effects, ...next.effects })
    .filter((key) => !next.entries.some((entry) => entry.key === key))
    .map((key) => ({ kind: "command", key, defaultEffect: "consequential" }) as const);
  const moves = [...commandsOf(next), ...awaited].map((one) => rank(next, one) - rank(current, one));
  // Whether policy depends on effects. Hidden fields do: a read may not name one in its text, and a write may.
  const effectCounts =
    next.policy.rules.some(({ hideFields }) => hideFields?.length) ||
    (await ruleReading(next.tenantId, next.policy, "effect"));
  const ways = [
    moves.some((move) => move < 0) && "an effect is lowered",
    moves.some((move) => move > 0) && Boolean(effectCounts) && "an effect that its policy depends on is raised",
    differs(targetOf) && "its address or credential changes",
    differs(({ namespace, names }) => ({ namespace, names })) && "commands are renamed",
    // This can loosen control, because a call that counts as failed can be asked for again.
    current.failedWhen !== next.failedWhen && "what counts as a failed call changes",
    !current.stateless && next.stateless === true && "approved calls may run in any session",
    // `next` repeats a value of the answer under another name, which may be that of a hidden field.
    differs(({ paging }) => ({ paging })) &&
      next.paging !== undefined &&
      next.policy.rules.some(({ hideFields }) => Boolean(hideFields?.length)) &&
      "its paging may show a hidden field",
    current.accepted !== next.accepted && "new definitions are accepted",
    loosenedRules(current.policy, next.policy).length > 0 && "its policy may allow more",
  ].filter((way) => way !== false);
  if (ways.length === 0) return undefined;
  const hashes = new Set(current.entries.map(({ hash }) => hash));
  const redefined = next.entries
    .filter(({ hash }) => !hashes.has(hash))
    .slice(0, NAMES_SHOWN)
    .map((entry) => nameOf(next, entry));
  return {
    title: `Change the provider ${next.name}: ${ways.join(", ")}`,
    facts: {
      before: summaryOf(current),
      after: summaryOf(next),
      redefined,
      ...(unread && { definitionsNotRead: NOT_READ }),
    },
  };
}

function changing<I extends Json & { name: string }>(
  about: { name: string; title: string; description: string; input: z.ZodType<I> },
  entryType: ProviderEventType,
  plan: (tx: WriteTx, by: Principal, input: I) => Promise<Plan>,
): Command {
  return controlCommand({
    ...about,
    output: Named,
    loosens: async (tx, by, input) => looseningOf(await plan(tx, by, input)),
    async run(tx, by, input) {
      await applyPlan(tx, by, entryType, await plan(tx, by, input));
      return { name: input.name };
    },
  });
}

export function providerCommands(planner: ProviderPlanner, removed: (provider: Provider) => void): Command[] {
  return [
    changing(
      {
        name: "set_provider",
        title: "Add or change a provider",
        description: "Saves a provider whose definitions and secret have been stored. PUT /providers/{name} does both.",
        input: PreparedRegistration,
      },
      "provider.changed",
      (tx, by, prepared) => planner.register(tx, by, prepared),
    ),
    changing(
      {
        ...declaredBy("PATCH /providers/:name"),
        title: "Set a provider's effects, names, pins and other settings",
        description: "Replaces those that are given.",
      },
      "provider.changed",
      (tx, _by, { name, ...tuning }) => planner.tune(tx, name, tuning),
    ),
    changing(
      {
        ...declaredBy("PUT /providers/:name/policy"),
        title: "Set a provider's policy",
        description: "Checks a policy, and replaces the provider's with it.",
      },
      "provider.policy_changed",
      (tx, _by, { name, policy }) => planner.setPolicy(tx, name, policy),
    ),
    changing(
      {
        ...declaredBy("POST /providers/:name/change/acceptance"),
        title: "Accept a provider's changed definitions",
        description: "Accepts the change whose diff has this digest, and releases what it held back.",
      },
      "provider.change_accepted",
      (tx, _by, { name, digest }) => planner.accept(tx, name, digest),
    ),
    writeCommand({
      ...declaredBy("DELETE /providers/:name"),
      title: "Remove a provider",
      description: "Removes a provider with its policy and credentials, and voids its open requests.",
      permission: "administer",
      output: Named,
      async run(tx, by, { name }) {
        const provider = await requireProvider(tx, name);
        await removeProvider(tx, by, provider);
        removed(provider);
        return { name };
      },
    }),
  ];
}
