import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import type { Json } from "#core";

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

export type Fault = ReturnType<typeof explain> & { keyword: string };
export type Checker = (value: unknown) => Fault[];

/** Compiles a third party's JSON Schema. Neither that nor a check has a time limit of its own. */
export function checkerOf(schema: Json): Checker {
  const check = compile(schema);
  return (value) => {
    const errors = check(value) ? [] : (check.errors ?? []);
    check.errors = null;
    return errors.slice(0, 200).map((error) => ({ ...explain(error), keyword: error.keyword }));
  };
}
