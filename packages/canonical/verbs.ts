import type { Dialect } from "./dialects/dialect.ts";
import { type Shape, VERBS, type Verb } from "./mapping.ts";
import { isWritable } from "./subject.ts";

/** Each verb that an object has, with the operation that it calls. */
export function verbsOf(dialect: Dialect, shape: Shape): [Verb, string][] {
  const isFixed = shape.readOnly || !shape.fields.some((field) => isWritable(dialect, field));
  return VERBS.flatMap((verb): [Verb, string][] => {
    const operation = dialect.operationFor(shape, verb);
    return !operation || (isFixed && (verb === "create" || verb === "update")) ? [] : [[verb, operation]];
  });
}
