import { canonicalCommands, checkCanonicalCall } from "#canonical";
import type { Command } from "#catalog";
import { type Json, type Principal, Refusal } from "#core";
import { coerce, faultsAgainst, rulesOn } from "#invoke";
import { askedField, expressionsIn } from "#policy";
import type { MotionContext } from "../context.ts";
import type { Path, Problems } from "./problems.ts";

/** Motions may not call the motion commands: one that could commit or start motions could choose what runs. */
export const suitsMotions = ({ name, provider, forHosts }: Command): boolean =>
  forHosts && (provider !== null || !/(^|_)motion(_|$)/.test(name));

export const describeLine = ({ name }: Command): string => `countersign describe ${name}`;

/** A step's command, and the fields that policy keeps from the author in its answer. */
export interface Source {
  command: Command;
  input: Json;
  hidden: { rule: string; field: string }[];
  only: { rule: string; fields: string[] }[];
}

const isWithin = (inner: string, outer: string): boolean => outer === "" || `${inner}.`.startsWith(`${outer}.`);

/** Checks a step's input. Faults that depend on an expression's value are left for the run to find. */
async function checkArguments(
  by: Principal,
  command: Command,
  input: Json,
  at: Path,
  problems: Problems,
): Promise<void> {
  const open = expressionsIn(input).map(({ path }) => path.join("."));
  const coerced = coerce(command.inputSchema, input) as Json;
  const faults = await faultsAgainst(by.tenantId, command.inputSchema, command.values?.(coerced) ?? coerced);
  const undecided = faults.filter(
    ({ keyword, field }) => /^(anyOf|oneOf|if)$/.test(keyword) && open.some((path) => isWithin(path, field)),
  );
  for (const { field, problem, keyword } of faults) {
    const isOpen =
      keyword !== "additionalProperties" &&
      [...open, ...undecided.map((one) => one.field)].some((path) => isWithin(field, path));
    if (!isOpen)
      problems.add(
        "arguments",
        [
          ...at,
          ...field
            .split(".")
            .filter(Boolean)
            .map((part) => (/^\d+$/.test(part) ? Number(part) : part)),
        ],
        `${field || "The input"} ${problem}.`,
        describeLine(command),
      );
  }
}

/** Refuses expressions in a raw query, where a record's text could inject clauses. The mapped command quotes. */
function checkRawQuery(command: Command, input: Json, usable: Command[], at: Path, problems: Problems): void {
  if (canonicalCommands.has(command)) return;
  const mapped = usable.find((one) => canonicalCommands.get(one)?.subject.provider === command.provider);
  for (const argument of (mapped && canonicalCommands.get(mapped)?.subject.dialect.choosing) ?? []) {
    if (expressionsIn(input[argument]).length === 0) continue;
    const message = `An expression may not write ${argument}, since a record could then choose what is asked for. Use a mapped command.`;
    problems.add("fixed-fields", [...at, argument], message, describeLine(mapped as Command));
  }
}

/** Checks one call against what the author may use. The only request that it sends is a mapped provider's describe. */
export async function checkCall(
  context: MotionContext,
  by: Principal,
  call: { run: string; with: Json },
  mustRead: boolean,
  at: Path,
  problems: Problems,
): Promise<Source | undefined> {
  const { catalog, invoker } = context.commands();
  const { run: name, with: input } = call;
  const usable = await catalog.commandsFor(by);
  const command = usable.find((one) => one.name === name && suitsMotions(one));
  if (!command) {
    const similar = (await catalog.commandsFor(by, name)).filter(suitsMotions).slice(0, 3);
    const hint = similar.length > 0 ? ` Perhaps ${similar.map((one) => one.name).join(", ")}.` : "";
    problems.add(
      "command",
      [...at, "run"],
      `There is no command ${name} that your motion may run.${hint}`,
      similar[0] && describeLine(similar[0]),
    );
    return undefined;
  }
  const before = problems.all.length;
  const add = (rule: string, message: string): void =>
    problems.add(rule, [...at, "with"], message, describeLine(command));
  if (mustRead && command.effect !== "read")
    add("reads-only", `Only a read can be polled, or followed with all. ${name} is ${command.effect}.`);
  checkRawQuery(command, input, usable, [...at, "with"], problems);
  try {
    await checkArguments(by, command, input, [...at, "with"], problems);
    for (const { rule, path, message, suggestion } of await checkCanonicalCall(context.commands(), by, name, input)) {
      problems.add(
        rule,
        [...at, "with", ...(path.match(/[^.[\]]+/g) ?? []).map((part) => (/^\d+$/.test(part) ? Number(part) : part))],
        message,
        suggestion,
      );
    }
    const rules = await rulesOn(by, command);
    const only = rules.flatMap(({ name: rule, onlyFields: fields }) => (fields ? { rule, fields } : []));
    const hidden = rules.flatMap(({ name: rule, hideFields = [] }) => hideFields.map((field) => ({ rule, field })));
    const asked =
      problems.all.length === before &&
      hidden.find(({ field }) => askedField(input, [field], command.effect === "read"));
    if (asked) add("field-readable", `The rule "${asked.rule}" keeps ${asked.field} from you. Leave it out.`);
    if (problems.all.length === before && expressionsIn(input).length === 0) await invoker.dryRun(by, name, input);
    return { command, input, hidden, only };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    add(error.code === "policy_denied" ? "policy" : "arguments", error.message);
    return undefined;
  }
}
