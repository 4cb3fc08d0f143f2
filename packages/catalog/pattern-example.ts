const TOKEN = /\\[pP]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|:|<\w+>))?|(?:\{\d+,?\d*\}|[*+?])\??|./gsu;
const CHARACTERS = [..."a1Ab0xX_-. /:@+=#$*?()[]{}|^\\"];

function characterFor(token: string): string {
  if (/^(\^|\$|\\[bB])$/.test(token)) return "";
  if (!/^[[\\.]/.test(token)) return token;
  try {
    const one = new RegExp(`^${token}$`, /\\[pP]\{/.test(token) ? "u" : "");
    return [...CHARACTERS, ...token].find((character) => one.test(character)) ?? "";
  } catch {
    return "";
  }
}

/**
 * A text that a pattern matches, from its first alternatives, with open repeats taken `repeats` times. Look-arounds
 * and back-references are passed over. Only one character class at a time is ever run, so no pattern is slow.
 */
export function textMatching(pattern: string, repeats: number, longest: number): string {
  const tokens = (pattern.slice(0, 4 * longest).match(TOKEN) ?? []).reverse();
  const group = (): string => {
    const pieces: string[] = [];
    let first: string | undefined;
    for (let token = tokens.pop(); token !== undefined && token !== ")"; token = tokens.pop()) {
      if (token === "|") first ??= pieces.join("");
      else if (token.startsWith("(")) pieces.push(group().slice(0, /[=!]$/.test(token) ? 0 : longest));
      else if (/^([*+?]|\{\d)/.test(token)) {
        const [, least = token.startsWith("+") ? "1" : "0", comma, most] = /^\{(\d+)(,)?(\d+)?/.exec(token) ?? [];
        const limit = token.startsWith("?") ? 0 : Number(most ?? (token.startsWith("{") && !comma ? least : longest));
        const times = Math.min(Math.max(Number(least), repeats), limit, longest);
        pieces.push((pieces.pop() ?? "").repeat(times).slice(0, longest));
      } else pieces.push(characterFor(token));
    }
    return first ?? pieces.join("");
  };
  return group().slice(0, longest);
}
