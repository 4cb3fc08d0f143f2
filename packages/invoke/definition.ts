import type { Command } from "#catalog";
import { digestOf, type Json, type Principal } from "#core";
import { adapterOf, handlerOf } from "./define.ts";

/** What an approval is bound to, besides the input. Any change but one of wording voids open requests. */
export async function definitionOf(by: Principal, command: Command): Promise<Json> {
  const { name, description, effect, inputSchema, outputSchema } = command;
  const own = { name, description, effect, inputSchema, outputSchema };
  const adapter = adapterOf(command);
  if (adapter) return { ...(await definitionOf(by, adapter.over)), ...own, mapping: adapter.mapping };
  const handler = await handlerOf(by, command);
  return {
    ...own,
    destination: "countersign",
    credential: null,
    ...(handler.effect === "outside" ? handler.definition : handler.revision && { revision: handler.revision }),
  };
}

/** A command's definition as a digest for each part, so that a change can be named. */
export async function pinOf(by: Principal, command: Command): Promise<Record<string, string>> {
  const parts = Object.entries(await definitionOf(by, command));
  return Object.fromEntries(parts.map(([part, value]) => [part, digestOf([value])]));
}
