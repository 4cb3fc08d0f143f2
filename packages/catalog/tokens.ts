import { Refusal } from "#core";
import { inThread, TaskFailed } from "#threads";

/** Counts with the o200k tokenizer, in a thread. */
export function countTokens(tenantId: string, text: string): Promise<number> {
  return inThread<number>(tenantId, ["tokens", "count"], { text }, { isPatient: true }).catch((error: unknown) => {
    throw error instanceof TaskFailed ? new Refusal("too_large", "The text takes too long to count in tokens.") : error;
  });
}
