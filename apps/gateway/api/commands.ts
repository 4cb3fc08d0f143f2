import { z } from "zod";
import { MAX_LABEL_CHARS, pageThrough, Refusal } from "#core";
import type { Services } from "../services.ts";
import { type Api, Json, Paging, pageSchema } from "./route.ts";

const Described = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string(),
  effect: z.enum(["read", "write", "consequential"]),
  inputSchema: Json,
  outputSchema: Json,
});

const ByName = z.object({ name: z.string() });

export function commandRoutes(api: Api, { catalog, invoker }: Services): void {
  api.get(
    "/commands",
    {
      schema: {
        summary: "Search the commands that you may run",
        querystring: Paging.extend({ q: z.string().max(MAX_LABEL_CHARS).default("") }),
        response: { 200: pageSchema(Described) },
      },
    },
    async ({ principal, query }) =>
      pageThrough(`${principal.tenantId}/commands`, catalog.commandsFor(principal, query.q), query),
  );

  api.get(
    "/commands/:name",
    { schema: { summary: "Describe a command", params: ByName, response: { 200: Described } } },
    async ({ principal, params }) => {
      const command = catalog.commandsFor(principal).find(({ name }) => name === params.name);
      if (!command) throw new Refusal("not_found", "There is no such command, or it is not yours to run.");
      return command;
    },
  );

  api.post(
    "/commands/:name",
    {
      schema: {
        summary: "Run a command, with its input as the body. A repeat carries the header Countersign-Repeat",
        params: ByName,
        body: Json.optional(),
        response: { 200: Json },
      },
    },
    async ({ principal, params, body }, reply) => {
      const { output, repeat } = await invoker.invoke(principal, params.name, body);
      if (repeat) reply.header("countersign-repeat", "true");
      return output;
    },
  );
}
