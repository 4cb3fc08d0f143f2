import { subschemasOf } from "#catalog";
import type { Json } from "#core";

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** What is wrong with a schema's `x-mcp-header` marks, if anything. SEP-2243 has a client leave such a tool out. */
export function headerFault(root: Json): string | undefined {
  const names = new Set<string>();
  const all = [{ schema: root, isReachable: true }];
  for (const { schema, isReachable } of all) {
    for (const [inner, keyword] of subschemasOf(schema))
      all.push({ schema: inner, isReachable: isReachable && keyword === "properties" });
    if (!("x-mcp-header" in schema)) continue;
    const name = schema["x-mcp-header"];
    const mark = `the x-mcp-header ${JSON.stringify(name)}`;
    if (typeof name !== "string" || !TOKEN.test(name)) return `${mark} cannot be the name of a header.`;
    if (!isReachable || schema === root) return `${mark} is not on a property that only \`properties\` leads to.`;
    if (!["string", "integer", "boolean"].includes(schema.type as string))
      return `${mark} is not on a string, an integer or a boolean.`;
    if (names.has(name.toLowerCase())) return `${mark} is used twice.`;
    names.add(name.toLowerCase());
  }
  return undefined;
}
