import type { Row } from "./table.ts";

const FIELD = "(name|owner|person|role|date|text|status|id|description|value|title|details?|item|option)";

const PROMPTS = [
  /^(click|tap)( or tap)?( here)? to (enter|add|select|choose)\b/i,
  new RegExp(
    `^(please )?(choose|select|enter|insert|type)(( an?| the| your)?( \\w+)? ${FIELD}| one)?( here)?[.:…]*$`,
    "i",
  ),
  /^-+ ?(please )?(select|choose)\b/i,
  new RegExp(`^[[<](?=[^@]*\\b(${FIELD}|insert|enter|select|choose|describe|e\\.g|dd|yyyy)\\b)[^\\]>]*[\\]>]$`, "i"),
  /^\{\{[^{}]*\}\}$/,
  /^(?=.{6,10}$)([dmyx_]{1,4}[-/.]){2}[dmyx_]{1,4}$/i,
];

const UNIT =
  /^(\(.*\)|[-–—%#$€£¥]|[km]?(eur|usd|gbp|chf|jpy|[$€£])[km]?|\d+ ?(-|–|to) ?\d+|(in )?(days?|hours?|h|min(ute)?s?|weeks?|months?|years?|percent|count)|(free )?text|number|date|name|list|drop.?down|auto(matic)?|calculated|formula|required|optional|mandatory|y(es)? ?\/ ?no?)$/i;

const GUIDANCE = /^((e\.g\.|for example|example:|describe|enter|select|choose|name of|a unique|unique)\s.*|.*\?)$/is;

const FILLING_IN = /^(e\.g\.|for example|example:|enter|name of|a unique)\s|\b(from the list|drop.?down)/i;

// What a formula gives in a row that nobody has filled in, also as a date.
const NOTHING = /^([$€£]?0([.,]0+)?%?|[-–—]|false|#(n\/a|value!|div\/0!)|0?0:00(:00)?|1899-12-3[01]|1900-01-00)$/i;

const filledIn = ({ cells }: Row): string[] => cells.map((cell) => cell.trim()).filter(Boolean);

/** A template's words in a cell that nobody has filled in. */
export const isPrompt = (cell: string): boolean => cell.length <= 200 && PROMPTS.some((pattern) => pattern.test(cell));

export const isFiller = (cell: string): boolean => cell === "" || NOTHING.test(cell) || isPrompt(cell);

const idShape = (cell = ""): string | undefined =>
  /^\S{0,20}\d$/.test(cell.trim()) ? cell.trim().replace(/\d+/g, "0") : undefined;

const isNumber = (cell = ""): boolean => /^[-+(]?[$€£¥]? ?\d[\d.,: ]*%?\)?$/.test(cell.trim());

/** Whether a row just under a header gives its columns' units, or says how to fill them in. `next` is the row below. */
export function explainsColumns(row: Row, next?: Row): boolean {
  const lead = next?.cells.findIndex((cell) => cell.trim()) ?? -1;
  const id = idShape(row.cells[lead]);
  if (id && id === idShape(next?.cells[lead])) return false;
  // Whatever its words, a row that names no item and has short labels above numbers gives their units.
  const labelsNumbers = (cell: string, column: number): boolean =>
    isFiller(cell.trim()) ||
    UNIT.test(cell.trim()) ||
    (cell.length <= 30 && !isNumber(cell) && isNumber(next?.cells[column]));
  if (lead >= 0 && !row.cells[lead]?.trim() && row.cells.every(labelsNumbers)) return true;
  const cells = filledIn(row);
  const guiding = cells.filter((cell) => cell.length <= 500 && GUIDANCE.test(cell)).length;
  const plain = cells.filter((cell) => isPrompt(cell) || UNIT.test(cell)).length;
  return plain === cells.length || (guiding > 1 && (guiding + plain) / cells.length > 0.6);
}

/** A question or an order may as well be an item of a questionnaire, unless its row speaks of filling in. */
export function mayBeItem(row: Row): boolean {
  const cells = filledIn(row);
  return cells.some((cell) => GUIDANCE.test(cell)) && !cells.some((cell) => isPrompt(cell) || FILLING_IN.test(cell));
}
