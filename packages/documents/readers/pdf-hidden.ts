import { OPS, Util } from "unpdf/pdfjs";
import { BLACK, blends, WHITE } from "./legibility.ts";

interface Drawing {
  fnArray: number[];
  // biome-ignore lint/suspicious/noExplicitAny: pdf.js gives each operator its own untyped arguments.
  argsArray: any[];
}

const IDENTITY = [1, 0, 0, 1, 0, 0];
const FILLS = [OPS.fill, OPS.eoFill, OPS.fillStroke, OPS.eoFillStroke, OPS.closeFillStroke, OPS.closeEOFillStroke];
// ISO 32000, 9.3.6: these rendering modes neither fill nor stroke.
const UNPAINTED = [3, 7];

const shifted = (matrix: number[], x: number, y: number): number[] => Util.transform(matrix, [1, 0, 0, 1, x, y]);

const between = (value = 0, a = 0, b = 0): boolean => value >= Math.min(a, b) - 1 && value <= Math.max(a, b) + 1;

/** A page's text that is not painted, or has the colour of the last shape that was filled behind it. */
export function unseenText({ fnArray, argsArray }: Drawing): string {
  let state = { matrix: IDENTITY, colour: BLACK, mode: 0, alpha: 1, leading: 0 };
  const saved: (typeof state)[] = [];
  const shapes: { from: number[]; to: number[]; colour: string }[] = [];
  let line = IDENTITY;
  let baseline: number | undefined;
  let unseen = "";
  const isSeen = (): boolean => {
    if (UNPAINTED.includes(state.mode) || state.alpha < 0.05) return false;
    const [, , , , x, y] = Util.transform(state.matrix, line);
    const behind = shapes.findLast(({ from, to }) => between(x, from[4], to[4]) && between(y, from[5], to[5]));
    return !blends(state.colour, behind?.colour ?? WHITE);
  };
  fnArray.forEach((operator, index) => {
    const [first, second, third] = argsArray[index] ?? [];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push({ ...state });
    switch (operator) {
      case OPS.restore:
      case OPS.paintFormXObjectEnd:
        state = saved.pop() ?? state;
        break;
      case OPS.paintFormXObjectBegin:
        state.matrix = Util.transform(state.matrix, first ?? IDENTITY);
        break;
      case OPS.transform:
        state.matrix = Util.transform(state.matrix, argsArray[index]);
        break;
      case OPS.setFillRGBColor:
        state.colour = first;
        break;
      case OPS.setFillColorN:
        state.colour = "";
        break;
      case OPS.setTextRenderingMode:
        state.mode = first;
        break;
      case OPS.setGState:
        state.alpha = new Map<string, number>(first).get("ca") ?? state.alpha;
        break;
      case OPS.constructPath:
        if (third && FILLS.includes(first)) {
          const [from, to] = [shifted(state.matrix, third[0], third[1]), shifted(state.matrix, third[2], third[3])];
          // Thinner shapes are ruled lines, not backgrounds.
          if (Math.abs((to[5] ?? 0) - (from[5] ?? 0)) > 4) shapes.push({ from, to, colour: state.colour });
        }
        break;
      case OPS.beginText:
        line = IDENTITY;
        break;
      case OPS.setTextMatrix:
        line = first;
        break;
      case OPS.setLeading:
        state.leading = first;
        break;
      case OPS.setLeadingMoveText:
        state.leading = -second;
        line = shifted(line, first, second);
        break;
      case OPS.moveText:
        line = shifted(line, first, second);
        break;
      case OPS.nextLine:
        line = shifted(line, 0, -state.leading);
        break;
      case OPS.showText:
        if (line[5] !== baseline) unseen += " ";
        baseline = line[5];
        if (isSeen()) unseen += " ";
        else unseen += first.map((glyph: { unicode?: string } | null) => glyph?.unicode ?? "").join("");
    }
  });
  return unseen;
}
