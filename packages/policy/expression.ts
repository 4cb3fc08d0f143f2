import {
  type CelInput,
  type CelResult,
  CelScalar,
  celEnv,
  celFunc,
  isCelError,
  isCelList,
  isCelMap,
  isCelUint,
  parse,
  plan,
} from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { type Json, oneLine } from "#core";
import { parseJsonText } from "./json-text.ts";
import { type Routes, routesOf, textOf } from "./routes.ts";

type Node = ReturnType<typeof parse>["expr"];

/** Dates are strings in JSON, and CEL has no arithmetic for those. */
const addDays = celFunc("addDays", [CelScalar.STRING, CelScalar.INT], CelScalar.STRING, (date, days) =>
  new Date(Date.parse(date.slice(0, 10)) + Number(days) * 86_400_000).toISOString().slice(0, 10),
);

/** Most MCP servers give their JSON as text. */
const parseJson = celFunc("parseJson", [CelScalar.STRING], CelScalar.DYN, (text) => toCel(parseJsonText(text)));

const ENVIRONMENT = celEnv({ funcs: [...strings, addDays, parseJson] });
const TYPE_NAMES = new Set(["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"]);

/** Objects become Maps, because the library mistakes a plain object with a `$typeName` for a protobuf message. */
function toCel(value: unknown): CelInput {
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  if (Array.isArray(value)) return value.map(toCel);
  if (typeof value !== "object" || value === null) return (value ?? null) as CelInput;
  return new Map(Object.entries(value).map(([key, item]) => [key, toCel(item)]));
}

function toJson(value: unknown): unknown {
  if (isCelUint(value)) return toJson(value.value);
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (isCelList(value)) return [...value].map(toJson);
  if (isCelMap(value)) return Object.fromEntries([...value].map(([key, item]) => [String(toJson(key)), toJson(item)]));
  if (typeof value === "object" && value !== null)
    throw new Error("it gives what JSON cannot hold; wrap it in string()");
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error("it gives no finite number");
  return value;
}

function isMemberGroups(node: Node | undefined): boolean {
  if (node?.exprKind.case !== "selectExpr") return false;
  const { field, operand } = node.exprKind.value;
  return field === "groups" && operand?.exprKind.case === "identExpr" && operand.exprKind.value.name === "member";
}

export type Bindings = Record<string, CelInput>;

/** JSON values by name, ready for any number of expressions. */
export const bind = (values: Json): Bindings => Object.fromEntries(toCel(values) as Map<string, CelInput>);

/** A CEL expression over JSON. Whole numbers are `int`, and the rest `double`. Its error messages are safe to show. */
export class Expression {
  /** Each variable that it reads, with the fields that follow: `input.owner.name` is `["input", "owner", "name"]`. */
  readonly paths: string[][] = [];
  /** The name of every field that it selects, on any value. */
  readonly fields = new Set<string>();
  /** The name in each test of the form `'NAME' in member.groups`. */
  readonly teamsTested: string[] = [];
  /** Every string that is written in it. */
  readonly texts: string[] = [];
  /** Without a loop, its cost is bounded by its length times the size of what it reads. */
  loops = false;
  readonly #tree: Node;
  readonly #run: (bindings: Bindings) => CelResult;

  constructor(readonly source: string) {
    const { expr } = parse(source);
    this.#tree = expr;
    this.#inspect(expr, []);
    this.#run = plan(ENVIRONMENT, expr);
  }

  get routes(): Routes {
    return routesOf(this.#tree);
  }

  /** It sets no time limit, so only an expression that `isQuick` may be evaluated on the event loop. */
  evaluate(bindings: Bindings): unknown {
    const result = this.#run(bindings);
    if (isCelError(result)) throw new Error(oneLine(result.message).slice(0, 200));
    return toJson(result);
  }

  holds(bindings: Bindings): boolean {
    const result = this.evaluate(bindings);
    if (typeof result !== "boolean") throw new Error("it gives neither true nor false");
    return result;
  }

  #inspect(node: Node | undefined, local: string[], fields: string[] = []): void {
    const kind = node?.exprKind;
    for (const field of fields) this.fields.add(field);
    const text = textOf(node);
    if (text !== undefined) this.texts.push(text);
    else if (kind?.case === "identExpr") {
      const { name } = kind.value;
      if (!local.includes(name) && !TYPE_NAMES.has(name)) this.paths.push([name, ...fields]);
    } else if (kind?.case === "selectExpr") {
      this.#inspect(kind.value.operand, local, [kind.value.field, ...fields]);
    } else if (kind?.case === "callExpr") {
      const { function: name, target, args } = kind.value;
      if (/^[a-z]/i.test(name) && !ENVIRONMENT.funcs.find(name)) throw new Error(`there is no function ${name}`);
      // Each of these can multiply the length of a string.
      if (["replace", "join", "format", "matches", "split"].includes(name)) this.loops = true;
      const team = name === "@in" && !local.includes("member") && isMemberGroups(args[1]) ? textOf(args[0]) : undefined;
      if (team !== undefined) this.teamsTested.push(team);
      const index = name === "_[_]" && args[1]?.exprKind.case === "constExpr" && args[1].exprKind.value.constantKind;
      if (index && index.case === "stringValue") this.#inspect(args[0], local, [index.value, ...fields]);
      else for (const child of [target, ...args]) this.#inspect(child, local);
    } else if (kind?.case === "listExpr") {
      for (const child of kind.value.elements) this.#inspect(child, local);
    } else if (kind?.case === "structExpr") {
      for (const { keyKind, value } of kind.value.entries) {
        if (keyKind.case === "mapKey") this.#inspect(keyKind.value, local);
        this.#inspect(value, local);
      }
    } else if (kind?.case === "comprehensionExpr") {
      this.loops = true;
      const { iterVar, accuVar, iterRange, loopStep } = kind.value;
      this.#inspect(iterRange, local);
      this.#inspect(loopStep, [...local, iterVar, accuVar]);
    }
  }
}
