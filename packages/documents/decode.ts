import { TextDecoder } from "@exodus/bytes/encoding.js";
import { oneLine, Refusal } from "#core";

const ADVICE = 'Save it as UTF-8, or declare its encoding, as in "Content-Type: text/csv; charset=windows-1252".';

/** One strict decode, by the declared charset or UTF-8. */
export function decode(bytes: Uint8Array, declared: string | null): string {
  const charset = oneLine(declared ?? "utf-8");
  let text: string;
  try {
    text = new TextDecoder(charset, { fatal: true }).decode(bytes);
  } catch (error) {
    const cause =
      error instanceof RangeError ? `"${charset}" is not a known charset` : `The file is not valid ${charset} text`;
    throw new Refusal("unreadable_document", `${cause}. ${ADVICE}`);
  }
  if (text.includes("\0")) {
    throw new Refusal(
      "unreadable_document",
      `The file holds NUL bytes, so it is binary or UTF-16 and not ${charset} text. ${ADVICE}`,
    );
  }
  return text;
}
