import { inertText } from "./inert.ts";

// All output goes through these three functions, so no command can forget to escape the server's text.

export function print(text: string): void {
  console.log(inertText(text));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Prints to standard error, which a person sees and a pipe does not. */
export function tell(text: string): void {
  console.error(inertText(text));
}

export function warn(warning: string | null): void {
  if (warning) tell(`Warning: ${warning}`);
}

/** A command's result, as JSON and as text. */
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
