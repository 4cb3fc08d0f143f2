/** The tools that stand in for a long list. No command may have their names. */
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

/** A command as everyone but `invoke` knows it: there is no handler here to call. */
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
  /** The tenant's provider that it belongs to. Null for one of ours. */
  readonly provider: string | null;
  readonly keywords?: string | undefined;
  /** Listed as a tool however many commands there are. */
  readonly pinned: boolean;
  /** Its definition changed after it was accepted. */
  readonly heldBack: boolean;
  /** Its output is an MCP tool's result already, and `outputSchema` is of that result's structure. */
  readonly speaksMcp: boolean;
  /** Whether `null` for an optional argument is a value to send, as in a merge patch. */
  readonly keepsNull?: ((argument: string) => boolean) | undefined;
  /** The input as its schema must see it, where a number may be given as text. */
  readonly values?: Target["values"];
  /** Whether policy lets a member see and run it. */
  allows(member: Member): boolean;
  /** Whether the member's results are sure to fit `outputSchema`, as hosts insist once they are shown one. */
  keepsShape(member: Member): boolean;
  /** The result for a host that shows its model only text. */
  present(output: Json): string;
}

import type { Effect } from "#api";
import type { Json, Permission } from "#core";
import type { Member, Target } from "#policy";
