import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Command, ObjectSchema } from "#catalog";
import { can, isRecord, type Json, type Principal } from "#core";
import { faultsAgainst, type Repeat, rulesOn } from "#invoke";
import { filters } from "#policy";

/** Some hosts show a model only a result's structure, so a repeat says so there too. */
const FIELD = "countersign_repeat";

const FIELD_SCHEMA = {
  type: "string",
  description: "Present only if this call did not run, because it had run before.",
};

/** The output schema that hosts are shown. Our own leave room to mark a repeat; a service's is shown as it is. */
export function shownOutputSchema({ outputSchema, speaksMcp, effect, provider }: Command): ObjectSchema {
  const mayRepeat = effect === "consequential" || provider !== null;
  if (speaksMcp || !mayRepeat) return outputSchema;
  return { ...outputSchema, properties: { ...outputSchema.properties, [FIELD]: FIELD_SCHEMA } };
}

function noticeOf({ approvalId, ranAt, mayRunAgain }: Repeat, by: Principal): string {
  const how = can(by, "write") ? `call request_again with the approval_id ${approvalId}` : "ask again in the console";
  const next = mayRunAgain ? `For a new run, ${how}; a person must approve it.` : "It can never run a second time.";
  return `This call had already run, at ${ranAt.toISOString()}, and did not run again. This is its stored result. ${next}`;
}

/** Whether a host that was shown the tool's output schema, if it was, would take this value. */
async function fits(by: Principal, command: Command, value: Json): Promise<boolean> {
  try {
    if (!command.speaksMcp || !command.keepsShape || (await rulesOn(by, command)).some(filters)) return true;
    return (await faultsAgainst(by.tenantId, command.outputSchema, value)).length === 0;
  } catch {
    return false;
  }
}

/** Marks a stored result as a repeat: at the start of its text and, if its schema allows, in its structured content. */
export async function markAsRepeat(
  result: CallToolResult,
  repeat: Repeat,
  command: Command,
  by: Principal,
): Promise<CallToolResult> {
  const notice = noticeOf(repeat, by);
  const { content = [], structuredContent, _meta } = result;
  const marked = isRecord(structuredContent) &&
    !(FIELD in structuredContent) && { [FIELD]: notice, ...structuredContent };
  const hasRoom = marked && (await fits(by, command, marked));
  const [first, ...rest] = content;
  return {
    ...result,
    // An upstream's blocks are left unchanged. Our own result is one text block, which begins with the notice.
    content:
      !command.speaksMcp && first?.type === "text"
        ? [{ ...first, text: `${notice}\n${first.text}` }, ...rest]
        : [{ type: "text", text: notice }, ...content],
    ...(hasRoom && { structuredContent: marked }),
    _meta: { ..._meta, "countersign/repeat": true },
  };
}
