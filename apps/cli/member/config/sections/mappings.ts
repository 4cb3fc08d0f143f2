import { z } from "zod";
import { Mapping, ProviderName } from "#api";
import type { Api } from "../../api.ts";
import { same } from "../compare.ts";
import type { Section, Step } from "../section.ts";

async function held(api: Api): Promise<Map<string, Mapping>> {
  const items = await api.list("GET /mappings");
  return new Map(items.map(({ provider, mapping }) => [provider, mapping]));
}

export const mappings: Section<Record<string, Mapping>> = {
  key: "mappings",
  schema: z.record(ProviderName, Mapping),

  read: async ({ api }) => Object.fromEntries(await held(api)),

  async plan(wanted, { api, prune, earlier, fault }) {
    const current = await held(api);
    const providers = (await api.list("GET /providers")).map(({ name }) => name);
    const stepsOn = (provider: string): Step[] =>
      earlier.filter(({ path: [section, name] }) => section === "providers" && name === provider);
    const isLeaving = (provider: string): boolean => stepsOn(provider).some(({ action }) => action === "remove");
    const steps: Step[] = [];
    for (const [provider, mapping] of Object.entries(wanted)) {
      const path = ["mappings", provider];
      const needs = stepsOn(provider);
      if (isLeaving(provider)) fault(path, "--prune would remove this provider");
      else if (needs.length === 0 && !providers.includes(provider)) fault(path, "there is no such provider");
      if (current.has(provider) && same(mapping, current.get(provider))) continue;
      const detail = [mapping.preset ?? [], Object.keys(mapping.objects ?? {})].flat().join(", ");
      const apply = (): Promise<unknown> =>
        api.call("PUT /mappings/:provider", { params: { provider }, body: mapping });
      steps.push({
        action: current.has(provider) ? "change" : "add",
        path,
        detail,
        before: current.get(provider),
        after: mapping,
        needs,
        apply,
      });
    }
    for (const provider of prune ? current.keys() : []) {
      // Removing a provider removes its mapping too.
      if (Object.hasOwn(wanted, provider) || isLeaving(provider)) continue;
      const apply = (): Promise<unknown> => api.send("DELETE /mappings/:provider", { params: { provider } });
      steps.push({ action: "remove", path: ["mappings", provider], before: current.get(provider), late: true, apply });
    }
    return steps;
  },
};
