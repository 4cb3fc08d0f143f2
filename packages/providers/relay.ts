import { filterChannel, type HostChannel, type Relay, type ResourceLink } from "#catalog";
import { type Json, type Principal, Refusal, UPSTREAM_LIST_MS } from "#core";
import { filterResult, limitsFields, type Member, type Target } from "#policy";
import type { HttpServiceClient } from "./client.ts";
import type { McpDriver } from "./driver.ts";
import type { LoadedProvider } from "./loaded.ts";
import type { AcceptedDefinition, Kind } from "./record.ts";
import { ownUri } from "./uris.ts";

const OUR_SCHEMES = /^(compliance|approvals|countersign):/i;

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
  const usable = (by: Member, kind: Kind): AcceptedDefinition[] =>
    provider.entries.filter(
      (entry) =>
        entry.kind === kind &&
        !entry.heldBack &&
        evaluator.allows(by, targetOf(kind === "prompt" ? kind : "resource", entry.givenName)),
    );
  const keyOfPrompt = (by: Member, name: string): string | undefined =>
    usable(by, "prompt").find(({ givenName }) => givenName === name)?.key;

  const offers = (by: Member, uri: string): boolean =>
    definitions.resources &&
    ownUri(provider.namespace, uri) !== undefined &&
    !OUR_SCHEMES.test(uri) &&
    evaluator.allows(by, targetOf("resource", uri));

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
    const { rules } = evaluator.admit(by, target);
    // Completion values belong to no field, so they cannot be filtered and are withheld.
    if (method === "completion/complete" && rules.some(limitsFields)) return { completion: { values: [] } };
    return filterResult(
      rules,
      await call(by, (client) => driver.request(client, method, params, filterChannel(rules, channel))),
    );
  }

  return {
    offers,
    prompts: (by) =>
      usable(by, "prompt").map(({ key, givenName }) => ({
        ...definitions.prompts.find(({ name }) => name === key),
        name: givenName,
      })),
    templates: (by) =>
      usable(by, "template")
        .filter(({ givenName }) => !OUR_SCHEMES.test(givenName))
        .map(({ key, givenName }) => ({
          name: key,
          ...definitions.templates.find(({ uriTemplate }) => uriTemplate === key),
          uriTemplate: givenName,
        })),
    async listResources(by) {
      if (!definitions.resources || !evaluator.mayAllowResources(by)) return [];
      const listed = await call(by, (client) =>
        driver.listResources(client, AbortSignal.timeout(UPSTREAM_LIST_MS)),
      ).catch(() => []);
      return (listed as unknown as ResourceLink[])
        .filter(({ uri }) => offers(by, uri))
        .map((link) => ({ ...link, title: link.title ?? link.name }));
    },
    readResource: (by, uri, channel) => request(by, targetOf("resource", uri), "resources/read", { uri }, channel),
    getPrompt: (by, name, given, channel) =>
      request(by, targetOf("prompt", name), "prompts/get", { name: keyOfPrompt(by, name), arguments: given }, channel),
    async complete(by, { ref, ...rest }) {
      if (ref.type === "ref/resource")
        return request(by, targetOf("resource", ref.uri), "completion/complete", { ref, ...rest });
      const name = keyOfPrompt(by, ref.name);
      if (!name) throw new Refusal("not_found", "There is no such prompt.");
      return request(by, targetOf("prompt", ref.name), "completion/complete", { ref: { ...ref, name }, ...rest });
    },
    watch: (by, uri, changed) =>
      definitions.resources && evaluator.mayAllowResources(by)
        ? driver.watch(drivers.client(provider, by), uri, changed)
        : () => {},
  };
}
