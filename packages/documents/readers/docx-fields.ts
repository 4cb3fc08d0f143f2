import { isSet, valueAt } from "./docx-styles.ts";
import { inFont } from "./docx-symbols.ts";
import { child, type XmlNode } from "./xml.ts";

/** A field that has begun. Its instruction comes first, and then its result, if the file keeps one. */
export interface Field {
  begin: XmlNode;
  instruction: string;
  inResult: boolean;
  shown: boolean;
  /** Text among its instruction, such as the result of a field inside it. */
  held: XmlNode[];
}

export const isPageNumber = (instruction: string): boolean => /^\s*(PAGE|NUMPAGES|SECTIONPAGES)\b/i.test(instruction);

/** What Word draws for a field that keeps no result, or `undefined` if that is not worked out here. */
export function drawnFor({ begin, instruction }: Field): string | undefined {
  const box = child(begin, "ffData", "checkBox");
  if (box) return isSet(child(box, "checked") ?? child(box, "default")) ? "☒" : "☐";
  const list = child(begin, "ffData", "ddList");
  if (list) {
    const chosen = Number(valueAt(list, "result") ?? valueAt(list, "default") ?? 0);
    return valueAt(list.children.filter(({ name }) => name === "listEntry")[chosen]) ?? "";
  }
  const [, code, font] = /^\s*SYMBOL\s+(0x[0-9a-f]{1,4}|\d{1,5})(?:.*?\\f\s*"([^"]*)")?/i.exec(instruction) ?? [];
  if (code) return inFont(String.fromCharCode(Number(code)), font);
  if (/^\s*(EQ|LISTNUM|AUTONUM\w*|INCLUDETEXT)\b/i.test(instruction)) return undefined;
  return /^\s*(?:MACRO|GOTO)BUTTON\s+\S+\s+(.*)/is.exec(instruction)?.[1]?.trim() ?? "";
}
