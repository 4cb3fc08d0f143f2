import type { PolicyRule } from "#api";
import { limitsFields } from "#policy";

type Fields = Record<string, unknown>;

/** What a server asks of a host: `elicitation/create`, `sampling/createMessage` or `roots/list`. */
export interface Question {
  method: string;
  params?: Fields;
}

/** The host's side of a call that is under way. A call from the API or a job has none. */
export interface Exchange {
  /** The host cancelled the call. */
  signal: AbortSignal;
  /** The host will not get the result, whether or not it cancelled. */
  gone: AbortSignal;
  /** The kinds of question that the host takes. */
  capabilities: { elicitation?: Fields; sampling?: Fields; roots?: Fields };
  /** Present when the host can answer `input_required` by calling again, with what this call answers, if anything. */
  retry?: { inputResponses?: Fields; requestState?: string };
  wantsProgress: boolean;
  /** The lowest level of log message that the host may want. With none, it wants none. */
  logLevel?: string;
  tell(method: "notifications/progress" | "notifications/message", params: Fields): void;
  /** Gives the answers under their questions' keys. One that the host did not give in time is left out. */
  ask(questions: Record<string, Question>): Promise<Record<string, Fields>>;
}

/** An upstream's answer that is no result, and that goes to the host as it is. */
export class Relayed extends Error {
  override readonly name = "Relayed";

  constructor(
    readonly answer:
      | { error: { code: number; message: string; data?: unknown } }
      | { inputRequired: Record<string, unknown> },
  ) {
    super("An upstream gave no result");
  }
}

/** What a server says during a call is prose, so under a rule about fields only the numbers of its progress pass. */
export function filterExchange(rules: PolicyRule[], exchange: Exchange | undefined): Exchange | undefined {
  if (!exchange || !rules.some(limitsFields)) return exchange;
  const tell: Exchange["tell"] = (method, { progress, total }) => {
    if (method === "notifications/progress") exchange.tell(method, { progress, total });
  };
  return Object.assign(Object.create(exchange), { tell, ask: exchange.ask.bind(exchange) });
}
