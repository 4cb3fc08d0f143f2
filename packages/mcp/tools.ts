import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import type { Effect } from "#api";
import type { Command } from "#catalog";
import type { Principal, Refusal } from "#core";
import type { Outcome } from "#invoke";
import { markAsRepeat, shownOutputSchema } from "./repeat.ts";

/** Annotations come from the effect, which `invoke` enforces, so they cannot lie. */
export function annotationsOf(title: string, effect: Effect, outside: boolean): Tool["annotations"] {
  return {
    title,
    readOnlyHint: effect === "read",
    destructiveHint: effect === "consequential",
    // A repeat of a consequential call gives its stored result.
    idempotentHint: effect !== "write",
    openWorldHint: outside,
  };
}

export function toolOf(command: Command, by: Principal): Tool {
  const { name, title, description, effect, inputSchema, provider } = command;
  const annotations = annotationsOf(title, effect, provider !== null);
  return {
    name,
    title,
    description,
    inputSchema,
    ...(command.keepsShape(by) && { outputSchema: shownOutputSchema(command) }),
    annotations,
  } as Tool;
}

/** Some hosts show a model only the text and others only the structured content, so each holds the whole result. */
export function resultOf({ command, output, repeat, failed }: Outcome, by: Principal): CallToolResult {
  const result = command.speaksMcp
    ? (output as CallToolResult)
    : {
        content: [{ type: "text" as const, text: command.present(output) }],
        ...(failed ? { isError: true } : { structuredContent: output }),
      };
  return repeat ? markAsRepeat(result, repeat, command, by) : result;
}

export function refusalResult({ code, message, details }: Refusal): CallToolResult {
  const { forPeople: _words, faults: _faults, ...forModels } = details;
  return {
    isError: true,
    content: [{ type: "text", text: message }],
    _meta: { "countersign/refusal": { code, ...forModels } },
  };
}
