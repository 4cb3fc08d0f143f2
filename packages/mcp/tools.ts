import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import type { Effect } from "#api";
import { type Command, schemaForHosts } from "#catalog";
import {
  fence,
  isRecord,
  JSON_PIECE_CHARS,
  type Json,
  MAX_PART_BYTES,
  MAX_TWICE_SENT_CHARS,
  type Principal,
  type Refusal,
} from "#core";
import { type Outcome, withReasonArgument } from "#invoke";
import { inTurn, inTurns, isWithin, piecesOf } from "#threads";
import { withDataNotice, withRoomForNotice } from "./data-notice.ts";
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

export function toolOf(command: Command, isFiltered: boolean): Tool {
  const { name, title, description, effect, inputSchema, provider } = command;
  const annotations = annotationsOf(title, effect, provider !== null);
  return {
    name,
    title,
    description,
    inputSchema: withReasonArgument(command, schemaForHosts(inputSchema)),
    ...(command.keepsShape && !isFiltered && { outputSchema: withRoomForNotice(command, shownOutputSchema(command)) }),
    annotations,
    ...command.display,
  } as Tool;
}

/** The start of an output's JSON, if the whole is too long to be sent twice. */
function* startIfTooLong(output: Json): Generator<void, string | undefined> {
  let [start, chars] = ["", 0];
  for (const piece of piecesOf(output)) {
    if (chars < MAX_PART_BYTES) start += piece;
    chars += piece.length;
    if (chars > MAX_TWICE_SENT_CHARS) return start.slice(0, MAX_PART_BYTES).toWellFormed();
    yield;
  }
  return undefined;
}

const TOO_LONG =
  "This result is too large to give as text. All of it is in structuredContent. To read it, ask for less.";

/** Before 2026, structured content must be an object. Any other value goes under `result`, as the SDK puts it. */
function forLegacyHost(result: CallToolResult): CallToolResult {
  const { content = [], structuredContent: value } = result;
  if (value === undefined || isRecord(value)) return result;
  const hasText = Array.isArray(content) && content.some((block) => block?.type === "text");
  return {
    ...result,
    content: hasText ? content : [content, { type: "text" as const, text: JSON.stringify(value) }].flat(),
    structuredContent: { result: value },
  };
}

/** What a result's form depends on. */
export interface HostForm {
  isLegacy?: boolean;
  needsDataNotice?: boolean;
}

/**
 * Some hosts show a model only the text and others only the structured content, so each holds the whole result, unless
 * it is a service's answer that no model could read.
 */
export async function resultOf(
  { command, output, repeat, failed }: Outcome,
  by: Principal,
  { isLegacy, needsDataNotice }: HostForm = {},
): Promise<CallToolResult> {
  const mayBeLong = !command.speaksMcp && command.provider !== null && !isWithin(output, JSON_PIECE_CHARS);
  const start = mayBeLong ? await inTurns(by.tenantId, startIfTooLong(output)) : undefined;
  const text = (): string =>
    start ? `${TOO_LONG}\n${fence("the start of the result", start)}` : command.present(output);
  const result = command.speaksMcp
    ? (output as CallToolResult)
    : {
        content: [{ type: "text" as const, text: await inTurn(by.tenantId, text) }],
        ...(failed && { isError: true }),
        ...((!failed || start) && { structuredContent: needsDataNotice ? withDataNotice(command, output) : output }),
      };
  const shown = isLegacy ? forLegacyHost(result) : result;
  return repeat ? markAsRepeat(shown, repeat, command, by) : shown;
}

export function refusalResult({ code, message, details }: Refusal): CallToolResult {
  const { forPeople: _words, faults: _faults, ...forModels } = details;
  return {
    isError: true,
    content: [{ type: "text", text: message }],
    _meta: { "countersign/refusal": { code, ...forModels } },
  };
}
