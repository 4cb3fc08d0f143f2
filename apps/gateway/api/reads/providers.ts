import { dialectOf, listMappings, mappedCommandNames } from "#canonical";
import { onePage, pageThrough } from "#core";
import { listProviders, requireProvider, viewChange, viewCommands, viewInlineSpec } from "#providers";
import type { Services } from "../../services.ts";
import { found, type ReadsUnder } from "./request.ts";

export const providerReads = ({ providers }: Services): ReadsUnder<"providers" | "connections" | "mappings"> => ({
  "GET /providers": async ({ by, read }) =>
    onePage(await Promise.all((await read(listProviders)).map((provider) => providers.view(by, provider)))),
  "GET /providers/:name": ({ by, params }) => providers.view(by, params.name),
  async "GET /providers/:name/commands"({ params, query, read }) {
    const provider = await read((tx) => requireProvider(tx, params.name));
    return pageThrough(provider.id, viewCommands(provider, await providers.definitionsOf(provider), query.q), query);
  },
  "GET /providers/:name/policy": async ({ params, read }) =>
    (await read((tx) => requireProvider(tx, params.name))).policy,
  "GET /providers/:name/spec": ({ params, read }) => read((tx) => viewInlineSpec(tx, params.name)),
  "GET /providers/:name/change": async ({ params, query, read }) =>
    viewChange(providers.context, await read((tx) => requireProvider(tx, params.name)), query),
  "GET /connections": async ({ by }) => onePage(await providers.connections.list(by)),
  "GET /mappings": async ({ read }) =>
    onePage((await read(listMappings)).map((one) => ({ ...one, commands: mappedCommandNames(one) }))),
  "GET /mappings/:provider": async ({ params, read }) =>
    found(
      (await read(listMappings)).find(({ provider }) => provider === params.provider),
      "mapping",
    ).mapping,
  "GET /mappings/presets/:preset": async ({ params }) => dialectOf(params),
});
