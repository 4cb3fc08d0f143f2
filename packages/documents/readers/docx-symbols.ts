import { codePoint } from "dingbat-to-unicode";

const SYMBOL_FONTS = /^(symbol|webdings|wingdings( [23])?)$/i;

/** The characters that a symbol font draws. Word stores their codes as they are, or plus F000. */
export function inFont(text: string, font = ""): string {
  if (!SYMBOL_FONTS.test(font)) return text;
  return text.replace(/[!-\u00ff\uf020-\uf0ff]/g, (code) => codePoint(font, code.charCodeAt(0) % 256)?.string ?? code);
}
