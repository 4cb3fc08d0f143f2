import { homedir } from "node:os";
import { sep } from "node:path";

export const TOKEN_VARIABLE = "COUNTERSIGN_CONNECTOR_TOKEN";

/** Stands for the member's id until a process starts. No variable, argument or path can hold this character. */
export const MEMBER = "\0";

/** Other ways in which people write it. Left as text, one would give all members the same files. */
export const LIKE_MEMBER = /[{<%]\s*member([._-]?id)?\s*[}>%]|\$member([._-]?id)?\b/i;

/** The id of the process from which a `perMember` server's definitions are read. */
export const NO_MEMBER = "00000000-0000-0000-0000-000000000000";

const REFERENCE = /\$\{([^{}]*)\}|^(Bearer )?\$([A-Z_][A-Z\d_]*)$/g;

/**
 * Fills in variables, as Claude Code, Cursor, VS Code and Gemini CLI write them. `used` is told of each one that comes
 * from the environment.
 */
export function expand(text: string, env: NodeJS.ProcessEnv, used: (name: string, value: string) => void): string {
  if (text.includes(MEMBER)) throw new Error("holds the character U+0000");
  const given = new Map([
    ["member", MEMBER],
    ["userHome", homedir()],
    ["workspaceFolder", process.cwd()],
    ["pathSeparator", sep],
    ["/", sep],
  ]);
  return text.replace(REFERENCE, (whole, braced: string | undefined, scheme = "", bare = "") => {
    const known = given.get(braced ?? "");
    if (known) return known;
    if (braced?.startsWith("input:")) throw new Error("asks for an input. Name an environment variable instead");
    const [, name, fallback] = /^(?:env:)?(\w+)(?::-(.*))?$/s.exec(braced ?? bare) ?? [];
    if (!name) return whole;
    if (name.toUpperCase() === TOKEN_VARIABLE) throw new Error(`names ${TOKEN_VARIABLE}, which no server may have`);
    const value = fallback === undefined ? env[name] : env[name] || fallback;
    if (value === undefined && !braced) return whole;
    if (typeof value !== "string") throw new Error(`names the variable ${name}, which is not set`);
    used(name, value);
    return scheme + value;
  });
}
