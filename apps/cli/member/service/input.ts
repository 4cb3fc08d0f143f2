import { checkJson, isRecord, MAX_JSON_BODY_BYTES, parseMarkingInexact } from "#core";
import { Failure } from "../failure.ts";
import { readNamedFile } from "../files.ts";
import type { Json } from "./schema.ts";

export function checkName(name: string): void {
  if (name.startsWith("--")) throw new Failure("invalid_input", `Put the command's name before ${name}.`);
}

/** Names a value that could not be sent as it was typed. */
export function faultIn(input: unknown): string | undefined {
  try {
    checkJson(input);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** What `--input` gives, as it was typed and as a value. */
export async function readInput(option = "{}"): Promise<{ text: string; value: Json }> {
  const bytes = option.startsWith("@") ? await readNamedFile(option.slice(1), MAX_JSON_BODY_BYTES) : undefined;
  const refuse = (cause: string): Failure =>
    new Failure("invalid_input", `--input takes a JSON object, such as '{"period":"2026-Q3"}', or @FILE. ${cause}.`);
  let text: string;
  let value: unknown;
  try {
    text = bytes ? new TextDecoder("utf-8", { fatal: true }).decode(bytes) : option;
    value = parseMarkingInexact(text);
  } catch (error) {
    throw refuse((error as SyntaxError).message);
  }
  if (!isRecord(value)) throw refuse("This is another kind of value");
  const fault = faultIn(value);
  if (fault) throw new Failure("invalid_input", fault);
  return { text, value };
}
