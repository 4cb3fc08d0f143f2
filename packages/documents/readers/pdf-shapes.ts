/** In points from the page's top left corner. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A level or upright line, however it was drawn. */
export interface Rule {
  level: boolean;
  /** Its y if it is level, or else its x. */
  at: number;
  from: number;
  to: number;
  colour: string;
  /** The number of the operator that drew it. */
  order: number;
  /** It is one side of a larger shape. */
  side?: boolean;
}

const THICKEST_RULE = 3.1;
/** How many numbers follow each of pdf.js's path commands: move, line, curve, quadratic curve and close. */
const OPERANDS = [2, 2, 6, 4, 0];
const [MOVE, LINE, CLOSE] = [0, 1, 4];

export const holds = (box: Box, x: number, y: number, slack = 0): boolean =>
  x >= box.left - slack && x <= box.right + slack && y >= box.top - slack && y <= box.bottom + slack;

/** The box around points, given as x, y, x, y and so on. */
export function boxAround(points: ArrayLike<number>, [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: number[]): Box {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (let at = 0; at < points.length; at += 2) {
    const [u = 0, v = 0] = [points[at], points[at + 1]];
    const [x, y] = [a * u + c * v + e, b * u + d * v + f];
    [box.left, box.right] = [Math.min(box.left, x), Math.max(box.right, x)];
    [box.top, box.bottom] = [Math.min(box.top, y), Math.max(box.bottom, y)];
  }
  return box;
}

export function ruleOf({ left, top, right, bottom }: Box, colour: string, order: number): Rule | undefined {
  const [width, height] = [right - left, bottom - top];
  if (Math.min(width, height) > THICKEST_RULE || Math.max(width, height) < 2 * Math.min(width, height))
    return undefined;
  return width > height
    ? { level: true, at: (top + bottom) / 2, from: left, to: right, colour, order }
    : { level: false, at: (left + right) / 2, from: top, to: bottom, colour, order };
}

/** For each shape of a path: its box, the boxes of its straight edges, and how many curves it has. */
export function boxesOf(path: ArrayLike<number>, matrix: number[]): { box: Box; edges: Box[]; curves: number }[] {
  const shapes: { points: number[]; edges: Box[]; curves: number }[] = [];
  for (let at = 0; at < path.length; ) {
    const command = path[at] ?? CLOSE;
    at += 1 + (OPERANDS[command] ?? 0);
    if (command === MOVE) shapes.push({ points: [], edges: [], curves: 0 });
    const shape = shapes.at(-1);
    if (!shape) continue;
    const end = command === CLOSE ? shape.points.slice(0, 2) : [path[at - 2] ?? 0, path[at - 1] ?? 0];
    if (command === LINE || command === CLOSE) shape.edges.push(boxAround([...shape.points.slice(-2), ...end], matrix));
    else if (command !== MOVE) shape.curves += 1;
    shape.points.push(...end);
  }
  return shapes.map(({ points, edges, curves }) => ({ box: boxAround(points, matrix), edges, curves }));
}
