import type { Policy } from "#api";
import { coverageOf, isRecord, type Json } from "#core";
import { limitsFields } from "./judge.ts";

const NAMES_SHOWN = 5;
const QUERY_NAME = /(^|_)(q|query|queries|[a-z]{1,5}ql|cypher|statements?|expression|pipeline|script|command|jq)(_|$)/;
const QUERY_WORDS = /\b(sql|soql|graphql|cypher|sparql|kql|jmespath|javascript|python)\b/i;

/** The first argument that looks as if it takes a query or a program, by its name or its description. */
function queryArgumentOf({ properties }: Json): string | undefined {
  return Object.entries(isRecord(properties) ? properties : {}).find(([name, schema]) => {
    const { type, enum: choices, description = "" } = isRecord(schema) ? schema : ({} as Json);
    if (choices || ["boolean", "integer", "number"].includes(type as string)) return false;
    const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
    return QUERY_NAME.test(words) || QUERY_WORDS.test(String(description));
  })?.[0];
}

/** One warning for each rule that limits the fields of a command whose caller can choose the answer's shape. */
export function freeFormWarnings(
  { rules }: Policy,
  commands: () => { names: string[]; inputSchema: Json }[],
): string[] {
  const limiting = rules.filter(limitsFields);
  if (limiting.length === 0) return [];
  const open = commands().flatMap(({ names, inputSchema }) => {
    const argument = queryArgumentOf(inputSchema);
    return argument ? [{ names, label: `${names[0]} (${argument})` }] : [];
  });
  return limiting.flatMap(({ name, commands: patterns }) => {
    const covers = coverageOf(patterns);
    const labels = open.filter(({ names }) => covers(names)).map(({ label }) => label);
    if (labels.length === 0) return [];
    const more = labels.length > NAMES_SHOWN ? ` and ${labels.length - NAMES_SHOWN} more` : "";
    return [
      `The rule "${name}" limits fields by name, but a free-form query can return a field under another name or inside a string. ` +
        `These seem to take one: ${labels.slice(0, NAMES_SHOWN).join(", ")}${more}. ` +
        "Keep the field from the service's own account, or deny the command.",
    ];
  });
}
