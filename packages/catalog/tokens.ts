import { MAX_CHECK_MS, Refusal } from "#core";
import { withinTimeLimit } from "#policy";

/** Counts with the o200k tokenizer, which is large and so is loaded on first use. */
export async function countTokens(text: string): Promise<number> {
  const tokenizer = await import("./tokenizer.ts");
  try {
    return withinTimeLimit(() => tokenizer.countTokens(text), 6 * MAX_CHECK_MS);
  } catch {
    throw new Refusal("too_large", "The text takes too long to count in tokens.");
  }
}
