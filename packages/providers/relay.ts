import { filterChannel, type HostChannel, OUR_SCHEMES, type Relay, type ResourceLink } from "#catalog";
import { type Json, type Principal, Refusal, UPSTREAM_LIST_MS } from "#core";
import { type Budget, filtered, limitsFields, type Member, type Target } from "#policy";
import type { HttpServiceClient } from "./client.ts";
import type { McpDriver } from "./driver.ts";
import type { LoadedProvider } from "./loaded.ts";
import type { AcceptedDefinition, Kind } from "./record.ts";
import { ownUri } from "./uris.ts";

const targetOf = (kind: "resource" | "prompt", name: string): Target => ({
  names: [`${kind}:${name}`],
  key: name,
  effect: "read",
});

/** An MCP server's resources and prompts, under the provider's policy. */
export function relayOf(
  { provider, definitions, evaluator, drivers, guard }: LoadedProvider,
  driver: McpDriver,
): Relay {
  const usable = (by: Member, kind: Kind, budget?: Budget): Promise<AcceptedDefinition[]> =>
    evaluator.visible(
      by,
      provider.entries.filter((entry) => entry.kind === kind && !entry.heldBack),
      ({ givenName }) => targetOf(kind === "prompt" ? kind : "resource", givenName),
      budget,
    );
  const keyOfPrompt = async (by: Member, name: string): Promise<string | undefined> =>
    (await usable(by, "prompt")).find(({ givenName }) => givenName === name)?.key;

  const mayBeOffered = (uri: string): boolean =>
    definitions.resources && ownUri(provider.namespace, uri) !== undefined && !OUR_SCHEMES.test(uri);

  function call<T>(by: Principal, send: (client: HttpServiceClient) => Promise<T>): Promise<T> {
    const client = drivers.client(provider, by);
    return drivers.whileOpen(by, () => guard(client, send(client)));
  }

  async function request(
    by: Principal,
    target: Target,
    method: string,
    params: Json,
    channel?: HostChannel,
  ): Promise<Json> {
    const { rules } = await evaluator.admit(by, target);
    // Completion values belong to no field, so they cannot be filtered and are withheld.
    if (method === "completion/complete" && rules.some(limitsFields)) return { completion: { values: [] } };
    const result = await call(by, (client) => driver.request(client, method, params, filterChannel(rules, channel)));
    return filtered(by.tenantId, rules, "result", result);
  }

  return {
    offers: async (by, uri) => mayBeOffered(uri) && evaluator.allows(by, targetOf("resource", uri)),
    prompts: async (by, budget) =>
      (await usable(by, "prompt", budget)).map(({ key, givenName }) => ({
        ...definitions.prompts.find(({ name }) => name === key),
        name: givenName,
      })),
    templates: async (by, budget) =>
      (await usable(by, "template", budget))
        .filter(({ givenName }) => !OUR_SCHEMES.test(givenName))
        .map(({ key, givenName }) => ({
          name: key,
          ...definitions.templates.find(({ uriTemplate }) => uriTemplate === key),
          uriTemplate: givenName,
        })),
    async listResources(by, budget) {
      if (!definitions.resources || !(await evaluator.mayAllowResources(by, budget))) return [];
      const listed = await call(by, (client) =>
        driver.listResources(client, AbortSignal.timeout(UPSTREAM_LIST_MS)),
      ).catch(() => []);
      const links = (listed as unknown as ResourceLink[]).filter(({ uri }) => mayBeOffered(uri));
      return (await evaluator.visible(by, links, ({ uri }) => targetOf("resource", uri), budget)).map((link) => ({
        ...link,
        title: link.title ?? link.name,
      }));
    },
    readResource: (by, uri, channel) => request(by, targetOf("resource", uri), "resources/read", { uri }, channel),
    getPrompt: async (by, name, given, channel) =>
      request(
        by,
        targetOf("prompt", name),
        "prompts/get",
        { name: await keyOfPrompt(by, name), arguments: given },
        channel,
      ),
    async complete(by, { ref, ...rest }) {
      if (ref.type === "ref/resource")
        return request(by, targetOf("resource", ref.uri), "completion/complete", { ref, ...rest });
      const name = await keyOfPrompt(by, ref.name);
      if (!name) throw new Refusal("not_found", "There is no such prompt.");
      return request(by, targetOf("prompt", ref.name), "completion/complete", { ref: { ...ref, name }, ...rest });
    },
    watch: async (by, uri, changed) =>
      definitions.resources && (await evaluator.mayAllowResources(by))
        ? driver.watch(drivers.client(provider, by), uri, changed)
        : () => {},
  };
}
