/** Whatever drives a terminal, changes the direction of text, or takes no visible shape. */
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]/gu;

// JSON's notation, so that JSON with these escapes still parses to the same value.
const escaped = (character: string): string =>
  character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");

/** Escapes a name or a cell, in which a line break could forge a line of our output. */
export function inertLine(text: string): string {
  return text.replace(HIDDEN, escaped);
}

/** Keeps line feeds and tabs. */
export function inertText(text: string): string {
  return text.replace(HIDDEN, (character) =>
    character === "\n" || character === "\t" ? character : escaped(character),
  );
}
