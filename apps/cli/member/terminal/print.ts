import { inertText } from "./inert.ts";

// All text leaves through these three, so no command can forget to make the server's words inert.

export function print(text: string): void {
  console.log(inertText(text));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** For the person and not for a pipe: standard error. */
export function tell(text: string): void {
  console.error(inertText(text));
}

export function warn(warning: string | null): void {
  if (warning) tell(`Warning: ${warning}`);
}

/** What a command has to say, in both forms. */
export interface Answer {
  json: unknown;
  /** Bytes are written as they are, so a command gives them only when the output is not a terminal. */
  text: string | Uint8Array;
  exitCode?: number;
}

export function printAnswer({ json, text }: Answer, asJson: boolean): void {
  if (asJson) printJson(json);
  else if (typeof text === "string") print(text);
  else {
    process.stdout.on("error", (error: NodeJS.ErrnoException) => {
      // A reader such as `head` may stop early.
      if (error.code !== "EPIPE") throw error;
    });
    process.stdout.write(text);
  }
}
