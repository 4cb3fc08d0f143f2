import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import { type Json, MAX_CHECK_MS, oneLine, Refusal } from "#core";
import { withinTimeLimit } from "#policy";

/** RE2 matches in linear time. A pattern that it cannot compile, such as a look-ahead, is left to the service. */
function linearPattern(pattern: string): { test(text: string): boolean; toString(): string } {
  // ajv caches patterns by their `toString()`.
  const named = { toString: (): string => pattern };
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return { test: (text) => compiled.matcher(text).find(), ...named };
  } catch {
    return { test: () => true, ...named };
  }
}

const OPTIONS: Options = {
  strict: false,
  allErrors: true,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  ownProperties: true,
  inlineRefs: false,
  logger: false,
  code: { regExp: Object.assign(linearPattern, { code: "re2" }), optimize: false },
};

// Drops `$async`, with which ajv would return a promise, and a promise is truthy.
function compile({ $schema, $async: _async, ...schema }: Json): ValidateFunction {
  return new (/draft-0[467]/.test(String($schema)) ? Ajv : Ajv2020)(OPTIONS).compile(schema);
}

function explain({ instancePath, keyword, params, message }: ErrorObject): { field: string; problem: string } {
  const named = params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty;
  const field = [...instancePath.split("/").slice(1), ...(named === undefined ? [] : [named])].join(".");
  if (keyword === "enum") return { field, problem: `must be one of ${JSON.stringify(params.allowedValues)}` };
  if (named === undefined) return { field, problem: message ?? keyword };
  return { field, problem: params.missingProperty === undefined ? "is not a field of this command" : "is required" };
}

type Fault = ReturnType<typeof explain> & { keyword: string };

// The keywords that can make a check slow. Without them, its cost is at most the schema's size times the value's.
const COSTLY = /"(\$ref|\$dynamicRef|\$recursiveRef|pattern|patternProperties|uniqueItems)"/;
const MAX_UNTIMED_STEPS = 1_000_000;

/** The longest value, as JSON, that is checked with no time limit. A limit starts a thread, so quick checks skip it. */
function untimedChars(schema: Json): number {
  const text = JSON.stringify(schema);
  return COSTLY.test(text) ? 0 : MAX_UNTIMED_STEPS / text.length;
}

/** The schema is compiled when it is first needed. */
function checkerOf(schema: Json): (value: unknown) => Fault[] {
  let validate: ValidateFunction | Error | undefined;
  let untimed: number | undefined;
  return (value) => {
    try {
      validate ??= withinTimeLimit(() => compile(schema), 4 * MAX_CHECK_MS);
      if (validate instanceof Error) throw validate;
      const check = validate;
      const faults = (): ErrorObject[] => (check(value) ? [] : (check.errors ?? []));
      untimed ??= untimedChars(schema);
      const errors = JSON.stringify([value]).length <= untimed ? faults() : withinTimeLimit(faults);
      return errors.slice(0, 200).map((error) => ({ ...explain(error), keyword: error.keyword }));
    } catch (error) {
      validate ??= error as Error;
      throw new Refusal(
        "invalid_input",
        `The input cannot be checked against its schema: ${oneLine((error as Error).message).slice(0, 200)}.`,
      );
    }
  };
}

export const faultsAgainst = (schema: Json, value: unknown): Fault[] => checkerOf(schema)(value);

/** Gives a function that refuses values which do not fit a third party's JSON Schema. */
export function validatorOf(schema: Json): (value: unknown) => void {
  const check = checkerOf(schema);
  return (value) => {
    const faults = check(value).slice(0, 10);
    if (faults.length === 0) return;
    const lines = faults.map(({ field, problem }) => oneLine(field ? `${field}: ${problem}` : problem).slice(0, 400));
    throw new Refusal("invalid_input", `Invalid input. ${[...new Set(lines)].join("; ")}.`, {
      field: faults[0]?.field,
    });
  };
}
