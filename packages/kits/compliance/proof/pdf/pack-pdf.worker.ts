import { createRequire } from "node:module";
import pdfmake from "pdfmake";
import type { TFontDictionary } from "pdfmake/interfaces";
import { type FiledPack, layOut } from "./layout.ts";
import { PrintableText } from "./printable-text.ts";

/** The part of pdfmake's document that reaches the font files. Its published types leave it out. */
interface FontSource {
  provideFont(family: string, bold: boolean, italics: boolean): { font: { characterSet: number[] } };
}

const fonts: TFontDictionary = createRequire(import.meta.url)("pdfmake/fonts/Roboto.js");
const fontFiles = Object.values(fonts.Roboto ?? {});
pdfmake.setFonts(fonts);
pdfmake.setUrlAccessPolicy(() => false);
pdfmake.setLocalAccessPolicy((path) => fontFiles.includes(path));

/** The code points that every face of the font can draw. */
async function drawableCodePoints(): Promise<Set<number>> {
  const source = (await pdfmake.createPdf({ content: [] }).getStream()) as unknown as FontSource;
  const faces = [false, true].flatMap((bold) =>
    [false, true].map((italics) => new Set(source.provideFont("Roboto", bold, italics).font.characterSet)),
  );
  return new Set([...(faces[0] ?? [])].filter((point) => faces.every((face) => face.has(point))));
}

const drawable = await drawableCodePoints();

export default function print(filed: FiledPack): Promise<Uint8Array> {
  return pdfmake.createPdf(layOut(filed, new PrintableText(drawable))).getBuffer();
}
