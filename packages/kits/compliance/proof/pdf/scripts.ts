import bidiFactory from "bidi-js";
import { isRecord, type Json } from "#core";
import { familyOf, MAIN_FONT, widthOf } from "./fonts.ts";
import { STYLES } from "./theme.ts";

// pdfmake has one font for each piece of text, and sets all pieces from left to right. This gives it pieces that
// come out right that way.

type Run = Json & { text: string };

interface Piece {
  run: Run;
  /** Its level in the Unicode Bidirectional Algorithm. An odd one runs from right to left. */
  level: number;
}

interface Room {
  width: number;
  fontSize: number;
}

const bidi = bidiFactory();
const RIGHT_TO_LEFT = /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}]/u;
const CLUSTER = /\P{M}[\p{M}\u200c\u200d]*|\p{M}+/gu;
/** Bold letters are a little wider than those that are measured. */
const USABLE = 0.93;

function runsIn(text: unknown, style: Json = {}): Run[] {
  if (Array.isArray(text)) return text.flatMap((part) => runsIn(part, style));
  return isRecord(text) ? runsIn(text.text, { ...style, ...text }) : [{ ...style, text: String(text) }];
}

/** Cuts runs where the font or the level changes and, with levels, at each space. */
function piecesOf(runs: Run[], levels?: Uint8Array): Piece[] {
  let at = 0;
  return runs.flatMap((run) => {
    const pieces: Piece[] = [];
    for (const [cluster] of run.text.matchAll(CLUSTER)) {
      const [font, level] = [familyOf(cluster) ?? MAIN_FONT, levels?.[at] ?? 0];
      const last = pieces.at(-1);
      const isBreak = levels && /\s/.test(cluster + last?.run.text.at(-1));
      if (last && last.run.font === font && last.level === level && !isBreak) last.run.text += cluster;
      else pieces.push({ run: { ...run, text: cluster, font }, level });
      at += cluster.length;
    }
    return pieces;
  });
}

function linesOf(pieces: Piece[], { width, fontSize }: Room): Piece[][] {
  const words: Piece[][] = [[]];
  for (const piece of pieces) {
    words.at(-1)?.push(piece);
    if (/\s/.test(piece.run.text)) words.push([]);
  }
  const lines: Piece[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const word of words.filter(({ length }) => length > 0)) {
    const needs = word.reduce((sum, { run }) => sum + widthOf(run.text, run.font as string) * fontSize, 0);
    if (used + needs > width * USABLE) {
      lines.push([]);
      used = 0;
    }
    const endsLine = word.at(-1)?.run.text === "\n";
    lines.at(-1)?.push(...(endsLine ? word.slice(0, -1) : word));
    used += endsLine ? Number.POSITIVE_INFINITY : needs;
  }
  return lines;
}

/** Rule L2 of Unicode's annex 9. The font library turns a word of a right-to-left script round by itself. */
function inVisualOrder(line: Piece[]): Run[] {
  const pieces = [...line];
  for (let level = Math.max(0, ...pieces.map((piece) => piece.level)); level > 0; level--) {
    for (let start = 0; start < pieces.length; start++) {
      let end = start;
      while ((pieces[end]?.level ?? 0) >= level) end++;
      pieces.splice(start, end - start, ...pieces.slice(start, end).reverse());
      start = end;
    }
  }
  const mirrored = (text: string): string =>
    [...text]
      .map((sign) => bidi.getMirroredCharacter(sign) ?? sign)
      .reverse()
      .join("");
  return pieces.map(({ run, level }) =>
    level % 2 === 1 && !RIGHT_TO_LEFT.test(run.text) ? { ...run, text: mirrored(run.text) } : run,
  );
}

function setText(node: Json, room: Room): Json {
  const runs = runsIn(node.text);
  const whole = runs.map(({ text }) => text).join("");
  if (!/[^\n -~]/.test(whole)) return node;
  if (!RIGHT_TO_LEFT.test(whole)) return { ...node, text: piecesOf(runs).map(({ run }) => run) };
  const { levels, paragraphs } = bidi.getEmbeddingLevels(whole);
  const lines = linesOf(piecesOf(runs, levels), room).map(inVisualOrder);
  const text = lines.flatMap((line, at) => (at > 0 ? [{ text: "\n" }, ...line] : line));
  return { ...node, text, ...(paragraphs[0]?.level === 1 && { alignment: "right" }) };
}

/** A copy of pdfmake's content in which each character has a font that can draw it, and stands in its place. */
export function inTheirScripts<T>(content: T, outer: Room): T {
  if (Array.isArray(content)) return content.map((part) => inTheirScripts(part, outer)) as T;
  if (typeof content === "string") return setText({ text: content }, outer) as T;
  if (!isRecord(content)) return content;
  const { width, fontSize = STYLES[String(content.style)]?.fontSize, stack, columns, table } = content;
  const room = {
    width: typeof width === "number" ? width : outer.width,
    fontSize: typeof fontSize === "number" ? fontSize : outer.fontSize,
  };
  if ("text" in content) return setText(content, room) as T;
  if (stack) return { ...content, stack: inTheirScripts(stack, room) };
  if (columns) return { ...content, columns: inTheirScripts(columns, room) };
  if (!isRecord(table)) return content;
  const widths = (table.widths ?? []) as unknown[];
  const inCell = (cell: unknown, column: number): unknown =>
    inTheirScripts(cell, { ...room, width: Number(widths[column]) || room.width });
  return { ...content, table: { ...table, body: (table.body as unknown[][]).map((row) => row.map(inCell)) } };
}
