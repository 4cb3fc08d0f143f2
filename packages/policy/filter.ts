import type { PolicyRule } from "#api";
import { isRecord, type Json } from "#core";
import { Filter } from "./fields.ts";
import { filters } from "./judge.ts";

/** An operation's `{status, body, next?}`. After a cut, the next page would skip rows, so none is offered. */
export function filterAnswer(rules: PolicyRule[], output: Json): Json {
  if (!rules.some(filters)) return output;
  const filter = new Filter(rules);
  const { next, ...rest } = output;
  const isBytes = typeof (output.body as Json | null)?.base64 === "string";
  const body = isBytes ? (filter.withheld ?? output.body) : filter.json(output.body);
  const truncated = filter.truncated ?? output.truncated;
  return { ...rest, body, ...(truncated ? { truncated } : next ? { next } : {}) };
}

/** An output of our own that is one record, or lists them in one field. A cut is added to its notes in `incomplete`. */
export function filterRecords(rules: PolicyRule[], output: Json, field: string | null): Json {
  if (!rules.some(filters)) return output;
  const filter = new Filter(rules);
  if (field === null) return filter.json(output) as Json;
  const filtered = { ...output, [field]: filter.json(output[field]) };
  if (!filter.truncated) return filtered;
  const note = `A list was cut to ${filter.truncated.rows} rows by the rule "${filter.truncated.rule}".`;
  return { ...filtered, incomplete: [...((output.incomplete as string[] | undefined) ?? []), note] };
}

/** An MCP result of a tool, a resource or a prompt. Under a rule about fields, whatever else it carries is left out. */
export function filterResult(rules: PolicyRule[], result: Json): Json {
  if (!rules.some(filters)) return result;
  const filter = new Filter(rules);
  const { structuredContent, isError } = result;
  // A result of the wrong shape is still the answer to a call that ran, so it must not fail here.
  const [content, contents, messages] = [result.content, result.contents, result.messages].map((list) =>
    list === undefined ? undefined : [list].flat().filter(isRecord),
  );
  const filtered = {
    isError,
    content: content?.map((block) => filter.content(block)),
    structuredContent: structuredContent && filter.json(structuredContent),
    contents: contents?.map((block) => filter.content(block)),
    messages: messages?.map(({ role, content }) => ({
      role,
      content: filter.content(isRecord(content) ? content : {}),
    })),
  };
  const { truncated } = filter;
  if (truncated) {
    const text = `A list was cut to ${truncated.rows} rows by the rule "${truncated.rule}". Ask for fewer.`;
    filtered.content?.push({ type: "text", text });
  }
  const present = Object.entries(filtered).filter(([, value]) => value !== undefined);
  const kept: { _meta?: object } = { ...(!filter.withheld && result), ...Object.fromEntries(present) };
  return truncated ? { ...kept, _meta: { ...kept._meta, "countersign/truncated": truncated } } : kept;
}
