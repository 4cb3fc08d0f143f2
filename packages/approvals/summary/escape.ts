/** Whatever breaks a line, drives a terminal, changes the direction of text or takes no visible shape. */
const UNSEEN = /(?! )[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]/gu;

/** What looks like the quotation mark that ends a value, and the backtick, which ends code in a chat. */
const LIKE_QUOTES =
  /[`\u02ba\u02dd\u02ee\u02f6\u05f4\u201c-\u201f\u2033\u2036\u275d\u275e\u2e42\u3003\u301d-\u301f\uff02]/g;

const inJsonNotation = (character: string): string =>
  character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");

/** Text on one line, of which every character can be seen. */
export const escaped = (text: string): string =>
  text.replace(UNSEEN, inJsonNotation).replace(LIKE_QUOTES, inJsonNotation);

/** A JSON string that nothing in the text can end, or seem to end. */
export const quoted = (text: string): string => escaped(JSON.stringify(text));
