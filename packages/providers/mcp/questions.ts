import { isSpecType } from "@modelcontextprotocol/client";
import { z } from "zod";
import type { HostChannel, Question } from "#catalog";
import { isRecord, type Json } from "#core";
import type { ServiceClient } from "../driver.ts";
import { withoutOurMarks } from "./exposed.ts";

/** Some servers list a tool only to a client that could answer its questions. */
export const ALL_CAPABILITIES = { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} };

export const Questions = z.record(
  z.string(),
  z.object({ method: z.string(), params: z.record(z.string(), z.unknown()).optional() }),
);

/** The answer to give when no host can be asked. Sampling cannot be declined, and gets an error instead. */
export function declined({ method }: Question, action: "decline" | "cancel" = "decline"): Json | undefined {
  if (method === "elicitation/create") return { action };
  return method === "roots/list" ? { roots: [] } : undefined;
}

function takes({ elicitation, sampling, roots }: HostChannel["capabilities"], { method, params }: Question): boolean {
  if (method === "roots/list") return Boolean(roots);
  if (method === "sampling/createMessage")
    return isSpecType.CreateMessageRequestParams(params) && Boolean(params.tools ? sampling?.tools : sampling);
  if (method !== "elicitation/create" || !elicitation || typeof params?.message !== "string") return false;
  // A host that declares elicitation with no mode supports forms.
  return Boolean(params.mode === "url" ? elicitation.url : elicitation.form || !elicitation.url);
}

/** SEP-1034: a form's defaults stand for the fields that are left out, and not every host fills them in. */
function withDefaults({ method, params }: Question, answer: Json | undefined): Json | undefined {
  const schema = method === "elicitation/create" && answer?.action === "accept" && params?.requestedSchema;
  if (!isRecord(schema) || !isRecord(schema.properties)) return answer;
  const defaults = Object.entries(schema.properties).flatMap(([name, field]) =>
    isRecord(field) && field.default != null ? [[name, field.default]] : [],
  );
  if (defaults.length === 0) return answer;
  return { ...answer, content: { ...Object.fromEntries(defaults), ...(isRecord(answer?.content) && answer.content) } };
}

/** Asks the host what it can be asked, and declines the rest. */
export async function answersTo(
  questions: Record<string, Question>,
  client: ServiceClient,
  channel: HostChannel | undefined,
): Promise<Record<string, Json | undefined>> {
  const all = Object.entries(questions);
  const put = new Map(
    all
      .filter(([, question]) => channel && takes(channel.capabilities, question))
      .map(([key, { method, params }]) => [key, { method, params: client.scrub(withoutOurMarks(params ?? {})) }]),
  );
  const given = new Map(channel && put.size > 0 ? Object.entries(await channel.ask(Object.fromEntries(put))) : []);
  return Object.fromEntries(
    all.map(([key, question]) => [
      key,
      withDefaults(question, given.get(key)) ?? declined(question, put.has(key) ? "cancel" : "decline"),
    ]),
  );
}
