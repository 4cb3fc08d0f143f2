import swagger from "@fastify/swagger";
import type { FastifyInstance } from "fastify";
import { serializerCompiler } from "fastify-type-provider-zod";
import type { z } from "zod";
import { parseInput, Refusal } from "#core";
import type { Guard } from "../http/bearer.ts";
import { countLargeMessages } from "../http/in-flight.ts";
import { recordRefusedCalls } from "../http/refused-calls.ts";
import type { Services } from "../services.ts";
import { API_PREFIX, openApiOptions } from "./openapi.ts";
import { registerOperations } from "./routes.ts";

export async function api(
  app: FastifyInstance,
  { services, guard }: { services: Services; guard: Guard },
): Promise<void> {
  await app.register(swagger, openApiOptions(services.origin));
  app.setSerializerCompiler(serializerCompiler);
  app.setValidatorCompiler<z.ZodType>(({ schema }) => (data) => {
    try {
      return { value: parseInput(schema, data ?? undefined) };
    } catch (error) {
      if (error instanceof Refusal) return { error };
      throw error;
    }
  });
  app.get("/api/openapi.json", { schema: { hide: true } }, async () => app.swagger());

  // The hook below requires a token for every route that is registered in this scope.
  await app.register(
    async (v1) => {
      v1.addHook("onRequest", (request, reply) => guard(request, reply, services.audiences.api));
      recordRefusedCalls(v1, services.accessLog, "api");
      countLargeMessages(v1, services.inFlight);
      await registerOperations(v1, services);
    },
    { prefix: API_PREFIX },
  );
}
