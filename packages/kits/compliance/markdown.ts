import { oneLine } from "#core";

/** A name or a value from a document, made inert in Markdown. */
export const plain = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>|&~#]/g, "\\$&");

export const MODEL_WRITTEN = "Model-written text";

/** Every line is quoted, so nothing in the text can end the block and pass for the pack's own. The first says who wrote it. */
export const quoted = (text: string, authorship = MODEL_WRITTEN): string =>
  [`**${plain(authorship)}**, not checked by Countersign:`, "", ...text.split(/\r\n?|[\n\v\f\u0085\u2028\u2029]/)]
    .map((line) => (line ? `> ${line}` : ">"))
    .join("\n");

export const table = (header: string[], rows: string[][]): string =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
