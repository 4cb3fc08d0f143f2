import { isRecord, type Json } from "#core";

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const PLAIN = /^(?!=\?base64\?)[!-~]([ -~]*[!-~])?$/;

const headerValue = (text: string): string =>
  PLAIN.test(text) ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;

/** SEP-2243: an argument whose schema says `x-mcp-header` is repeated in a header, and servers refuse a call without it. */
export function paramHeaders(schema: unknown, value: unknown): Record<string, string> {
  if (!isRecord(schema)) return {};
  if (isRecord(value)) {
    const properties = Object.entries(isRecord(schema.properties) ? schema.properties : {});
    return Object.assign({}, ...properties.map(([name, inner]) => paramHeaders(inner, value[name])));
  }
  const name = schema["x-mcp-header"];
  if (typeof name !== "string" || !TOKEN.test(name) || !["string", "number", "boolean"].includes(typeof value))
    return {};
  return { [`mcp-param-${name.toLowerCase()}`]: headerValue(String(value)) };
}

/** SEP-2243: since 2026 a request says in its headers what it is about. */
export function standardHeaders(method: string, { name, uri, taskId }: Json): Record<string, string> {
  const target = method === "resources/read" ? uri : method.startsWith("tasks/") ? taskId : name;
  return { "mcp-method": method, ...(typeof target === "string" && { "mcp-name": headerValue(target) }) };
}
