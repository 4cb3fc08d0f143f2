import { z } from "zod";
import { type ObjectSchema, UpstreamError } from "#catalog";
import {
  checkDepth,
  digestOf,
  isRecord,
  MAX_DEFINITIONS_BYTES,
  MAX_LABEL_CHARS,
  MAX_PROVIDER_COMMANDS,
  MAX_UPSTREAM_LIST_ITEMS,
  Refusal,
} from "#core";
import type { CommandDefinition, Definitions } from "../driver.ts";
import { displayOf } from "./display.ts";
import { describe } from "./failures.ts";
import { itemsOf, NoList } from "./listing.ts";
import type { UpstreamSession } from "./session.ts";

/** Servers send `null` for what they mean to leave out. */
const optional = <T>(schema: z.ZodType<T>) =>
  schema
    .nullish()
    .transform((value) => value ?? undefined)
    .optional();
const text = optional(z.string());
const name = z.string().min(1);

/** Arguments are always an object, so a schema that allows one, or is left out, is taken to say so. */
function typedAsObject(given: unknown): unknown {
  const schema = given === undefined || given === null || given === true ? {} : given;
  // Servers written in PHP send an empty object as a list.
  if (Array.isArray(schema) && schema.length === 0) return { type: "object" };
  return isRecord(schema) && [schema.type ?? "object"].flat().includes("object")
    ? { ...schema, type: "object" }
    : given;
}

const objectSchema = z.preprocess(
  typedAsObject,
  z.custom<ObjectSchema>(
    (value) => isRecord(value) && value.type === "object",
    "must be a JSON Schema that allows an object",
  ),
);

const Tool = z.object({
  name,
  title: text,
  description: text,
  inputSchema: objectSchema,
  outputSchema: optional(z.record(z.string(), z.unknown())),
  annotations: optional(z.record(z.string(), z.unknown())),
  icons: z.unknown().optional(),
  _meta: z.unknown().optional(),
});
/** The experimental tasks of 2025-11-25 are another protocol than the extension that is relayed. */
const OlderTool = Tool.extend({
  execution: optional(
    z.object({ taskSupport: text.refine((value) => value !== "required", "the tasks of 2025-11-25 are not relayed") }),
  ),
});
const Prompt = z.object({
  name,
  title: text,
  description: text,
  arguments: optional(z.array(z.object({ name, description: text, required: optional(z.boolean()) }))),
});
const Template = z.object({ uriTemplate: name, name, title: text, description: text, mimeType: text });

function commandOf(tool: z.infer<typeof Tool>): CommandDefinition {
  const { annotations = {}, outputSchema } = tool;
  const reversible = annotations.destructiveHint === false ? "write" : "consequential";
  const definition: Omit<CommandDefinition, "hash"> = {
    key: tool.name,
    title: tool.title ?? (typeof annotations.title === "string" ? annotations.title : tool.name),
    description: tool.description ?? "",
    inputSchema: tool.inputSchema,
    // Hosts from before 2026 accept only an object schema here.
    ...(outputSchema?.type === "object" && { outputSchema: outputSchema as ObjectSchema }),
    defaultEffect: "consequential",
    suggestedEffect: annotations.readOnlyHint === true ? "read" : reversible,
    binding: { annotations },
  };
  const display = displayOf(tool);
  return { ...definition, hash: digestOf(definition), ...(display && { display }) };
}

/** Postgres stores neither NUL nor half of a surrogate pair. */
function storableBytes(item: unknown): number {
  checkDepth(item);
  const json = JSON.stringify(item, (key, value: unknown) => {
    if (/[\0\p{Cs}]/u.test(typeof value === "string" ? key + value : key))
      throw new Refusal("invalid_input", "It holds a NUL character or half of a surrogate pair.");
    return value;
  });
  return Buffer.byteLength(json);
}

/** All that a server offers. What cannot be used is left out and reported. */
export async function discover(session: UpstreamSession, signal: AbortSignal): Promise<Definitions> {
  const skipped = new Map<string, string>();
  let bytes = 0;

  async function read<T>(
    list: Parameters<typeof itemsOf>[1],
    schema: z.ZodType<T>,
    keyField: string,
    most: number,
  ): Promise<T[]> {
    const found = new Map<string, T>();
    const unusable = new Set<string>();
    for await (const item of itemsOf(session, list, signal)) {
      const key = String((isRecord(item) && item[keyField]) || "(no name)");
      // A server whose pages loop repeats its items.
      if (found.has(key) || unusable.has(key)) continue;
      try {
        const size = storableBytes(item);
        found.set(key, schema.parse(item));
        bytes += size;
      } catch (error) {
        const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
        const reason = issue ? `${issue.path.join(".")}: ${issue.message}` : (error as Error).message;
        unusable.add(key);
        skipped.set(printable(key), printable(reason));
      }
      if (found.size + unusable.size > most)
        throw new Refusal("too_large", `The server has more than ${most} ${list}.`);
      if (bytes > MAX_DEFINITIONS_BYTES)
        throw new Refusal("too_large", `The server's definitions are larger than ${MAX_DEFINITIONS_BYTES} bytes.`);
    }
    return [...found.values()];
  }

  /** A server that refuses to list its prompts or templates, or garbles the list, still has its tools. */
  const orNone =
    (method: string) =>
    (failure: unknown): never[] => {
      if (!(failure instanceof NoList || failure instanceof UpstreamError)) throw failure;
      skipped.set(method, printable(failure instanceof NoList ? failure.message : describe(failure)));
      return [];
    };

  const shape: z.ZodType<z.infer<typeof Tool>> = session.dialect === "modern" ? Tool : OlderTool;
  const { tools, prompts, resources } = session.capabilities;
  return {
    commands: tools ? await read("tools", shape.transform(commandOf), "name", MAX_PROVIDER_COMMANDS) : [],
    prompts: prompts
      ? await read("prompts", Prompt, "name", MAX_UPSTREAM_LIST_ITEMS).catch(orNone("prompts/list"))
      : [],
    templates: resources
      ? await read("resourceTemplates", Template, "uriTemplate", MAX_UPSTREAM_LIST_ITEMS).catch(
          orNone("resources/templates/list"),
        )
      : [],
    resources: Boolean(resources),
    skipped: [...skipped].map(([key, reason]) => ({ key, reason })),
  };
}

const printable = (value: string): string => value.slice(0, MAX_LABEL_CHARS).replace(/[\p{Cc}\p{Cs}]/gu, "\uFFFD");
