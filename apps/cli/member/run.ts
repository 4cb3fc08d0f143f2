import { MAX_JSON_BODY_BYTES } from "#core";
import { Failure } from "./failure.ts";
import { readNamedFile } from "./files.ts";
import { signedIn } from "./sign-in/session.ts";
import { type Answer, tell } from "./terminal/print.ts";

function checkObject(json: string): void {
  const refuse = (cause: string): Failure =>
    new Failure("invalid_input", `--input takes a JSON object, such as '{"period":"2026-Q3"}', or @FILE. ${cause}.`);
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw refuse((error as SyntaxError).message);
  }
  if (typeof value !== "object" || value === null || Array.isArray(value))
    throw refuse("This is another kind of value");
}

export async function run(name: string, { input }: { input: string }): Promise<Answer> {
  const bytes = input.startsWith("@") ? await readNamedFile(input.slice(1), MAX_JSON_BODY_BYTES) : undefined;
  const content = bytes ? new TextDecoder().decode(bytes) : input;
  checkObject(content);
  // Sent as it was typed: parsing and writing it again could change a number.
  const body = { type: "application/json", content };
  const response = await (await signedIn()).send("POST", `/commands/${encodeURIComponent(name)}`, { body });
  const output: unknown = await response.json();
  if (response.headers.has("countersign-repeat")) tell("This call had already run. Here is its stored result.");
  return { json: output, text: JSON.stringify(output, null, 2) };
}
