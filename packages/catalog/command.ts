import type { Effect } from "#api";
import type { Json, Permission } from "#core";
import type { PolicyEvaluator, Target } from "#policy";

/** The tools that replace a list of commands that is too long to show. No command may have their names. */
export const GENERIC_TOOLS = {
  search: "search_commands",
  describe: "describe_command",
  read: "run_read_command",
  write: "run_write_command",
  consequential: "run_consequential_command",
} as const;

export interface ObjectSchema extends Json {
  type: "object";
  properties?: Record<string, { type?: unknown }>;
  required?: string[];
}

/** What an MCP server says about how hosts should show one of its tools. */
export interface ToolDisplay {
  icons?: Json[];
  _meta?: Json;
}

/** A command's description. It has no handler, so that only `invoke` can run it. */
export interface Command {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly effect: Effect;
  readonly permission: Permission;
  /** Whether a connected host sees and may call it. */
  readonly forHosts: boolean;
  readonly inputSchema: ObjectSchema;
  readonly outputSchema: ObjectSchema;
  /** The tenant's provider that it belongs to. Null for a built-in command. */
  readonly provider: string | null;
  readonly keywords?: string | undefined;
  readonly display?: ToolDisplay | undefined;
  /** Always listed as a tool, even when the generic tools replace the rest. */
  readonly pinned: boolean;
  /** Its provider changed its definition, and no admin has accepted the change yet. */
  readonly heldBack: boolean;
  /** Its output is already an MCP tool result, and `outputSchema` describes that result's `structuredContent`. */
  readonly speaksMcp: boolean;
  /** Whether `null` for an optional argument is a value to send, as in a merge patch. */
  readonly keepsNull?: ((argument: string) => boolean) | undefined;
  /** Turns numbers that were given as text into numbers, for checks against the input schema. */
  readonly values?: Target["values"];
  /** The policy that says who may see and run it, if one does. All commands of a source have the same evaluator. */
  policy?(): { evaluator: PolicyEvaluator; target: Target };
  /** Whether results that no rule filters always fit `outputSchema`. A host that knows the schema rejects any other. */
  readonly keepsShape: boolean;
  /** The fields of its output that hold text which people or services wrote, as paths such as `decisions.comment`. */
  readonly storedText?: string[] | undefined;
  /** The result for a host that shows its model only text. */
  present(output: Json): string;
}
