import { CITATION_MARK } from "#api";
import { COLOUR } from "./theme.ts";

/** The number of each citation, by its id. */
export type Footnotes = Map<string, number>;

const DEFINITION = /^\[\^([^\]\n]+)\]: /gm;

/** Only code writes a definition at the start of a line: an author's lines all begin with ">". */
export const footnotesOf = (pack: string): Footnotes =>
  new Map([...pack.matchAll(DEFINITION)].map(([, id = ""], index) => [id, index + 1]));

/** Turns each mark in a run of text into its number, raised. One that opens a definition stays on the line. */
export function withFootnotes<Run extends { text: string }>(
  run: Run,
  footnotes: Footnotes | undefined,
  mayDefine: boolean,
): Run[] {
  const pieces = run.text.split(CITATION_MARK);
  const defined = mayDefine && pieces[0] === "" && pieces[2]?.startsWith(": ") && footnotes?.get(pieces[1] ?? "");
  if (defined)
    return [
      { ...run, text: `[${defined}] `, bold: true },
      { ...run, text: run.text.replace(DEFINITION, "") },
    ];
  return pieces.flatMap((piece, index) => {
    if (index % 2 === 0) return piece ? { ...run, text: piece } : [];
    const number = footnotes?.get(piece);
    return number ? { ...run, text: `[${number}]`, sup: true, color: COLOUR.soft } : { ...run, text: `[^${piece}]` };
  });
}
