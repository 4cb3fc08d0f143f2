import { isInteger, parse } from "lossless-json";
import { checkDepth } from "#core";

/** A whole number that a double would round, such as a long id, stays text. */
const parseNumber = (digits: string): number | string =>
  isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? digits : Number(digits);

/** The JSON in a text, which may be in a Markdown code fence. The error quotes none of the text. */
export function parseJsonText(text: string): unknown {
  const whole = text.trim();
  const isFenced = whole.startsWith("```") && whole.endsWith("```");
  const json = isFenced ? whole.slice(3, -3).replace(/^json/i, "") : whole;
  try {
    const value = parse(json, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
    checkDepth(value);
    return value;
  } catch {
    throw new Error("parseJson was given text that is not JSON, or is nested too deep");
  }
}
