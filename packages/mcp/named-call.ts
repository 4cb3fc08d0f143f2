import { EFFECTS } from "#api";
import { GENERIC_TOOLS } from "#catalog";
import { isRecord, type Json } from "#core";

const ACTIONS = new Map([
  ["tools/call", "command"],
  ["resources/read", "read"],
  ["prompts/get", "prompt"],
]);

/** The action and the target under which a JSON-RPC message is recorded, if it is a call. It need not be valid. */
export function callIn({ method, params }: Json): [action: string, target: string] | undefined {
  const action = ACTIONS.get(method as string);
  if (!action) return undefined;
  const { name, uri, arguments: given } = isRecord(params) ? params : ({} as Json);
  const runs = EFFECTS.some((effect) => GENERIC_TOOLS[effect] === name) && isRecord(given) ? given.name : undefined;
  const target = (action === "read" ? [uri] : [runs, name]).find((one) => typeof one === "string");
  return [action, (target as string | undefined) ?? ""];
}
