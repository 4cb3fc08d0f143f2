import { type ObjectSchema, repairSchema, withoutHeaders } from "#catalog";
import type { CommandDefinition } from "../driver.ts";
import { headerFault } from "./header-marks.ts";
import { listedInput, listedOutput } from "./integers.ts";

/** An accepted tool with valid schemas. The stored definition, and so its hash, stays as its server wrote it. */
export function withValidSchemas(accepted: CommandDefinition): CommandDefinition {
  const { inputSchema, outputSchema } = accepted;
  return {
    ...accepted,
    inputSchema: repairSchema(inputSchema, "input").schema,
    ...(outputSchema && { outputSchema: listedOutput(repairSchema(outputSchema, "output").schema) }),
  };
}

/** Hosts drop a tool with an invalid `x-mcp-header`, so one that is accepted already is listed with none. */
export function describedInput(schema: ObjectSchema): ObjectSchema {
  const described = listedInput(schema);
  return headerFault(described) ? (withoutHeaders(described) as ObjectSchema) : described;
}
