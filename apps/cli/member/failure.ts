import { inertLine } from "./terminal/inert.ts";
import { quoted } from "./terminal/layout.ts";
import { printJson, tell } from "./terminal/print.ts";

/** A problem from the API, or one of the CLI's own in the same form. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    detail: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(detail);
  }
}

export const EXIT = { failed: 1, badInput: 2, signedOut: 3, awaitsApproval: 4, tryLater: 5 } as const;

/** Any other code exits with `EXIT.failed`. The server's text is written for a model, so some get advice of ours. */
const HANDLING: Record<string, { exit: number; advice?: string }> = {
  invalid_input: { exit: EXIT.badInput },
  too_large: { exit: EXIT.badInput },
  unreadable_document: {
    exit: EXIT.badInput,
    advice: "The file's extension gives its format, and --charset gives its encoding.",
  },
  unauthenticated: { exit: EXIT.signedOut, advice: "Sign in with: countersign login" },
  sign_in_failed: { exit: EXIT.signedOut, advice: "Run the command again to start a new sign-in." },
  approval_required: { exit: EXIT.awaitsApproval, advice: "Run the same command again once it is approved." },
  approval_rejected: { exit: EXIT.failed, advice: "To open a new request: countersign approvals ask-again ID" },
  unreachable: {
    exit: EXIT.tryLater,
    advice: "Check that the server is running (`countersign demo` starts one), or name another: countersign login URL",
  },
  unavailable: { exit: EXIT.tryLater },
  rate_limited: { exit: EXIT.tryLater },
  in_progress: { exit: EXIT.tryLater },
};

export const hasCode = (error: unknown, code: string): boolean => error instanceof Failure && error.code === code;

/** The one mapping from errors to messages. Gives the exit code. */
export function report(error: unknown, asJson: boolean): number {
  const { code, message, details } = error instanceof Failure ? error : new Failure("failed", (error as Error).message);
  const { exit = EXIT.failed, advice } = HANDLING[code] ?? {};
  // Later lines may hold another person's words, such as a reviewer's reason.
  const [first = "", ...rest] = message.split("\n");
  tell(first);
  if (rest.length > 0) tell(quoted(rest.join("\n")));
  if (typeof details.reviewUrl === "string") tell(`Review link: ${inertLine(details.reviewUrl)}`);
  if (advice) tell(advice);
  if (asJson) printJson({ ...details, code, detail: message });
  return exit;
}
