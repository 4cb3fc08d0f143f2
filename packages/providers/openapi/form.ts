import { oneLine } from "#core";
import type { Field } from "./binding.ts";
import { isMethodOverride } from "./reserved.ts";
import { formPairs, percentEncode } from "./styles.ts";
import { refuse } from "./writable.ts";

export type Given = [field: Field, value: unknown];

/** Encodes a query or a form. An object's keys become names in it, unless `taken` or a method override. */
export function formText(given: Given[], taken: string[]): string {
  const written = given.flatMap(([field, value]) =>
    formPairs(field, value).map(([name, text]) => {
      if (isMethodOverride(name) || (name !== field.name && taken.includes(name))) {
        refuse(field.argument, `may not set "${oneLine(name)}"`);
      }
      return `${percentEncode(name)}=${text}`;
    }),
  );
  return written.join("&");
}
