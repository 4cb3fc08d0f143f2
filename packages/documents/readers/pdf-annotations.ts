import type { Notices } from "../notices.ts";
import { type Box, boxAround } from "./pdf-shapes.ts";

/** What pdf.js tells of an annotation. */
export interface Annotation {
  id: string;
  subtype: string;
  rect: number[];
  quadPoints?: ArrayLike<number> | null;
  contentsObj?: { str: string };
  file?: { filename: string };
  fieldName?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  radioButton?: boolean;
  buttonValue?: string;
  hidden?: boolean;
}

export interface Field {
  id: string;
  name: string;
  value: string;
  box: Box;
}

const QUAD = 8;

/** The stretches of text that annotations cross out. */
export function strikeOutsOf(annotations: Annotation[], page: number[]): Box[] {
  return annotations
    .filter(({ subtype }) => subtype === "StrikeOut")
    .flatMap(({ quadPoints, rect }) => {
      const points = Array.from(quadPoints ?? rect);
      return Array.from({ length: Math.ceil(points.length / QUAD) }, (_, at) =>
        boxAround(points.slice(at * QUAD, (at + 1) * QUAD), page),
      );
    });
}

function shownIn({ fieldValue, options }: Annotation): string {
  return [fieldValue ?? []]
    .flat()
    .map((value) => options?.find(({ exportValue }) => exportValue === value)?.displayValue ?? value)
    .join(", ")
    .replace(/[\s\p{Noncharacter_Code_Point}]+/gu, " ")
    .trim();
}

/** The form fields that are filled in. Of a group of radio buttons, only the chosen one counts. */
export function fieldsOf(annotations: Annotation[], page: number[]): Field[] {
  return annotations
    .filter((each) => each.subtype === "Widget" && !each.hidden && shownIn(each))
    .filter(({ radioButton, buttonValue, fieldValue }) => !radioButton || buttonValue === fieldValue)
    .map((each) => ({
      id: each.id,
      name: each.fieldName ?? "",
      value: shownIn(each),
      box: boxAround(each.rect, page),
    }));
}

/** `drawn` has the ids of the annotations that put text on the page, which is served. */
export function noticeAnnotations(
  annotations: Annotation[],
  drawn: Set<unknown>,
  page: number,
  notices: Notices,
): void {
  for (const annotation of annotations) {
    const { id, subtype, contentsObj, file, hidden } = annotation;
    if (file) notices.add("text_left_out", `Page ${page} has an attached file. It is not served.`, file.filename);
    else if (subtype === "Widget" && hidden) {
      notices.addWords("text_left_out", `Page ${page} has a hidden form field. It is not served.`, shownIn(annotation));
    } else if (!["Link", "Popup", "Widget"].includes(subtype) && !(subtype === "FreeText" && drawn.has(id))) {
      notices.addWords("comment", `Page ${page} has a comment. It is not served.`, contentsObj?.str ?? "");
    }
  }
}
