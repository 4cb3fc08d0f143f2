import pdfmake from "pdfmake";
import { FONTS } from "./fonts.ts";
import { layOut, type PrintedPack } from "./layout.ts";
import { PrintableText } from "./printable-text.ts";

const fontFiles = Object.values(FONTS).flatMap((faces) => Object.values(faces));
pdfmake.setFonts(FONTS);
pdfmake.setUrlAccessPolicy(() => false);
pdfmake.setLocalAccessPolicy((path) => fontFiles.includes(path));

export default function print(printed: PrintedPack): Promise<Uint8Array> {
  return pdfmake.createPdf(layOut(printed, new PrintableText())).getBuffer();
}
