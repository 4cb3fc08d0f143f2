import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import type { Refusal } from "#core";
import type { Command, Outcome } from "#invoke";

const described = new WeakMap<Command, Tool>();

/** Annotations come from the effect, which `invoke` enforces, so they cannot lie. */
export function toolOf(command: Command): Tool {
  const { name, title, description, effect, inputSchema, outputSchema } = command;
  const tool =
    described.get(command) ??
    ({
      name,
      title,
      description,
      inputSchema,
      outputSchema,
      annotations: {
        title,
        readOnlyHint: effect === "read",
        destructiveHint: effect === "consequential",
        // A repeat of a consequential call gives its stored result.
        idempotentHint: effect !== "write",
        openWorldHint: false,
      },
    } as Tool);
  described.set(command, tool);
  return tool;
}

/** Some hosts show a model only the text and others only the structure, so each stands alone. */
export function resultOf({ command, output, repeat }: Outcome): CallToolResult {
  const preface = repeat ? "This call had already run, and did not run again.\n" : "";
  return {
    content: [{ type: "text", text: preface + command.present(output) }],
    structuredContent: output,
    ...(repeat && { _meta: { "countersign/repeat": true } }),
  };
}

export function refusalResult({ code, message, details }: Refusal): CallToolResult {
  return {
    isError: true,
    content: [{ type: "text", text: message }],
    _meta: { "countersign/refusal": { code, ...details } },
  };
}
