import { z } from "zod";
import { Composition, compose, Validated } from "#composer";
import { MAX_PROMPT_ARGUMENT_CHARS, prose, Refusal } from "#core";
import { findModel, ModelInput, ModelView, stageModel } from "#motions";
import type { Services } from "../services.ts";
import { type Api, readAs } from "./route.ts";

export function composerRoutes(api: Api, services: Services): void {
  const { invoker, motions, accessLog } = services;

  api.post(
    "/motions/validation",
    {
      schema: {
        summary: "Check a motion, and preview its reads",
        body: z.object({ source: z.string() }),
        response: { 200: Validated },
      },
    },
    async ({ principal, body }) => Validated.parse((await invoker.invoke(principal, "validate_motion", body)).output),
  );

  api.post(
    "/motions/composition",
    {
      schema: {
        summary: "Have the organisation's model draft a motion. It commits nothing",
        body: z.object({ description: prose(MAX_PROMPT_ARGUMENT_CHARS).trim().min(1) }),
        response: { 200: Composition },
      },
    },
    ({ principal, body }) =>
      accessLog.around(principal, "compose", "motion", () => compose(motions, principal, body.description)),
  );

  api.get(
    "/model",
    { schema: { summary: "Read the organisation's model, without its key", response: { 200: ModelView } } },
    async (request) => {
      const model = await readAs(services, request, "read", findModel);
      if (!model) throw new Refusal("not_found", "The organisation has set no model.");
      return model;
    },
  );

  api.put(
    "/model",
    { schema: { summary: "Set the organisation's model", body: ModelInput, response: { 200: ModelView } } },
    async ({ principal, body }) =>
      ModelView.parse(
        (await invoker.invoke(principal, "set_model", await stageModel(motions, principal, body))).output,
      ),
  );

  api.delete("/model", { schema: { summary: "Remove the organisation's model" } }, async ({ principal }, reply) => {
    await invoker.invoke(principal, "remove_model", {});
    return reply.code(204).send();
  });
}
