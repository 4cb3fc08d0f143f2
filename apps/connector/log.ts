import type { Secrets } from "#outbound";

export type Log = (message: string) => void;

const MAX_LINE_CHARS = 2_000;

/** One line for each message, on standard error. Servers write some of them, so control characters are replaced. */
export const logWithout =
  (secrets: Secrets): Log =>
  (message) => {
    const line = secrets.scrub(message).slice(0, MAX_LINE_CHARS);
    process.stderr.write(`${new Date().toISOString()} ${line.replace(/\p{Cc}/gu, " ")}\n`);
  };
