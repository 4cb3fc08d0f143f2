import { isRecord, MAX_JSON_DEPTH } from "#core";
import { clip } from "../notices.ts";
import { checkCellCount, nameKey, type Table } from "../tables/table.ts";
import { type Content, unreadable } from "./content.ts";

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's message may quote the document, so only its position is passed on.
    const position = /position (\d+)/.exec(String(error))?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw unreadable(
      `The file is not valid JSON${where}. Fix it, or send it as text/plain.`,
      `The file is not valid JSON${where}. Fix it, or rename it to end in .txt.`,
    );
  }
}

/** A value as a cell. Exports write a person or a status as an object with a name. */
function cellOf(value: unknown, depth = 2): string {
  if (typeof value !== "object") return String(value);
  if (value === null || depth === 0) return "";
  if (isRecord(value) && typeof value.name === "string") return value.name;
  return Object.values(value)
    .map((each) => cellOf(each, depth - 1))
    .join(" ");
}

function tableOf(items: unknown[], path: string): Table {
  const columns = new Map<string, number>();
  const header: string[] = [];
  const rows = items.map((item, index) => {
    const cells: string[] = [];
    for (const [key, value] of Object.entries(isRecord(item) ? item : {})) {
      const column = columns.get(nameKey(key)) ?? header.push(key) - 1;
      columns.set(nameKey(key), column);
      cells[column] = cellOf(value);
    }
    checkCellCount(header.length * index);
    return { number: index + 1, cells: Array.from(cells, (cell = "") => cell) };
  });
  return { name: path ? `"${clip(path, 60)}"` : undefined, unit: "item", header, rows };
}

export function readJson(text: string): Content {
  const tables: Table[] = [];
  let prose = false;
  const visit = (value: unknown, path: string, depth: number): void => {
    if (typeof value !== "object" || depth > MAX_JSON_DEPTH) prose ||= value !== "";
    else if (Array.isArray(value)) {
      if (value.some(isRecord)) tables.push(tableOf(value, path));
      for (const [index, each] of value.entries()) visit(each, `${path}[${index}]`, depth + 1);
    } else for (const [key, each] of Object.entries(value ?? {})) visit(each, path ? `${path}.${key}` : key, depth + 1);
  };
  visit(parse(text), "", 0);
  return { text, tables, prose };
}
