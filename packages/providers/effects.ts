import { EFFECTS, type Effect } from "#api";
import { covers, isPattern, MAX_PATTERNS } from "#core";
import { type AcceptedDefinition, commandsOf, nameOf, type ProviderRecord, policyNamesOf } from "./record.ts";
import { invalidField } from "./refusals.ts";

/** A command that the provider has, or one that it may get. */
export type NamedCommand = Pick<AcceptedDefinition, "kind" | "key" | "defaultEffect"> & { givenName?: string };

const NAMES_IN_WARNING = 5;

const rankOf = (effect: Effect): number => EFFECTS.indexOf(effect);
const highest = (effects: Effect[]): Effect => EFFECTS[Math.max(...effects.map(rankOf))] as Effect;

function namesOf(record: ProviderRecord, command: NamedCommand): string[] {
  return [command.key, ...(command.givenName ? policyNamesOf(record, command as AcceptedDefinition) : [])];
}

/** A service can name a command like a saved pattern, which does not make the pattern that command's own entry. */
const isSavedPattern = ({ patternKeys }: ProviderRecord, given: string): boolean =>
  Object.hasOwn(patternKeys ?? {}, given);

const hasOwnEffect = (record: ProviderRecord, key: string): boolean =>
  Object.hasOwn(record.effects, key) && !isSavedPattern(record, key);

/** The patterns that speak for a command. One gives way to a narrower one that was saved with the command in view. */
function patternsFor(record: ProviderRecord, command: NamedCommand): { pattern: string; saw: boolean }[] {
  if (!record.patternKeys) return [];
  const names = namesOf(record, command);
  const fitting = Object.entries(record.patternKeys)
    .filter(([pattern]) => covers([pattern], names))
    .map(([pattern, keys]) => ({ pattern, saw: keys.includes(command.key) }));
  const isNarrower = (one: string, than: string): boolean => covers([than], [one]) && !covers([one], [than]);
  return fitting.filter(({ pattern }) => !fitting.some((other) => other.saw && isNarrower(other.pattern, pattern)));
}

/** The effect that an admin set for a command: by its key, else by the strictest of its patterns, else with `*`. */
export function chosenEffectOf(record: ProviderRecord, command: NamedCommand): Effect | undefined {
  const { effects } = record;
  if (hasOwnEffect(record, command.key)) return effects[command.key];
  const patterns = patternsFor(record, command);
  if (patterns.length === 0) return effects["*"];
  // A pattern can only raise the effect of a command that appeared after it was saved.
  const floor = patterns.every(({ saw }) => saw) ? [] : [effects["*"] ?? command.defaultEffect];
  return highest([...floor, ...patterns.map(({ pattern }) => effects[pattern] as Effect)]);
}

export const effectOf = (record: ProviderRecord, command: NamedCommand): Effect =>
  command.kind === "command" ? (chosenEffectOf(record, command) ?? command.defaultEffect) : "read";

/**
 * For each pattern of `next`, the commands that it may lower. A pattern that is saved again, and not lowered, keeps its
 * list: otherwise any later save of the settings would let in the commands that have appeared since.
 */
export function patternKeysOf(before: ProviderRecord, next: ProviderRecord): ProviderRecord["patternKeys"] {
  const commands = commandsOf(next);
  const keys = new Set(commands.map(({ key }) => key));
  const patterns = Object.keys(next.effects).filter(
    (given) => given !== "*" && isPattern(given) && (isSavedPattern(before, given) || !keys.has(given)),
  );
  if (patterns.length > MAX_PATTERNS) {
    const message = `A provider can have at most ${MAX_PATTERNS} patterns.`;
    throw invalidField("effects", message, message);
  }
  const keysOf = (pattern: string): string[] => {
    const earlier = before.patternKeys?.[pattern];
    if (earlier && rankOf(next.effects[pattern] as Effect) >= rankOf(before.effects[pattern] as Effect))
      return earlier.filter((key) => keys.has(key));
    return commands.filter((command) => covers([pattern], namesOf(next, command))).map(({ key }) => key);
  };
  return patterns.length > 0 ? Object.fromEntries(patterns.map((pattern) => [pattern, keysOf(pattern)])) : undefined;
}

/** Says where a pattern does less than it seems to. */
export function patternWarnings(record: ProviderRecord): string[] {
  return Object.entries(record.patternKeys ?? {}).flatMap(([pattern, keys]) => {
    const effect = record.effects[pattern] as Effect;
    const fitting = commandsOf(record).filter((command) => covers([pattern], namesOf(record, command)));
    if (fitting.length === 0) return `The pattern ${pattern} in effects fits no command.`;
    const later = fitting
      .filter(({ key }) => !keys.includes(key) && !hasOwnEffect(record, key))
      .filter((command) => rankOf(effectOf(record, command)) > rankOf(effect))
      .map((command) => nameOf(record, command));
    if (later.length === 0) return [];
    const more = later.length > NAMES_IN_WARNING ? ` and ${later.length - NAMES_IN_WARNING} more` : "";
    const names = later.slice(0, NAMES_IN_WARNING).join(", ") + more;
    return `The pattern ${pattern} does not make a ${effect} of what appeared after it: ${names}. Name each in effects.`;
  });
}
