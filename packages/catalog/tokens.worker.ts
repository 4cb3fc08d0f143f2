import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { MAX_CHECK_MS } from "#core";
import { serve, withinTimeLimit } from "#threads";

export default serve({
  // Text that spells one of the tokenizer's special tokens counts as plain text.
  count: ({ text }: { text: string }) =>
    withinTimeLimit(() => encode(text, { disallowedSpecial: new Set() }).length, 6 * MAX_CHECK_MS),
});
