import { NewStructure, readStructure, Structure } from "#kits";
import type { Services } from "../services.ts";
import { type Api, readAs } from "./route.ts";

export function structureRoutes(api: Api, services: Services): void {
  api.get(
    "/structure",
    { schema: { summary: "Read the pack's sections, documents and checks", response: { 200: Structure } } },
    (request) => readAs(services, request, "read", readStructure),
  );

  api.put(
    "/structure",
    {
      schema: {
        summary: "Replace the pack's structure. Open requests to file become void",
        body: NewStructure,
        response: { 200: Structure },
      },
    },
    async ({ principal, body }) =>
      (await services.invoker.invoke(principal, "set_pack_structure", body)).output as Structure,
  );
}
