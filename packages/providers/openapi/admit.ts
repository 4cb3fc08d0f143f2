import { isRecord, type Json, keepsValue } from "#core";
import type { CommandDefinition, InputRules } from "../driver.ts";
import { bindingOf } from "./binding.ts";
import { mapValues, own } from "./json.ts";

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** Whether an argument is a number given as text, such as "10.50", which is sent with exactly those characters. */
export function isSpelledNumber({ inputSchema }: CommandDefinition, argument: string, value: unknown): value is string {
  if (own(own(inputSchema.properties, argument), "type") !== "number" || typeof value !== "string") return false;
  return JSON_NUMBER.test(value) && keepsValue(value) && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER;
}

/** RFC 7396: in a merge patch `null` removes a member, at any depth outside a list. */
function withoutRemovals(patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  return mapValues(Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== null)), withoutRemovals);
}

/** The input rules of an operation. They are applied outside its schema, which stays as it was accepted. */
export function inputRules(command: CommandDefinition, isRead: boolean): InputRules {
  const { body, fields } = bindingOf(command);
  const { properties = {}, required = [] } = command.inputSchema;
  const isParameter = (name: string): boolean => fields.some((one) => one.argument === name && one.in !== "body");
  const isMergePatch = /^[^;]*merge-patch\+json/i.test(body?.contentType ?? "");
  const isPatched = (name: string): boolean =>
    isMergePatch && !isParameter(name) && (Object.hasOwn(properties, name) || Boolean(body?.open));
  // Generated descriptions call every optional parameter nullable, and hosts fill those with null.
  const isLeftOut = (name: string, value: unknown): boolean =>
    isRead &&
    value === null &&
    !required.includes(name) &&
    fields.some((one) => one.argument === name && one.in !== "body" && one.style !== "json");
  const values = (input: Json): Json =>
    mapValues(input, (value, name) => (isSpelledNumber(command, name, value) ? Number(value) : value));

  return {
    keepsNull: isPatched,
    values,
    async admit(given, validate) {
      const input = Object.fromEntries(Object.entries(given).filter(([name, value]) => !isLeftOut(name, value)));
      try {
        await validate(values(input));
      } catch (error) {
        if (!isMergePatch) throw error;
        const kept = Object.entries(values(input)).filter(([name, value]) => value !== null || !isPatched(name));
        await validate(
          mapValues(Object.fromEntries(kept), (value, name) => (isPatched(name) ? withoutRemovals(value) : value)),
        );
      }
      return input;
    },
  };
}
