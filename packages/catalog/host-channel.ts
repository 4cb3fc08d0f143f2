import type { PolicyRule } from "#api";
import { limitsFields } from "#policy";

type Fields = Record<string, unknown>;

/** What a server asks of a host: `elicitation/create`, `sampling/createMessage` or `roots/list`. */
export interface Question {
  method: string;
  params?: Fields;
}

/** The way back to the host during one of its calls. A call from the API or a job has none. */
export interface HostChannel {
  /** Aborted when the host cancels the call. */
  signal: AbortSignal;
  /** Aborted when the host will not get the result, whether or not it cancelled. */
  gone: AbortSignal;
  /** The kinds of question that the host can answer. */
  capabilities: { elicitation?: Fields; sampling?: Fields; roots?: Fields };
  /** Present if the host can answer `input_required` by calling again. Holds the answers that this call brings. */
  retry?: { inputResponses?: Fields; requestState?: string };
  /** The host speaks a revision from before 2026. */
  isLegacy?: boolean;
  /** The host declared the tasks extension, so a task may stand for the result. */
  takesTasks?: boolean;
  wantsProgress: boolean;
  /** The lowest level of log message that the host may want. Undefined if it wants no log messages. */
  logLevel?: string;
  tell(method: "notifications/progress" | "notifications/message", params: Fields): void;
  /** Gives the answers under their questions' keys. One that the host did not give in time is left out. */
  ask(questions: Record<string, Question>): Promise<Record<string, Fields>>;
}

/** An upstream's JSON-RPC error or `input_required`, thrown so that it reaches the host unchanged. */
export class UpstreamError extends Error {
  override readonly name = "UpstreamError";

  constructor(
    readonly answer:
      | { error: { code: number; message: string; data?: unknown } }
      | { inputRequired: Record<string, unknown> },
  ) {
    super("An upstream gave no result");
  }
}

/** Free text from a server cannot be filtered, so under a rule that limits fields only progress numbers pass. */
export function filterChannel(rules: PolicyRule[], channel: HostChannel | undefined): HostChannel | undefined {
  if (!channel || !rules.some(limitsFields)) return channel;
  const tell: HostChannel["tell"] = (method, { progress, total }) => {
    if (method === "notifications/progress") channel.tell(method, { progress, total });
  };
  return Object.assign(Object.create(channel), { tell, ask: channel.ask.bind(channel) });
}
