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

export const EXIT = {
  failed: 1,
  badInput: 2,
  signedOut: 3,
  awaitsApproval: 4,
  tryLater: 5,
  notConnected: 6,
  serviceFailed: 7,
  outcomeUnknown: 8,
} as const;

/** Any other code exits with `EXIT.failed`. The server's text is written for a model, so some get advice of ours. */
const HANDLING: Record<string, { exit: number; advice?: string }> = {
  invalid_input: { exit: EXIT.badInput },
  too_large: { exit: EXIT.badInput },
  unreadable_document: {
    exit: EXIT.badInput,
    advice:
      "The file's extension gives its format, and --charset gives its encoding. A document can be kept unread with --as-evidence.",
  },
  unauthenticated: { exit: EXIT.signedOut, advice: "Sign in with: countersign login" },
  sign_in_failed: { exit: EXIT.signedOut, advice: "Run the command again to start a new sign-in." },
  client_refused: { exit: EXIT.signedOut },
  approval_required: { exit: EXIT.awaitsApproval, advice: "Run the same command again once it is approved." },
  approval_rejected: { exit: EXIT.failed, advice: "To open a new request: countersign approvals ask-again ID" },
  unreachable: {
    exit: EXIT.tryLater,
    advice: "Check that the server is running (`countersign demo` starts one), or name another: countersign login URL",
  },
  unavailable: { exit: EXIT.tryLater },
  rate_limited: { exit: EXIT.tryLater },
  in_progress: { exit: EXIT.tryLater },
  connection_required: { exit: EXIT.notConnected, advice: "Then run the same command again." },
  upstream_failed: { exit: EXIT.serviceFailed },
  outcome_unknown: {
    exit: EXIT.outcomeUnknown,
    advice: "It may have taken effect. A reviewer settles a request with: countersign approvals resolve ID",
  },
  session_lost: { exit: EXIT.failed },
  definition_changed: { exit: EXIT.failed, advice: "An admin reads the change with: countersign providers diff NAME" },
};

export const hasCode = (error: unknown, code: string): boolean => error instanceof Failure && error.code === code;

/** For `catch`, where a thing that is not there is no failure. */
export function unlessMissing(error: unknown): undefined {
  if (!hasCode(error, "not_found")) throw error;
}

/** The one mapping from errors to messages. Gives the exit code. */
export function report(error: unknown, asJson: boolean): number {
  const { code, message, details } = error instanceof Failure ? error : new Failure("failed", (error as Error).message);
  const { exit = EXIT.failed, advice } = HANDLING[code] ?? {};
  // Later lines may hold another person's words, such as a reviewer's reason.
  const [first = "", ...rest] = message.split("\n");
  tell(first);
  if (rest.length > 0) tell(quoted(rest.join("\n")));
  if (typeof details.reviewUrl === "string") tell(`Review link: ${inertLine(details.reviewUrl)}`);
  if (typeof details.connectUrl === "string") tell(`Connect your account: ${inertLine(details.connectUrl)}`);
  if (typeof details.rule === "string") tell(`Rule: ${inertLine(details.rule)}`);
  if (details.result) tell(`The service answered:\n${quoted(JSON.stringify(details.result, null, 2))}`);
  if (advice) tell(advice);
  if (Array.isArray(details.examplesFor)) {
    tell(`The suggestion has a value that is not yours for ${inertLine(details.examplesFor.join(", "))}.`);
  }
  if (Array.isArray(details.leftOut)) tell(`The suggestion leaves out ${inertLine(details.leftOut.join(", "))}.`);
  if (typeof details.suggestion === "string") tell(`Try: ${inertLine(details.suggestion)}`);
  if (asJson) printJson({ ...details, code, detail: message });
  return exit;
}
