import { randomUUID } from "node:crypto";
import { type CommandSettings, connectorPlaceOf, httpUrl, type Policy, type PreparedRegistration } from "#api";
import { covers, digestOf, isPattern, MAX_PROVIDERS, oneLine, type Principal, Refusal } from "#core";
import type { Tx } from "#db";
import { checkPolicyOf, policyForRoles, ruleReading } from "#policy";
import { patternKeysOf } from "./effects.ts";
import { checkFailedWhen } from "./failure.ts";
import { nameEntries, refuseName, type Taken } from "./names.ts";
import {
  type AcceptedDefinition,
  commandsOf,
  type DefinitionOutline,
  findProvider,
  listProviders,
  nameOf,
  type Provider,
  policyNamesOf,
  requireProvider,
} from "./record.ts";
import { credentialOfConnector, invalidField, secretRequired } from "./refusals.ts";
import { readOutline, secretFits } from "./texts.ts";
import { specUrlAt } from "./through-connector.ts";

export interface KitCommands {
  /** The kit commands that a provider's policy may name. */
  governedBy(provider: string): { names: string[]; fields: string[] }[];
}

/** A provider as it is and as a change would leave it. */
export interface Plan {
  current: Provider | undefined;
  next: Provider;
  /** The provider has moved, and its definitions have not been read from the new address yet. */
  unread?: boolean | undefined;
}

export function requireKind(current: Provider | undefined, kind: Provider["kind"]): void {
  if (current && current.kind !== kind)
    throw new Refusal("conflict", `${current.name} is of the kind ${current.kind}. Remove it first.`, {
      forPeople: `A provider of another kind is already named ${current.name}. Choose another name, or remove that one first.`,
    });
}

export const changeDigestOf = ({ id, accepted, offered }: Provider): string | null =>
  offered && digestOf({ id, accepted, offered });

/** Holds back each accepted entry that is not the same in what the service offers now. */
export async function withOffer(tx: Tx, provider: Provider, digest: string): Promise<Provider> {
  const hashes = new Set((await readOutline(tx, digest)).map(({ hash }) => hash));
  const entries = provider.entries.map((entry) => ({ ...entry, heldBack: !hashes.has(entry.hash) }));
  return { ...provider, entries, offered: digest === provider.accepted ? null : digest };
}

async function checkedPolicy(
  provider: Provider,
  policy: Policy,
  kitConnection: KitCommands | undefined,
): Promise<Policy> {
  const own = provider.entries.map((entry) => ({ names: policyNamesOf(provider, entry), fields: entry.fields }));
  await checkPolicyOf(provider.tenantId, policy, [...(kitConnection?.governedBy(provider.name) ?? []), ...own]);
  return policy;
}

/** No command may slip out of a rule by being renamed: the policy is reworded, or the new name is refused. */
async function policyFollowingNames(before: Provider, after: Provider): Promise<Policy> {
  const now = new Map(commandsOf(after).map((entry) => [entry.key, entry]));
  const renamed = commandsOf(before).flatMap((was) => {
    const is = now.get(was.key);
    return is && nameOf(after, is) !== nameOf(before, was)
      ? [{ was: policyNamesOf(before, was), is: policyNamesOf(after, is) }]
      : [];
  });
  if (renamed.length === 0) return before.policy;
  const reading = await ruleReading(before.tenantId, before.policy, "name");
  if (reading) {
    const message = `The rule "${reading.name}" reads command.name, so a new name would change it. Make it read command.key first.`;
    throw new Refusal("conflict", message, { rule: reading.name });
  }
  const rules = before.policy.rules.map((rule) => {
    const slipped = renamed.filter(({ was, is }) => covers(rule.commands, was) && !covers(rule.commands, is));
    const idle = (pattern: string): boolean =>
      slipped.some(({ was }) => covers([pattern], was)) &&
      !after.entries.some((entry) => covers([pattern], policyNamesOf(after, entry)));
    return {
      ...rule,
      commands: [...rule.commands.filter((pattern) => !idle(pattern)), ...slipped.map(({ is }) => is.at(-1) as string)],
    };
  });
  return { rules };
}

/** Works out changes to providers, and refuses those that cannot be. It writes nothing. */
export class ProviderPlanner {
  constructor(
    private readonly ours: (tx: Tx) => Promise<Taken["ours"]>,
    private readonly kitConnection?: KitCommands,
  ) {}

  async register(tx: Tx, by: Pick<Principal, "memberId">, prepared: PreparedRegistration): Promise<Plan> {
    const { name, kind, url, specUrl, spec, credential, secret, definitions, roles = ["author", "admin"] } = prepared;
    const current = await findProvider(tx, name);
    requireKind(current, kind);
    const isConnectors = connectorPlaceOf(url) !== undefined;
    if (isConnectors && credential) throw credentialOfConnector();
    if (specUrl && !httpUrl.safeParse(specUrl).success && !(isConnectors && specUrl === specUrlAt(url)))
      throw new Refusal(
        "invalid_input",
        "specUrl: must be an http or https URL, or that of the provider's own server.",
      );
    if (!current && (await listProviders(tx)).length >= MAX_PROVIDERS)
      throw new Refusal("conflict", `A tenant can have at most ${MAX_PROVIDERS} providers.`);
    if (
      secret
        ? !credential || !(await secretFits(tx, secret, url, credential))
        : credential && credential.type !== "oauth"
    ) {
      throw secretRequired();
    }
    if (
      current &&
      prepared.roles &&
      !prepared.policy &&
      digestOf(current.policy) !== digestOf(policyForRoles(roles)) &&
      current.policy.rules.some((rule) => rule.name !== "roles")
    ) {
      throw new Refusal(
        "conflict",
        "roles: this provider has a policy of its own by now. Change that, or leave roles out.",
        { forPeople: `${name} already exists, with a policy of its own. Change who may use it there.` },
      );
    }
    const first = {
      tenantId: tx.tenantId,
      id: randomUUID(),
      revision: "",
      effects: {},
      names: {},
      pinned: [],
      entries: [],
      accepted: definitions,
      offered: null,
      reader: by.memberId,
    };
    const namespace = prepared.namespace ?? current?.namespace ?? name;
    const policy = current && !prepared.roles && !prepared.policy ? current.policy : policyForRoles(roles);
    const base: Provider = {
      ...first,
      ...current,
      name,
      kind,
      url,
      specUrl,
      spec,
      credential,
      secret,
      namespace,
      policy,
      ...(prepared.keyDemands && { keyDemands: prepared.keyDemands }),
    };
    const earlier = namespace === current?.namespace ? current.entries : [];
    const named = await this.#tune(tx, base, earlier, prepared);
    const next = await withOffer(tx, named, definitions);
    const recheck = prepared.policy ?? (current && namespace !== current.namespace ? next.policy : undefined);
    return {
      current,
      unread: prepared.unread,
      next: recheck ? { ...next, policy: await checkedPolicy(next, recheck, this.kitConnection) } : next,
    };
  }

  async tune(tx: Tx, name: string, tuning: CommandSettings): Promise<Plan> {
    const current = await requireProvider(tx, name);
    const next = await this.#tune(tx, current, current.entries, tuning);
    return { current, next: await withOffer(tx, next, current.offered ?? current.accepted) };
  }

  async setPolicy(tx: Tx, name: string, policy: Policy): Promise<Plan> {
    const current = await requireProvider(tx, name);
    return { current, next: { ...current, policy: await checkedPolicy(current, policy, this.kitConnection) } };
  }

  async accept(tx: Tx, name: string, digest: string): Promise<Plan> {
    const current = await requireProvider(tx, name);
    if (!current.offered) throw new Refusal("conflict", `${name} has no change to accept.`);
    if (digest !== changeDigestOf(current)) {
      throw new Refusal("digest_mismatch", "That is not the digest of the change as it stands. Read the diff again.", {
        forPeople:
          "The service has changed again since this page showed the change. Read it again before you accept it.",
      });
    }
    const patterns = ["*", ...Object.keys(current.patternKeys ?? {})];
    const keys = new Set([...patterns, ...(await readOutline(tx, current.offered)).map(({ key }) => key)]);
    const kept = <T>(map: Record<string, T>): Record<string, T> =>
      Object.fromEntries(Object.entries(map).filter(([key]) => keys.has(key)));
    const { effects, names, pinned } = current;
    const base = {
      ...current,
      accepted: current.offered,
      offered: null,
      effects: kept(effects),
      names: kept(names),
      pinned: pinned.filter((key) => keys.has(key)),
    };
    return { current, next: await this.#tune(tx, base, current.entries, {}) };
  }

  /** Names the accepted definitions, and applies the admin's settings for them. */
  async #tune(tx: Tx, base: Provider, earlier: AcceptedDefinition[], tuning: CommandSettings): Promise<Provider> {
    const outline = await readOutline(tx, base.accepted);
    const offered = base.offered ? await readOutline(tx, base.offered) : [];
    const taken = await this.#taken(tx, base.name);
    const nobody = { command: new Set<string>(), prompt: new Set<string>(), template: new Set<string>() };
    const draft = {
      ...base,
      entries: nameEntries(base.namespace, outline, earlier, {}, { ours: nobody, others: nobody }),
    };
    const names = tuning.names ? byKeys(keyFinder(draft, offered, "names"), tuning.names) : base.names;
    const next = { ...base, names, entries: nameEntries(base.namespace, outline, earlier, names, taken) };

    const seen = new Set<string>();
    for (const entry of commandsOf(next)) {
      const name = nameOf(next, entry);
      const isNew = !earlier.some((one) => one.key === entry.key && nameOf(base, one) === name);
      if (isNew && taken.ours.command.has(name)) refuseName(name, "one of Countersign's own");
      if (taken.others.command.has(name) || seen.has(name)) refuseName(name, "another command's");
      seen.add(name);
    }
    const effectKey = keyFinder(next, offered, "effects");
    if (tuning.effects) next.effects = byKeys((given) => (isPattern(given) ? given : effectKey(given)), tuning.effects);
    const patternKeys = patternKeysOf(base, next);
    if (patternKeys) next.patternKeys = patternKeys;
    else delete next.patternKeys;
    if (tuning.pinned) next.pinned = [...new Set(tuning.pinned.map(keyFinder(next, offered, "pinned")))];
    if (tuning.stateless && next.kind !== "mcp")
      throw invalidField("stateless", "only an MCP server has sessions.", "Only an MCP server has sessions.");
    if (tuning.stateless) next.stateless = true;
    else if (tuning.stateless === false) delete next.stateless;
    if (tuning.protocol && next.kind !== "mcp")
      throw invalidField("protocol", "is only for an MCP server.", "Only an MCP server has this setting.");
    if (tuning.protocol) next.protocol = tuning.protocol;
    else if (tuning.protocol === null) delete next.protocol;
    if (tuning.paging && next.kind !== "openapi")
      throw invalidField("paging", "is only for an OpenAPI service.", "Only an OpenAPI service has this setting.");
    if (tuning.paging) next.paging = tuning.paging;
    else if (tuning.paging === null) delete next.paging;
    if (tuning.failedWhen === null) delete next.failedWhen;
    else if (tuning.failedWhen !== undefined) {
      await checkFailedWhen(next, tuning.failedWhen);
      next.failedWhen = tuning.failedWhen;
    }
    return { ...next, policy: await policyFollowingNames(base, next) };
  }

  async #taken(tx: Tx, except: string): Promise<Taken> {
    const others: Taken["others"] = { command: new Set(), prompt: new Set(), template: new Set() };
    for (const other of await listProviders(tx)) {
      if (other.name !== except) for (const entry of other.entries) others[entry.kind].add(nameOf(other, entry));
    }
    return { ours: await this.ours(tx), others };
  }
}

function byKeys<T>(keyOf: (given: string) => string, map: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(map).map(([given, value]) => [keyOf(given), value]));
}

/** Gives a function from a command's name to the service's own key. Before an account is connected, any key passes. */
function keyFinder(provider: Provider, offered: DefinitionOutline[], field: string): (given: string) => string {
  const commands = commandsOf(provider);
  const keys = new Map([
    ...commands.map((entry) => [entry.givenName, entry.key] as const),
    ...commands.map((entry) => [nameOf(provider, entry), entry.key] as const),
    ...[...offered, ...commands].map(({ key }) => [key, key] as const),
  ]);
  return (given) => {
    const key = keys.size === 0 ? given : keys.get(given);
    if (key !== undefined) return key;
    const some = commands
      .slice(0, 5)
      .map((entry) => nameOf(provider, entry))
      .join(", ");
    const missing = oneLine(given).slice(0, 100);
    throw invalidField(
      field,
      `there is no command ${missing}. Its commands have names such as ${some}.`,
      `The provider no longer has the command ${missing}.`,
    );
  };
}
