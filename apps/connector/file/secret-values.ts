// Which values of the file are blanked out of what servers say. Blanking a path or `true` would ruin ordinary answers.
import { existsSync } from "node:fs";
import { unescape as percentDecode } from "node:querystring";
import { MEMBER } from "./variables.ts";

const SECRET_NAME =
  /key|token|secret|passw|passphrase|credential|cookie|authorization|(^|[_-])(auth|pass|pwd|pat|pin|sig)($|[_-])/i;
const PLAIN_NAME =
  /(^|[_-])(env|level|mode|region|zone|host(name)?|port|user(name)?|name|org|project|id|lang|tz|version|format|db|database|schema|email|repo|owner|model|type|accept|agent|file|path|dir|enabled|timeout|limit|revision|tools?|toolsets?|scopes?|locale|branch|bucket|namespace|options)$/i;
/** A short number or word, a date, a version, a host's name or address, or an email address. */
const PLAIN_VALUE =
  /^(\d{1,9}|[a-z]{1,12}|[A-Z]{1,12}|\d{4}-\d\d-\d\d|v?\d+(\.\d+)+(:\d+)?|([\w.+-]+@)?([a-z\d-]+\.)+[a-z]{2,8}(:\d+)?)$/;
const PATH = /^(\/|~\/|\.\.?[\\/]|[A-Za-z]:[\\/])/;
const ADDRESS = /^([a-z][\w+.:-]*):\/\/(?:([^/]*)@)?[^/?#]*([^?#]*)(?:\?([^#]*))?/i;

const looksRandom = (text: string): boolean => /^[\w+=-]{20,}$/.test(text) && /\d/.test(text) && /[a-z]/i.test(text);

/** A password, a key in the query, or a path segment such as a webhook's. */
export function secretsInAddress(text: string): string[] {
  const [, , user = "", path = "", query = ""] = ADDRESS.exec(text) ?? [];
  const keys = [...new URLSearchParams(query)].filter(([name, value]) => SECRET_NAME.test(name) || looksRandom(value));
  const password = user.slice(user.indexOf(":") + 1);
  const passwords = user.includes(":") || looksRandom(user) ? [password, percentDecode(password)] : [];
  return [...passwords, ...keys.map(([, value]) => value), ...path.split("/").filter(looksRandom)];
}

/** A connection string or a JSON object has secrets of its own, which a server may repeat singly. */
function secretsInPairs(value: string): string[] {
  const pairs = [...value.matchAll(/([\w-]{1,100})"?\s*[=:]\s*(?:"([^"]+)"|([^\s;,"]+))/g)];
  return pairs.flatMap(([, key = "", quoted, bare]) => (SECRET_NAME.test(key) ? (quoted ?? bare ?? []) : []));
}

function isSecretAsAWhole(name: string, value: string): boolean {
  if (/^(true|false)$/i.test(value) || value.includes(MEMBER)) return false;
  const isNamedSecret = SECRET_NAME.test(name) && (!PLAIN_NAME.test(name) || looksRandom(value));
  if (ADDRESS.test(value)) return isNamedSecret && !/(url|uri|endpoint)$/i.test(name);
  // A key in base64 may begin with a slash.
  if (PATH.test(value)) return isNamedSecret && !existsSync(value);
  if (isNamedSecret) return true;
  if (PLAIN_NAME.test(name) || PLAIN_VALUE.test(value)) return false;
  // `Secrets` also blanks the last word, which suits "Bearer KEY" and not a phrase.
  return !value.includes(" ") || looksRandom(value.split(" ").at(-1) ?? "");
}

/** The log is blanked line by line, and a server may break a key's lines in another way than the file does. */
const linesOf = (value: string): string[] =>
  value.split(/\r?\n|\\n/).filter((line) => /^\S{16,}$/.test(line) && line !== value);

/** For a variable or a header. Its value is a secret unless it, or its name, shows that it is not. */
export function secretsInValue(name: string, value: string): string[] {
  const parts = ADDRESS.test(value) ? secretsInAddress(value) : secretsInPairs(value);
  if (isSecretAsAWhole(name, value)) return [value, ...parts, ...linesOf(value)];
  return value.includes("PRIVATE KEY-----") ? [...parts, ...linesOf(value)] : parts;
}

/** An argument is a secret only if its flag or its form shows that it is. */
export function secretsInArguments(args: string[]): string[] {
  return args.flatMap((argument, at) => {
    if (ADDRESS.test(argument)) return secretsInAddress(argument);
    const flag = /^-[\w-]+$/.test(args[at - 1] ?? "") && !argument.startsWith("-") ? args[at - 1] : "";
    const [, name = flag ?? "", value = argument] = /^([\w-]+)(?:=|: ?)(?!=|$)(.*)$/s.exec(argument) ?? [];
    if (SECRET_NAME.test(flag ?? "")) return secretsInValue(flag ?? "", argument);
    if (SECRET_NAME.test(name) || ADDRESS.test(value)) return secretsInValue(name, value);
    return looksRandom(value) && !value.startsWith("-") && !PLAIN_NAME.test(name) ? [value] : secretsInPairs(value);
  });
}
