import { z } from "zod";
import { dialectOf, listMappings, Mapping, mappedCommandNames, PRESETS } from "#canonical";
import { label } from "#core";
import type { Services } from "../services.ts";
import { type Api, Json, pageSchema, readAs } from "./route.ts";

const ByProvider = z.object({ provider: label });
const Saved = z.object({ provider: z.string(), commands: z.array(z.string()) });

export function mappingRoutes(api: Api, services: Services): void {
  const { invoker } = services;

  api.get(
    "/mappings",
    {
      schema: {
        summary: "List the providers' mappings",
        response: { 200: pageSchema(Saved.extend({ mapping: Json })) },
      },
    },
    async (request) => {
      const all = await readAs(services, request, "audit", listMappings);
      return { items: all.map((one) => ({ ...one, commands: mappedCommandNames(one) })), nextCursor: null };
    },
  );

  api.get(
    "/mappings/presets/:preset",
    {
      schema: {
        summary: "Read a preset's objects, and the OpenAPI description to register its provider with",
        params: z.object({ preset: z.enum(PRESETS) }),
        response: { 200: z.object({ objects: Json, spec: Json.optional() }) },
      },
    },
    async ({ params }) => {
      const { objects, spec } = dialectOf(params);
      return { objects, spec };
    },
  );

  api.put(
    "/mappings/:provider",
    {
      schema: {
        summary: "Check a provider's mapping, and save it",
        params: ByProvider,
        body: Mapping,
        response: { 200: Json },
      },
    },
    async ({ principal, params, body }) =>
      (await invoker.invoke(principal, "set_mapping", { ...params, mapping: body })).output,
  );

  api.delete(
    "/mappings/:provider",
    { schema: { summary: "Remove a provider's mapping", params: ByProvider } },
    async ({ principal, params }, reply) => {
      await invoker.invoke(principal, "remove_mapping", { ...params });
      return reply.code(204).send();
    },
  );
}
