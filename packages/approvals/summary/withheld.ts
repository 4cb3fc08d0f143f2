// What a summary must not show. It travels further than the input does: into lists, chat rooms and mailboxes.
import type { Field } from "./field.ts";
import { wordsOf } from "./field.ts";

const SECRET_NAME =
  /(password|passwd|passphrase|passcode|secret|credential|authorization|cookie|apikey)s?( |$)|(^| )(pwd|pass|pin|otp|totp|cvv|cvc|jwt|bearer|auth|dsn|mnemonic|connection string|card number|(api|private|access|signing|encryption|license|ssh) keys?)( |$)|token( value)?$/;

/** Such a field says which secret is meant, and is not the secret. */
const NAMES_A_SECRET = / (name|id|type|path)$/;

const SECRET_TEXT = new RegExp(
  [
    /-----BEGIN [A-Z ]*PRIVATE/,
    /\b(Bearer|Basic) [\w+/=.-]{12}/,
    /\b([sr]k[-_]|gh[opsu]_|github_pat_|glpat-|whsec_|xox[a-z]-|AKIA|AIza|eyJ)[\w-]{12}/,
    /:\/\/[^\s/@]*:[^\s/@]*@/,
    /hooks\.slack\.com\/|\/api\/webhooks\//,
    /[?&](key|sig|signature|code|x-amz-signature)=/,
    /(password|passwd|secret|token|api[-_]?key|access[-_]?key)\w{0,20}["']?\s?[=:]\s?\S/,
    /--(password|token|secret|api-key) \S/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return SECRET_NAME.test(words) && !NAMES_A_SECRET.test(words);
}

export const isSecretField = ({ path, schemas }: Pick<Field, "path" | "schemas">): boolean =>
  path.some(isSecretName) || schemas.some(({ format, writeOnly }) => format === "password" || writeOnly === true);

/** Whether the field is the `value` of a secret: in `set_secret`, or beside `name: "API_KEY"`. */
function isValueOfSecret({ path, holder }: Field, command: string): boolean {
  if (!/(^| )(value|data)$/.test(wordsOf(path.at(-1) ?? ""))) return false;
  const names = [command, holder.name, holder.key];
  return names.some((name) => typeof name === "string" && SECRET_NAME.test(wordsOf(name.slice(0, 200))));
}

/** As in policy, a name matches at any depth, in any case, and after the prefix of a part of an HTTP request. */
function isHidden({ path, value }: Field, hidden: string[]): boolean {
  const dotted = `.${path.join(".")}.`.toLowerCase();
  const spellings = [dotted, dotted.replace(/^\.(path|query|header|cookie|body)_/, ".")];
  // Callers often put JSON inside a string.
  const text = typeof value === "string" && hidden.length > 0 ? value.toLowerCase() : "";
  return hidden.some((given) => {
    const name = given.toLowerCase();
    const inText = [`"`, `\\"`].some((end) => text.includes(`"${name.split(".").at(-1)}${end}`));
    return inText || spellings.some((spelling) => spelling.includes(`.${name}.`));
  });
}

/** The word that stands in for a field's value, if the value may not be shown. */
export function withheldAs(field: Field, command: string, hidden: string[]): string | undefined {
  if (isHidden(field, hidden)) return "(hidden)";
  return isSecretField(field) || isValueOfSecret(field, command) ? "(secret)" : undefined;
}

export const holdsSecret = (text: string): boolean => SECRET_TEXT.test(text);

const SECRET_SHAPE = new RegExp(
  [
    /-----BEGIN [A-Z ]*PRIVATE/,
    /\bBearer (?=[\w+/=.-]{0,40}\d)[\w+/=.-]{20}/,
    /\b(sk-|[sr]k_(live|test)_|gh[opsu]_|github_pat_|glpat-|whsec_|xox[a-z]-|AIza)(?=[\w+/-]{0,40}[\dA-Z])[\w+/-]{20}/,
    /\beyJ[\w-]{10,500}\.eyJ/,
    /hooks\.slack\.com\/\w+\/\w|\/api\/webhooks\/\d+\/\w/,
    /[?&](api[-_]?[kK]ey|key|(access_)?token|(client_)?secret|password|sig|signature|X-Amz-Signature)=[\w%+/.-]{16}/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** As in a file of settings: `DB_PASSWORD=…`, or `"apiKey": "…"`. A value with no digit is taken for prose or a name. */
const SECRET_SETTING =
  /(password|passwd|secret|_token|(access|auth|api|refresh)-?token|(api|access|secret)[-_]?key)(\\?["'])? ?[=:] ?(\\?["'])?(?=[^\s"'\\]{0,40}\d)[\w+/][^\s"'\\(<{[]{7}/i;

/** Manuals and release notes show such an address with a placeholder, as in `user:password@` or `user:${PASS}@`. */
const URL_WITH_PASSWORD =
  /:\/\/[^\s/@:]{0,200}:(?!((your|my|db)?[-_]?(password|passwd|pass|pwd|secret|token)|[x*.…]+|\$[a-z_]+|\$?[<{[(][\w<{[(>}\]).-]{1,60}[>}\])])@)[^\s/@]{1,200}@/i;

/** Narrower than `holdsSecret`, for where a mistake costs more than a word of a summary: prose about secrets passes. */
export const hasSecretShape = (text: string): boolean =>
  [SECRET_SHAPE, SECRET_SETTING, URL_WITH_PASSWORD].some((shape) => shape.test(text));
