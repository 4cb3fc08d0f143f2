import { z } from "zod";
import { checkJson, fence, type Principal, parseInput } from "#core";
import type { Linker, Prompt, ResourceLink } from "./source.ts";

export interface RenderedPrompt {
  text: string;
  links: ResourceLink[];
}

/** Hosts send an empty string for an argument that was left out. */
export function parseArguments(prompt: Prompt, given: Record<string, string>): Record<string, string | undefined> {
  checkJson(given);
  const shape = prompt.arguments.map(({ name, schema, required }) => [name, required ? schema : schema.optional()]);
  const filled = Object.entries(given).filter(([, value]) => value.trim() !== "");
  return parseInput(
    z.strictObject(Object.fromEntries(shape)),
    Object.assign(Object.create(null), Object.fromEntries(filled)),
  ) as Record<string, string>;
}

/** The URIs are in the text too, because not every host shows a model the links. */
export async function render(
  by: Principal,
  prompt: Prompt,
  values: Record<string, string | undefined>,
  catalog: Linker,
): Promise<RenderedPrompt> {
  const links = await prompt.links(by, values, catalog);
  const data = prompt.arguments.flatMap(({ name }) =>
    !Object.hasOwn(values, name) || values[name] === undefined ? [] : fence(`the ${name}`, values[name]),
  );
  const resources = links.length > 0 ? [`Resources:\n${links.map(({ uri }) => uri).join("\n")}`] : [];
  return { text: [prompt.text, ...resources, ...data].join("\n\n"), links };
}
