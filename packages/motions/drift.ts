import { WORDING_PARTS } from "#approvals";
import type { Catalog } from "#catalog";
import { type Principal, Refusal } from "#core";
import { pinOf } from "#invoke";
import { commandsIn, type Definition } from "./definition.ts";
import type { Pins } from "./store.ts";

export const RUN_COMMAND = "run_motion";

const PARTS: Record<string, string> = {
  inputSchema: "input schema",
  outputSchema: "output schema",
  hash: "definition at its service",
  target: "operation",
};

export async function pinsFor(catalog: Catalog, by: Principal, definition: Definition): Promise<Pins> {
  const pins: Pins = {};
  for (const name of commandsIn(definition)) {
    const command = await catalog.command(by, name);
    if (!command) throw new Refusal("conflict", `The command ${name} has just gone. Validate again.`);
    pins[name] = await pinOf(by, command);
  }
  return pins;
}

async function driftOfCommand(
  catalog: Catalog,
  by: Principal,
  name: string,
  pinned: Record<string, string>,
): Promise<string | undefined> {
  const command = await catalog.command(by, name);
  if (!command) return `${name} is gone.`;
  if (command.heldBack) return `${command.provider} changed ${name}, which is held back.`;
  const now = await pinOf(by, command).catch((error: unknown) =>
    error instanceof Refusal ? error : Promise.reject(error),
  );
  if (now instanceof Refusal) return `${name} cannot be used. ${now.message}`;
  const changed = Object.keys({ ...pinned, ...now }).filter((part) => pinned[part] !== now[part]);
  return changed.some((part) => !WORDING_PARTS.includes(part))
    ? `${name} changed: its ${changed.map((part) => PARTS[part] ?? part).join(", ")}.`
    : undefined;
}

/** What has changed since the version was committed that keeps it from running, if anything. */
export async function driftOf(catalog: Catalog, by: Principal | undefined, pins: Pins): Promise<string | undefined> {
  if (!by) return "Its author has left. Another author can take it over.";
  if (!(await catalog.command(by, RUN_COMMAND))) return "The motions kit was turned off.";
  const changes = await Promise.all(
    Object.entries(pins).map(([name, pinned]) => driftOfCommand(catalog, by, name, pinned)),
  );
  return changes.filter(Boolean).join(" ") || undefined;
}
