import { z } from "zod";
import type { Given } from "#api";
import { checkWhereProviderIs, connectorDestination, Policy, ProviderName, Registration } from "#api";
import { checkPolicy } from "#policy";
import type { Api } from "../../api.ts";
import type { Provider } from "../../providers.ts";
import { own } from "../../service/schema.ts";
import { shellLine } from "../../terminal/shell.ts";
import { changeOf, differing } from "../compare.ts";
import type { Exporting, Planning, Section, Step } from "../section.ts";
import { Credential, credentialChange, exportedCredential } from "./credential.ts";
import { exportedSpec, readSpecFile, specChange } from "./spec.ts";

/** The checks that need no list of the provider's commands. The server makes the rest on saving. */
const CheckedPolicy = Policy.superRefine(({ rules }, context) => {
  for (const [index, rule] of rules.entries()) {
    try {
      checkPolicy({ rules: [rule] }, []);
    } catch (error) {
      context.addIssue({ code: "custom", path: ["rules", index], message: (error as Error).message });
    }
  }
});

const [Mcp, OpenApi] = Registration.options;
const common = { credential: Credential, policy: CheckedPolicy.optional() };

const Written = z
  .discriminatedUnion(
    "kind",
    [
      Mcp.omit({ roles: true }).extend(common),
      OpenApi.omit({ roles: true })
        .extend({ ...common, specFile: z.string().optional() })
        .refine(
          // A connector's own file may name the description.
          ({ spec, specFile, connector }) =>
            spec === undefined ? Boolean(specFile ?? connector) : specFile === undefined,
          "give one of spec and specFile",
        ),
    ],
    "must be mcp or openapi",
  )
  .superRefine(checkWhereProviderIs);
type Written = z.infer<typeof Written>;

async function exported(provider: Provider, context: Exporting): Promise<object> {
  const { paging, kind, url, namespace, effects, names, pinned, policy, failedWhen, stateless } = provider;
  const { connector, server } = provider;
  const place = connector ? { connector, server } : kind === "mcp" ? { url } : { baseUrl: url };
  const source = { ...(kind === "openapi" && (await exportedSpec(provider, context))), ...place };
  const credential = connector ? undefined : exportedCredential(provider);
  // Parsing puts each rule's keys in their usual order.
  return {
    kind,
    ...source,
    namespace,
    effects,
    names,
    pinned,
    ...(paging && { paging }),
    ...(failedWhen && { failedWhen }),
    ...(stateless && { stateless }),
    ...(provider.protocol && { protocol: provider.protocol }),
    credential,
    policy: Policy.parse(policy),
  };
}

/** The file may name a command as members see it, where the server keeps the upstream's key. */
async function byKey(api: Api, { name, namespace }: Provider, { effects, names, pinned }: Written): Promise<object> {
  const commands = await api.list("GET /providers/:name/commands", { params: { name } });
  const keys = new Map([
    ...commands.map(({ key }) => [`${namespace}_${key}`, key] as const),
    ...commands.map((command) => [command.name, command.key] as const),
    ...commands.map(({ key }) => [key, key] as const),
  ]);
  const keyOf = (word: string): string => keys.get(word) ?? keys.get(own(names, word) ?? "") ?? word;
  const rekeyed = (map: object | undefined): object | undefined =>
    map && Object.fromEntries(Object.entries(map).map(([word, value]) => [keyOf(word), value]));
  return { effects: rekeyed(effects), names: rekeyed(names), pinned: pinned && [...new Set(pinned.map(keyOf))].sort() };
}

/** The settings that the file gives, under the keys that the server keeps. */
async function settingsOf(api: Api, wanted: Written, current: Provider | undefined): Promise<object> {
  const { paging, namespace, effects, names, pinned, policy, failedWhen, stateless, protocol } = wanted;
  const tuning = { effects, names, pinned: pinned?.toSorted() };
  const rekeyed = current && differing(tuning, current).length > 0 && (await byKey(api, current, wanted));
  return { paging, namespace, ...tuning, ...rekeyed, policy, failedWhen, stateless, protocol };
}

async function planOne(
  name: string,
  wanted: Written,
  current: Provider | undefined,
  context: Planning,
): Promise<Step[]> {
  const { api } = context;
  const path = ["providers", name];
  const { specFile, credential: written, ...body } = { specFile: undefined, spec: undefined, ...wanted };
  const spec = specFile === undefined ? body.spec : await readSpecFile(specFile, [...path, "specFile"], context);
  const { connector, server } = wanted;
  const address = wanted.kind === "mcp" ? wanted.url : wanted.baseUrl;
  const url = connector && server ? connectorDestination(connector, server) : address;
  if (current && current.kind !== wanted.kind)
    context.fault([...path, "kind"], `it is ${current.kind}. Remove it first`);
  const newOrigin = Boolean(current && address && new URL(address).origin !== new URL(current.url).origin);
  const { credential, detail } =
    credentialChange(written, current?.credential, newOrigin, [...path, "credential"], context) ?? {};
  const settings = await settingsOf(api, wanted, current);
  const specs = current && spec !== undefined ? await specChange(api, current, spec) : undefined;
  const retuned = differing(settings, current ?? {});
  const moved = url !== undefined && url !== current?.url;
  const changed = [...(current ? retuned : [wanted.kind]), moved && url, specs && "spec", detail].filter(Boolean);
  if (changed.length === 0) return [];
  const apply = async (): Promise<string | undefined> => {
    const saved = await api.call("PUT /providers/:name", {
      params: { name },
      body: { ...body, spec, credential } as Given<"PUT /providers/:name", "body">,
    });
    if (saved.changeDigest) return `Its new definitions are held back: ${shellLine(["providers", "diff", name])}`;
    return (
      [saved.health?.problem, saved.credentialWarnings, saved.effectWarnings, saved.warnings]
        .flat()
        .filter(Boolean)
        .join(" ") || undefined
    );
  };
  const sides = changeOf(
    [...retuned, moved ? "url" : "", specs ? "spec" : "", detail ? "credential" : ""],
    current && { ...current, spec: specs?.[0] },
    { ...settings, url, spec: specs?.[1], credential: written },
  );
  return [{ action: current ? "change" : "add", path, detail: changed.join(", "), ...sides, apply }];
}

export const providers: Section<Record<string, Written>> = {
  key: "providers",
  schema: z.record(ProviderName, Written),

  async read(context) {
    const held = await context.api.list("GET /providers");
    return Object.fromEntries(await Promise.all(held.map(async (one) => [one.name, await exported(one, context)])));
  },

  async plan(wanted, context) {
    const { api, prune } = context;
    const held = (await api.list("GET /providers")).map((one) => ({ ...one, pinned: one.pinned.toSorted() }));
    const steps: Step[] = [];
    for (const [name, written] of Object.entries(wanted)) {
      const current = held.find((provider) => provider.name === name);
      steps.push(...(await planOne(name, written, current, context)));
    }
    for (const { name, kind, url } of prune ? held.filter((provider) => !Object.hasOwn(wanted, provider.name)) : []) {
      const apply = (): Promise<unknown> => api.send("DELETE /providers/:name", { params: { name } });
      steps.push({ action: "remove", path: ["providers", name], before: { kind, url }, late: true, apply });
    }
    return steps;
  },
};
