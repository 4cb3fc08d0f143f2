import type { ToolSetView } from "#api";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { table } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";

function described(sets: ToolSetView[]): string {
  const rows = sets.map(({ name, url, groups, commands }) => [
    name,
    url,
    groups.join(", ") || "everyone",
    commands.join(", "),
  ]);
  const warnings = sets
    .filter(({ unmatched }) => unmatched.length > 0)
    .map(({ name, unmatched }) => inertLine(`In ${name}, no tool fits ${unmatched.join(", ")}.`));
  return [table(["NAME", "URL", "FOR", "TOOLS"], rows, "There are no tool sets."), ...warnings].join("\n");
}

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /tool-sets");
  return { json: { items }, text: described(items) };
}

export async function set(name: string, commands: string[], { team = [] }: { team?: string[] }): Promise<Answer> {
  const body = { commands, groups: team };
  const json = await (await signedIn()).call("PUT /tool-sets/:name", { params: { name }, body });
  return { json, text: described([json]) };
}

export async function remove(name: string): Promise<Answer> {
  await (await signedIn()).send("DELETE /tool-sets/:name", { params: { name } });
  return { json: { name }, text: inertLine(`${name} is removed.`) };
}
