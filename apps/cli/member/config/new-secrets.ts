import { appendFile, chmod, stat } from "node:fs/promises";
import { refuse } from "../files.ts";
import { secretNote } from "../notifications.ts";
import { runsAsService } from "../sign-in/session.ts";

/** A signing secret that a step made, and that the server never gives again. */
export class NewSecret {
  constructor(readonly value: string) {}
}

const OWNER_ONLY = 0o600;

/**
 * Gives a function that hands a new secret over, and gives the note to print. The file is tried first, so that a wrong
 * path is found before any secret is made.
 */
export async function secretKeeper(
  file: string | undefined,
): Promise<(key: string, secret: NewSecret) => Promise<string>> {
  if (file === undefined) {
    // A service account's output is usually a CI log.
    const withheld = "Its signing secret is not printed under a service account. Only --secrets-file keeps one.";
    return async (_key, { value }) => (runsAsService() ? withheld : secretNote(value));
  }
  const append = (text: string): Promise<void> =>
    appendFile(file, text, { mode: OWNER_ONLY }).catch(refuse("write", file));
  await append("");
  if ((await stat(file)).isFile()) await chmod(file, OWNER_ONLY).catch(refuse("write", file));
  return async (key, { value }) => {
    await append(`${JSON.stringify({ key, secret: value })}\n`);
    return `Its signing secret is in ${file}.`;
  };
}
