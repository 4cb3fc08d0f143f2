import { OPS, Util } from "unpdf/pdfjs";
import { BLACK, blends, WHITE } from "./legibility.ts";
import { type Box, boxAround, boxesOf, holds, type Rule, ruleOf } from "./pdf-shapes.ts";

/** What pdf.js tells of a font. */
export interface Font {
  name?: string;
  fontMatrix?: number[];
  vertical?: boolean;
  composite?: boolean;
  isType3Font?: boolean;
  toUnicode?: object;
}

/** A drawn character, in points from the page's top left corner. */
export interface Glyph {
  text: string;
  font: Font;
  /** Where it starts, on its baseline. */
  x: number;
  y: number;
  width: number;
  size: number;
  /** The direction of writing, in whole degrees clockwise. */
  angle: number;
  /** It is painted, and not in the colour of the last shape that was filled behind it. */
  seen: boolean;
  /** The number of the operator that drew it. */
  order: number;
  /** The id of the annotation that drew it. */
  annotation: string | undefined;
  struck?: boolean;
}

export interface Drawing {
  glyphs: Glyph[];
  rules: Rule[];
  pictures: Box[];
  /** The filled shapes that are too thick for rules. */
  shades: (Box & { colour: string })[];
  /** How many filled shapes have the size and the curves of a letter. */
  outlines: number;
  /** Some text is in a font that could not be loaded. */
  brokenFont: boolean;
}

/** Which of the optional layers a viewer shows at first. */
export interface Layers {
  isVisible(layer: unknown): boolean;
}

interface Operators {
  fnArray: number[];
  // biome-ignore lint/suspicious/noExplicitAny: pdf.js gives each operator its own untyped arguments.
  argsArray: any[];
}

type Shown = number | { unicode: string; width: number; isSpace: boolean; vmetric?: number[] } | null;

const IDENTITY = [1, 0, 0, 1, 0, 0];
const BOTH = [OPS.fillStroke, OPS.eoFillStroke, OPS.closeFillStroke, OPS.closeEOFillStroke];
const FILLS = [OPS.fill, OPS.eoFill, ...BOTH];
const STROKES = [OPS.stroke, OPS.closeStroke, ...BOTH];
const PAINTS = [
  OPS.constructPath,
  OPS.showText,
  OPS.shadingFill,
  OPS.paintFormXObjectBegin,
  OPS.paintSolidColorImageMask,
];
// ISO 32000, 9.3.6: these rendering modes neither fill nor stroke.
const UNPAINTED = [3, 7];

const shifted = (matrix: number[], x: number, y: number): number[] => Util.transform(matrix, [1, 0, 0, 1, x, y]);

const START = {
  colour: BLACK,
  stroke: BLACK,
  mode: 0,
  alpha: 1,
  leading: 0,
  font: {} as Font | undefined,
  size: 0,
  letterSpacing: 0,
  wordSpacing: 0,
  stretch: 1,
  rise: 0,
};

/** Follows a page's operators as a viewer would (ISO 32000, 8.4 and 9.4), and notes what they put where. */
class Pen {
  readonly drawing: Drawing = { glyphs: [], rules: [], pictures: [], shades: [], outlines: 0, brokenFont: false };
  #state: typeof START & { matrix: number[] };
  readonly #saved: (typeof START & { matrix: number[] })[] = [];
  /** For each open stretch of marked content, whether it is shown. */
  readonly #shown: boolean[] = [];
  #line = IDENTITY;
  #advance = 0;
  #annotation: string | undefined;
  /** A place was set, and nothing has been painted since. */
  #placed = false;

  constructor(
    private readonly page: number[],
    private readonly fontOf: (id: string) => Font | undefined,
    private readonly layers: Layers,
  ) {
    this.#state = { ...START, matrix: page };
  }

  follow(operator: number, args: Operators["argsArray"], order: number): void {
    const [first, second, third, fourth] = args;
    const state = this.#state;
    if (PAINTS.includes(operator)) this.#placed = false;
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) this.#saved.push({ ...state });
    switch (operator) {
      case OPS.restore:
      case OPS.paintFormXObjectEnd:
        // Pictures are not decoded, so all that is left of one is the square that was placed for it.
        if (this.#placed) this.drawing.pictures.push(boxAround([0, 0, 1, 1], state.matrix));
        this.#placed = false;
        this.#state = this.#saved.pop() ?? state;
        break;
      case OPS.paintFormXObjectBegin:
        state.matrix = Util.transform(state.matrix, first ?? IDENTITY);
        break;
      case OPS.beginAnnotation:
        this.#annotation = first;
        this.#state = { ...START, matrix: Util.transform(Util.transform(this.page, third), fourth) };
        break;
      case OPS.transform:
        state.matrix = Util.transform(state.matrix, args);
        this.#placed = true;
        break;
      case OPS.setFillRGBColor:
        state.colour = first;
        break;
      case OPS.setStrokeRGBColor:
        state.stroke = first;
        break;
      case OPS.setFillColorN:
        state.colour = "";
        break;
      case OPS.setGState: {
        const settings = new Map<string, Operators["argsArray"][number]>(first);
        state.alpha = settings.get("ca") ?? state.alpha;
        if (settings.has("Font")) this.follow(OPS.setFont, settings.get("Font"), order);
        break;
      }
      case OPS.beginMarkedContent:
      case OPS.beginMarkedContentProps:
        this.#shown.push(first !== "OC" || this.layers.isVisible(second));
        break;
      case OPS.endMarkedContent:
        this.#shown.pop();
        break;
      case OPS.constructPath:
        this.#path(first, second?.[0] ?? [], order);
        break;
      default:
        this.#followText(operator, args, order);
    }
  }

  #followText(operator: number, [first, second]: Operators["argsArray"], order: number): void {
    const state = this.#state;
    if (operator === OPS.setFont) [state.font, state.size] = [this.fontOf(first), second];
    else if (operator === OPS.setTextRenderingMode) state.mode = first;
    else if (operator === OPS.setCharSpacing) state.letterSpacing = first;
    else if (operator === OPS.setWordSpacing) state.wordSpacing = first;
    else if (operator === OPS.setHScale) state.stretch = first / 100;
    else if (operator === OPS.setTextRise) state.rise = first;
    else if (operator === OPS.setLeading) state.leading = first;
    else if (operator === OPS.beginText) this.#startLine(IDENTITY);
    else if (operator === OPS.setTextMatrix) this.#startLine(first);
    else if (operator === OPS.nextLine) this.#startLine(shifted(this.#line, 0, -state.leading));
    else if (operator === OPS.showText) this.#show(first, order);
    else if (operator === OPS.moveText || operator === OPS.setLeadingMoveText) {
      if (operator === OPS.setLeadingMoveText) state.leading = -second;
      this.#startLine(shifted(this.#line, first, second));
    }
  }

  #startLine(matrix: number[]): void {
    [this.#line, this.#advance] = [matrix, 0];
  }

  #blends(colour: string, x: number, y: number): boolean {
    return blends(colour, this.drawing.shades.findLast((box) => holds(box, x, y, 1))?.colour ?? WHITE);
  }

  #path(paint: number, path: ArrayLike<number>, order: number): void {
    const { matrix, colour, alpha } = this.#state;
    if (this.#shown.includes(false) || !(FILLS.includes(paint) || STROKES.includes(paint))) return;
    for (const { box, edges, curves } of boxesOf(path, matrix)) {
      const side = !ruleOf(box, colour, order);
      if (STROKES.includes(paint)) for (const edge of edges) this.#rule(edge, this.#state.stroke, order, side);
      if (!FILLS.includes(paint) || alpha < 0.05) continue;
      const height = box.bottom - box.top;
      if (curves > 4 && height > 3 && height < 30) this.drawing.outlines += 1;
      else if (!this.#rule(box, colour, order) && height > 4) this.drawing.shades.push({ ...box, colour });
    }
  }

  #rule(box: Box, colour: string, order: number, side = false): boolean {
    const rule = ruleOf(box, colour, order);
    if (rule) this.drawing.rules.push({ ...rule, side });
    return rule !== undefined;
  }

  #show(shown: Shown[], order: number): void {
    const { font, size, stretch, rise, letterSpacing, wordSpacing, matrix, mode, alpha, colour } = this.#state;
    if (!font) {
      this.drawing.brokenFont = true;
      return;
    }
    const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0] = Util.transform(matrix, shifted(this.#line, 0, rise));
    const [dx, dy] = font.vertical ? [-c, -d] : [a * stretch, b * stretch];
    const unit = font.fontMatrix?.[0] ?? 0.001;
    const sign = Math.sign(size);
    const angle = (Math.round((Math.atan2(dy * sign, dx * sign) * 180) / Math.PI) + 360) % 360;
    const widest = shown.reduce<number>(
      (most, each) => Math.max(most, (typeof each === "object" && each?.width) || 0),
      0,
    );
    // A font of drawn shapes may have any scale, and its size then says nothing.
    const em = font.isType3Font && Math.abs(size) <= 1 ? Math.max(1, widest * Math.abs(unit) * 1.5) : 1;
    const height = Math.abs(size) * Math.hypot(c, d) * em;
    let seen: boolean | undefined;
    for (const each of shown) {
      if (typeof each === "number") this.#advance += ((font.vertical ? each : -each) * size) / 1000;
      if (typeof each === "number" || !each) continue;
      const [x, y] = [e + dx * this.#advance, f + dy * this.#advance];
      const spacing = letterSpacing + (each.isSpace ? wordSpacing : 0);
      const own = (font.vertical ? -(each.vmetric?.[0] ?? -1000) : each.width) * size * unit;
      this.#advance += own + (font.vertical ? -spacing : spacing);
      seen ??=
        !this.#shown.includes(false) && !UNPAINTED.includes(mode) && alpha >= 0.05 && !this.#blends(colour, x, y);
      // Letters that are spaced out are still one word, but a wide spacing is how some programs reach the next cell.
      const spaced = Math.abs(letterSpacing) < Math.abs(size) * 0.1 ? letterSpacing : 0;
      const width = Math.abs(own + spaced) * Math.hypot(dx, dy);
      const annotation = this.#annotation;
      this.drawing.glyphs.push({ text: each.unicode, font, x, y, width, size: height, angle, seen, order, annotation });
    }
  }
}

/** `page` maps the page's own coordinates to points from its top left corner. */
export function drawingOf(
  operators: Operators,
  page: number[],
  fontOf: (id: string) => Font | undefined,
  layers: Layers,
): Drawing {
  const pen = new Pen(page, fontOf, layers);
  for (const [order, operator] of operators.fnArray.entries())
    pen.follow(operator, operators.argsArray[order] ?? [], order);
  return pen.drawing;
}
