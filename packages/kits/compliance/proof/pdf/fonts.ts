import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { create, type Font } from "fontkit";
import type { TFontDictionary, TFontFamilyTypes } from "pdfmake/interfaces";

const faces = (normal: string, bold = normal): TFontFamilyTypes => ({
  normal,
  bold,
  italics: normal,
  bolditalics: bold,
});

export const MAIN_FONT = "Roboto";

/** In order of preference. The last has every character of Unicode's basic plane, in a plainer hand. */
export const FONTS: TFontDictionary = {
  [MAIN_FONT]: createRequire(import.meta.url)("pdfmake/fonts/Roboto.js").Roboto,
  Thai: faces(
    fileURLToPath(import.meta.resolve("@fontsource/noto-sans-thai/files/noto-sans-thai-thai-400-normal.woff")),
  ),
  Devanagari: faces(
    fileURLToPath(
      import.meta.resolve("@fontsource/noto-sans-devanagari/files/noto-sans-devanagari-devanagari-400-normal.woff"),
    ),
  ),
  DejaVu: faces(fileURLToPath(import.meta.resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf"))),
  Unifont: faces(fileURLToPath(import.meta.resolve("@fontsource/unifont/files/unifont-latin-400-normal.woff"))),
};

const opened = new Map<string, Font>();

/** A font's file is read only when a character needs it. */
function open(family: string): Font {
  const font = opened.get(family) ?? (create(readFileSync(FONTS[family]?.normal as string)) as Font);
  opened.set(family, font);
  return font;
}

const families = new Map<number, string | undefined>();

/** The first font that can draw a character. */
export function familyOf(character: string): string | undefined {
  const point = character.codePointAt(0) ?? 0;
  if (point < 0x7f) return MAIN_FONT;
  if (!families.has(point))
    families.set(
      point,
      Object.keys(FONTS).find((family) => open(family).hasGlyphForCodePoint(point)),
    );
  return families.get(point);
}

/** A text's width at a size of one point. */
export function widthOf(text: string, family: string): number {
  const font = open(family);
  return font.layout(text).advanceWidth / font.unitsPerEm;
}
