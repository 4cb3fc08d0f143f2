import { type ObjectSchema, schemaOfArgument, withOwnNames } from "#catalog";
import { parseMarkingInexact } from "#core";

function typeOf(value: unknown): string {
  return Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
}

/** Parses a value that a host sent as a string. "1.10" stays text, because as a number it would lose its zero. */
function unquote(text: string, type: unknown): unknown {
  // A long integer would lose digits as a number. A service's command may take it as it is.
  if (/^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text))) return text;
  try {
    const value = parseMarkingInexact(text);
    if (typeof value === "number" && !Number.isNaN(value) && String(value) !== text.trim()) return text;
    return typeOf(value) === (type === "integer" ? "number" : type) ? value : text;
  } catch {
    return text;
  }
}

/** A 64-bit integer's schema accepts a string only if it is too long for a number, so a shorter one is converted. */
function isShortInteger(field: { type?: unknown; pattern?: string } | undefined, value: unknown): boolean {
  const wide = String(field?.type) === "integer,string" && Boolean(field?.pattern?.endsWith("{15,19}$"));
  return wide && (value === null || (typeof value === "string" && /^-?\d{1,15}$/.test(value)));
}

/**
 * Puts each argument under its own name, and repairs the input of hosts that send no arguments at all, `null` for an
 * optional field, or other types inside strings. It does so only where the schema allows one reading; validation
 * refuses the rest.
 */
export function coerce(schema: ObjectSchema, given: unknown, keepsNull?: (name: string) => boolean): unknown {
  const input = withOwnNames(schema, given);
  if (input === undefined || input === null) return {};
  if (typeOf(input) !== "object") return input;
  const { properties = {}, required = [] } = schema;
  return Object.fromEntries(
    Object.entries(input).flatMap(([name, value]) => {
      const own = Object.hasOwn(properties, name) ? properties[name] : undefined;
      // A null behind a reference may mean "clear this", so only text is read by such a type.
      const field = own?.type === undefined && typeof value === "string" ? schemaOfArgument(schema, name) : own;
      const type = isShortInteger(field, value) ? "integer" : field?.type;
      if (typeof type !== "string") return [[name, value]];
      if (value === null && !required.includes(name) && !keepsNull?.(name)) return [];
      return [[name, typeof value === "string" && type !== "string" ? unquote(value, type) : value]];
    }),
  );
}
