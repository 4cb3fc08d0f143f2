import { encode } from "gpt-tokenizer/encoding/o200k_base";

/** Text that spells one of the tokenizer's special tokens counts as plain text. */
export const countTokens = (text: string): number => encode(text, { disallowedSpecial: new Set() }).length;
