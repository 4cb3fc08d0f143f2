import { addressOf, covers, type Position, type Range, rangeOf } from "./xlsx-address.ts";
import type { Stored } from "./xlsx-cells.ts";
import { type Condition, conditionOf, holds } from "./xlsx-formula.ts";
import { conditionalLook, type Look, type Styles } from "./xlsx-styles.ts";
import { child, descendants, isOn, type XmlNode } from "./xml.ts";

interface Rule {
  ranges: Range[];
  priority: number;
  stops: boolean;
  look: Look;
  condition: Condition;
}

/** What the conditional formats make of a cell. */
export interface Conditional {
  look: Look;
  /** A rule that could not be worked out may cross the cell out. */
  maybeStruck: boolean;
}

const COMPARISONS: Record<string, string> = {
  equal: "=",
  notEqual: "<>",
  lessThan: "<",
  lessThanOrEqual: "<=",
  greaterThan: ">",
  greaterThanOrEqual: ">=",
};

/** A rule as one formula for its first cell. Rules that rank cells or count duplicates have none. */
function formulaOf(rule: XmlNode, cell: string): string {
  const { type, operator = "", text } = rule.attributes;
  const [first = "", second = ""] = descendants(rule, "formula", "f").map((formula) => formula.text);
  if (type === "containsText" && !first && text) return `ISNUMBER(SEARCH("${text.replaceAll('"', '""')}",${cell}))`;
  if (type !== "cellIs") return first;
  const between = `AND(${cell}>=(${first}),${cell}<=(${second}))`;
  if (operator === "between") return between;
  return operator === "notBetween" ? `NOT(${between})` : `${cell}${COMPARISONS[operator] ?? "?"}(${first})`;
}

function rulesOf({ root, rows }: Stored, { conditional, from1904 }: Styles): Rule[] {
  const valueAt: Condition = ({ row, column }) => {
    const cell = rows.get(row)?.[column];
    return cell?.error ? Number.NaN : cell ? cell.value : null;
  };
  const rules = descendants(root, "conditionalFormatting").flatMap((group) => {
    // Rules of Excel 2010's kind hold their ranges and their format as elements.
    const ranges = (group.attributes.sqref ?? child(group, "sqref")?.text ?? "").trim().split(/\s+/).map(rangeOf);
    const origin = ranges[0]?.from ?? { row: 0, column: 0 };
    return descendants(group, "cfRule").map((rule): Rule => {
      const { type, dxfId, priority, stopIfTrue } = rule.attributes;
      const paints = type === "colorScale" || type === "dataBar";
      return {
        ranges,
        priority: Number(priority) || 0,
        stops: isOn(stopIfTrue),
        look: paints
          ? { background: "" }
          : (conditional[Number(dxfId)] ?? conditionalLook(child(rule, "dxf"), from1904)),
        condition: conditionOf(formulaOf(rule, addressOf(origin)), origin, valueAt),
      };
    });
  });
  return rules.sort((a, b) => a.priority - b.priority);
}

export function conditionalFormats(stored: Stored, styles: Styles): (at: Position) => Conditional | undefined {
  const rules = rulesOf(stored, styles);
  const byColumn: Rule[][] = [];
  return (at) => {
    byColumn[at.column] ??= rules.filter(({ ranges }) =>
      ranges.some(({ from, to }) => at.column >= from.column && at.column <= to.column),
    );
    let result: Conditional | undefined;
    let mayHaveStopped = false;
    for (const { ranges, stops, look, condition } of byColumn[at.column] ?? []) {
      if (!ranges.some((range) => covers(range, at))) continue;
      const answer = condition(at);
      if (answer !== undefined && !holds(answer)) continue;
      result ??= { look: {}, maybeStruck: false };
      if (answer === undefined || mayHaveStopped) {
        if (look.struck && result.look.struck === undefined) result.maybeStruck = true;
        if (look.background !== undefined) result.look.background ??= "";
        if (look.colour !== undefined) result.look.colour ??= "";
        mayHaveStopped ||= stops;
        continue;
      }
      // Where two rules set the same thing, the earlier one wins.
      result.look = { ...look, ...result.look };
      if (stops) break;
    }
    return result;
  };
}
