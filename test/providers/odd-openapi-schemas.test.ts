import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, it } from "vitest";
import { schemaForHosts } from "#catalog";
import { checkerOf } from "../../packages/invoke/schema-checker.ts";
import { adapt } from "../../packages/providers/openapi/adapt.ts";
import { specOf } from "../../packages/providers/openapi/operations.ts";
import { anyInput, oddSchema } from "../support/upstreams/odd-schemas.ts";
import { hostFaults } from "../support/upstreams/odd-tools.ts";

it("skips an operation with an odd body, or lists it in a form that hosts take and can check a call", () => {
  const meta = new Ajv2020();
  let listed = 0;
  fc.assert(
    fc.property(oddSchema, oddSchema, oddSchema, anyInput, (schema, a, b, input) => {
      const post = { requestBody: { content: { "application/json": { schema } } } };
      const { commands, skipped } = specOf({ openapi: "3.1.0", paths: { "/": { post } }, $defs: { a, b } }).definitions;
      expect(commands.length + skipped.length).toBe(1);
      if (skipped.length > 0) return;
      listed += 1;
      const { inputSchema } = adapt(JSON.parse(JSON.stringify(commands[0])), { credential: null });
      const shown = schemaForHosts(inputSchema);
      expect(hostFaults({ inputSchema: shown })).toEqual([]);
      expect(meta.validateSchema(shown), meta.errorsText()).toBe(true);
      expect(checkerOf(inputSchema)(input)).toBeInstanceOf(Array);
    }),
    { seed: 16, numRuns: 200 },
  );
  expect(listed).toBeGreaterThan(100);
});
