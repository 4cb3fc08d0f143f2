import { parse } from "lossless-json";

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const COMMENT = new RegExp(String.raw`${STRING}|//[^\r\n]*|/\*[^]*?\*/`, "g");
const LAST_COMMA = new RegExp(String.raw`${STRING}|,(?=\s*[\]}])`, "g");

const blank = (token: string): string => (token.startsWith('"') ? token : token.replace(/[^\n]/g, " "));

/** JSON as editors allow it in settings. An error gives the line and none of its text, which may be a secret. */
export function parseJsonWithComments(source: string): unknown {
  const text = source.replace(COMMENT, blank).replace(LAST_COMMA, blank);
  let repeated: string | undefined;
  try {
    // `JSON.parse` would silently take the last of two keys.
    parse(text, null, {
      onDuplicateKey: ({ key, position }) => {
        repeated = key;
        throw new Error(`at position ${position}`);
      },
    });
    return JSON.parse(text);
  } catch (error) {
    const position = Number(/position (\d+)$/.exec((error as Error).message)?.[1] ?? text.length);
    const line = text.slice(0, position).split("\n").length;
    throw new Error(repeated ? `Line ${line} repeats the key "${repeated}".` : `Line ${line} is not valid JSON.`);
  }
}
