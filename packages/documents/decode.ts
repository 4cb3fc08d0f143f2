import { TextDecoder } from "@exodus/bytes/encoding.js";
import { oneLine, Refusal } from "#core";

const ADVICE = 'Save it as UTF-8, or declare its encoding, as in "Content-Type: text/csv; charset=windows-1252".';

/** `misencoded` tells a client that the same bytes may be readable under another charset. */
const misencoded = (cause: string): Refusal =>
  new Refusal("unreadable_document", `${cause}. ${ADVICE}`, {
    misencoded: true,
    forPeople: `${cause}. Save it as UTF-8, or choose the encoding that it was saved in.`,
  });

/** One strict decode, by the declared charset or UTF-8. */
export function decode(bytes: Uint8Array, declared: string | null): string {
  const charset = oneLine(declared ?? "utf-8");
  let text: string;
  try {
    text = new TextDecoder(charset, { fatal: true }).decode(bytes);
  } catch (error) {
    throw misencoded(
      error instanceof RangeError ? `"${charset}" is not a known charset` : `The file is not valid ${charset} text`,
    );
  }
  if (text.includes("\0"))
    throw misencoded(`The file holds NUL bytes, so it is binary or UTF-16 and not ${charset} text`);
  return text;
}
