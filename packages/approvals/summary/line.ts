import type { Json } from "#core";
import { ArgumentWriter } from "./arguments.ts";
import { wholeInput } from "./field.ts";
import { fillTemplate } from "./template.ts";

export interface Summarised {
  command: string;
  input: Json;
  schema: Json;
  template?: string | undefined;
  /** Facts of the subject that say more than the input does, such as the period of a draft. */
  facts?: Json;
  /** The fields that policy hides. */
  hidden?: string[];
}

/** One line of a call's key arguments. It is safe to show as it is wherever plain text is. */
export function summaryLine({ command, input, schema, template, facts, hidden = [] }: Summarised): string {
  const writer = new ArgumentWriter(command, hidden);
  const filled = template && fillTemplate(template, wholeInput(schema, input), writer);
  return filled || writer.fields(wholeInput(schema, { ...facts, ...input })) || "No arguments";
}
