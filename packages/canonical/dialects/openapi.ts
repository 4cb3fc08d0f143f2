import type { Json } from "#core";

export const inPath = (name: string): Json => ({ name, in: "path", required: true, schema: { type: "string" } });

export const inQuery = (name: string, type = "string"): Json => ({ name, in: "query", schema: { type } });

export const operation = (operationId: string, summary: string, parameters: Json[], more: Json = {}): Json => ({
  operationId,
  summary,
  parameters,
  responses: { "2XX": { description: "Done." } },
  ...more,
});

export const FIELDS_AS_BODY: Json = {
  requestBody: {
    required: true,
    content: { "application/json": { schema: { type: "object", additionalProperties: true } } },
  },
};
