import type { getDocumentProxy } from "unpdf";
import type { Notices } from "../notices.ts";
import { TINY_POINTS, WHITE } from "./legibility.ts";
import { type Annotation, type Field, fieldsOf, noticeAnnotations, strikeOutsOf } from "./pdf-annotations.ts";
import { type Drawing, drawingOf, type Font, type Glyph, type Layers } from "./pdf-drawing.ts";
import { fragmentsOf, identify, overdrawn, strike } from "./pdf-glyphs.ts";
import { splitAtGrids } from "./pdf-grids.ts";
import type { PageContent } from "./pdf-layout.ts";
import { type Box, holds } from "./pdf-shapes.ts";
import { UNKNOWN } from "./pdf-words.ts";

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf["getPage"]>>;

export interface ReadPage extends PageContent {
  fields: Field[];
  /** The text that the page draws, as pdf.js reads it, to compare with what is served. */
  drawn: string;
  /** What it draws more than once in one place, and is served once. */
  repeats: string;
}

/** Pictures on this much of a page may be a scan, unless this many letters lie on them, as after OCR. */
const SCAN = { share: 0.25, letters: 200 };
/** More shapes like letters than a logo has. */
const OUTLINED_LETTERS = 80;

const wordsOf = (glyphs: Glyph[]): string =>
  fragmentsOf(glyphs)
    .map(({ text }) => text)
    .join(" ")
    .replace(/\p{Noncharacter_Code_Point}/gu, "");

/** The quarter turn in which most of the text is written. */
function usualAngle(glyphs: Glyph[]): number {
  const count = (angle: number): number =>
    glyphs.filter((glyph) => glyph.angle === angle && !glyph.font.vertical).length;
  return [0, 90, 180, 270].reduce((best, angle) => (count(angle) > count(best) ? angle : best));
}

function noticeUnread(
  { glyphs, pictures, outlines, brokenFont }: Drawing,
  sheet: Box,
  where: string,
  notices: Notices,
): void {
  const unknown = glyphs.filter(({ text }) => text === UNKNOWN).length;
  const area = ({ left, top, right, bottom }: Box): number =>
    Math.max(0, Math.min(right, sheet.right) - Math.max(left, 0)) *
    Math.max(0, Math.min(bottom, sheet.bottom) - Math.max(top, 0));
  const share = pictures.reduce((sum, box) => sum + area(box), 0) / area(sheet);
  const scanned =
    share >= SCAN.share && glyphs.filter(({ x, y }) => pictures.some((box) => holds(box, x, y))).length < SCAN.letters;
  const reasons = [
    unknown > 0 &&
      `${unknown === 1 ? "a character" : `${unknown} characters`} in a font that does not say what it draws. ${UNKNOWN} stands in for such text.`,
    brokenFont && "text in a font that cannot be read. It is not served.",
    // A page with no text at all has a notice of its own.
    glyphs.length > 0 && scanned && "a large picture, which may be a scan. No text in it is served.",
    glyphs.length > 0 &&
      outlines >= OUTLINED_LETTERS &&
      "shapes that may be letters drawn as outlines. They are not served.",
  ].filter(Boolean);
  for (const reason of reasons) notices.add("text_left_out", `${where} has ${reason}`);
}

function noticeHidden(glyphs: Glyph[], where: string, notices: Notices): void {
  const tiny = wordsOf(glyphs.filter(({ size }) => size <= TINY_POINTS));
  notices.addWords("hidden_text", `${where} has text that is too small to read. A model reads it.`, tiny);
  notices.addWords(
    "hidden_text",
    `${where} has text that is not painted or has its background's colour, unless it lies on a picture. A model reads it.`,
    wordsOf(glyphs.filter(({ seen }) => !seen)),
  );
}

/** A field's value as one glyph, so that it can fill a table's cell. */
function glyphOf({ id, value, box }: Field, order: number): Glyph {
  const [x, y, width] = [box.left, (box.top + box.bottom) / 2, box.right - box.left];
  return {
    text: value,
    font: {},
    x,
    y: y + 3,
    width,
    size: 10,
    angle: 0,
    seen: true,
    order: -1 - order,
    annotation: id,
  };
}

export async function readPage(page: Page, layers: Layers, notices: Notices): Promise<ReadPage> {
  const where = `Page ${page.pageNumber}`;
  const operators = await page.getOperatorList();
  const { items } = await page.getTextContent();
  const annotations: Annotation[] = await page.getAnnotations();
  const fontOf = (id: string): Font | undefined => {
    const font = page.commonObjs.has(id) ? page.commonObjs.get(id) : undefined;
    return typeof font === "object" ? font : undefined;
  };
  let view = page.getViewport({ scale: 1 });
  let drawing = drawingOf(operators, view.transform, fontOf, layers);
  const angle = usualAngle(drawing.glyphs);
  if (angle !== 0) {
    view = page.getViewport({ scale: 1, rotation: page.rotate + 360 - angle });
    drawing = drawingOf(operators, view.transform, fontOf, layers);
  }
  const sheet = { left: 0, top: 0, right: view.width, bottom: view.height };
  const fields = fieldsOf(annotations, view.transform);
  // A field is served by its value, which a tick or a clipped line would not give.
  const valued = new Set<unknown>(annotations.filter(({ fieldValue }) => fieldValue?.length).map(({ id }) => id));
  const all = drawing.glyphs.filter(({ annotation }) => !valued.has(annotation));
  identify(all);
  const onPage = ({ x, y, size }: Glyph): boolean => holds(sheet, x, y, size);
  const again = overdrawn(all);
  const glyphs = all.filter((glyph) => onPage(glyph) && !again.has(glyph));
  notices.addWords(
    "text_left_out",
    `${where} has text beyond its edges. It is not served.`,
    wordsOf(all.filter((glyph) => !onPage(glyph))),
  );
  noticeUnread({ ...drawing, glyphs }, sheet, where, notices);
  noticeHidden(glyphs, where, notices);
  noticeAnnotations(annotations, new Set(glyphs.map(({ annotation }) => annotation)), page.pageNumber, notices);

  const rules = strike(glyphs, drawing.rules, strikeOutsOf(annotations, view.transform));
  const values = fields.map(glyphOf);
  const blocks = splitAtGrids(
    [...glyphs, ...values],
    rules,
    drawing.shades.filter(({ colour }) => colour !== `#${WHITE}`),
  ).map((block) => (Array.isArray(block) ? fragmentsOf(block.filter(({ order }) => order >= 0)) : block));
  const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? " " : "") : "")).join("");
  // What pdf.js makes of unknown glyphs is not text, and they have their notice.
  const drawn = glyphs.some(({ text }) => text === UNKNOWN) ? glyphs.map(({ text }) => text).join("") : text;
  return { blocks, height: view.height, fields, drawn, repeats: [...again].map((glyph) => glyph.text).join("") };
}
