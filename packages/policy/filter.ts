import type { PolicyRule } from "#api";
import { isRecord, type Json } from "#core";
import { inThread, inTurn } from "#threads";
import { Filter } from "./fields.ts";
import { filters } from "./judge.ts";
import { isQuick } from "./quick.ts";

/** Filters an HTTP operation's `{status, body, next?}`. If rows were cut, `next` would skip them, so it is dropped. */
export function filterAnswer(rules: PolicyRule[], output: Json, failedInput?: Json): Json {
  if (!rules.some(filters)) return output;
  const filter = new Filter(rules, failedInput);
  const { next, ...rest } = output;
  const isBytes = typeof (output.body as Json | null)?.base64 === "string";
  const body = isBytes ? (filter.withheld ?? output.body) : filter.json(output.body);
  const truncated = filter.truncated ?? output.truncated;
  return { ...rest, body, ...(truncated ? { truncated } : next ? { next } : {}) };
}

/** Filters an output that is one record, or lists records in `field`. If rows were cut, `incomplete` says so. */
export function filterRecords(rules: PolicyRule[], output: Json, field: string | null): Json {
  if (!rules.some(filters)) return output;
  const filter = new Filter(rules);
  if (field === null) return filter.json(output) as Json;
  const filtered = { ...output, [field]: filter.json(output[field]) };
  if (!filter.truncated) return filtered;
  const note = `A list was cut to ${filter.truncated.rows} rows by the rule "${filter.truncated.rule}".`;
  return { ...filtered, incomplete: [...((output.incomplete as string[] | undefined) ?? []), note] };
}

/** Filters an MCP tool, resource or prompt result. Under a rule that limits fields, unknown parts are dropped. */
export function filterResult(rules: PolicyRule[], result: Json, failedInput?: Json): Json {
  if (!rules.some(filters)) return result;
  const filter = new Filter(rules, failedInput);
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

/** What an output is: an MCP result, an HTTP answer, or Countersign's own with its records in a field or alone. */
export type OutputKind = "result" | "answer" | { records: string | null };

export function filterOutput(rules: PolicyRule[], kind: OutputKind, output: Json, failedInput?: Json): Json {
  if (typeof kind === "object") return filterRecords(rules, output, kind.records);
  return (kind === "result" ? filterResult : filterAnswer)(rules, output, failedInput);
}

/** Filters an output, in a thread if it is large. */
export async function filtered(
  tenantId: string,
  all: PolicyRule[],
  kind: OutputKind,
  output: Json,
  input?: Json,
): Promise<Json> {
  const rules = all.filter(filters);
  if (rules.length === 0) return output;
  const fields = rules.reduce(
    (sum, { hideFields = [], onlyFields = [] }) => sum + hideFields.length + onlyFields.length,
    0,
  );
  const hasFailed = kind === "result" ? output.isError === true : Number(output.status) >= 400;
  const failedInput = hasFailed ? input : undefined;
  if (isQuick(fields, [output, failedInput]))
    return inTurn(tenantId, () => filterOutput(rules, kind, output, failedInput));
  return inThread(tenantId, ["policy", "filter"], { rules, kind, output, failedInput }, { isPatient: true });
}
