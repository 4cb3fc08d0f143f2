import type { ApprovalStatement } from "#api";
import { isRecord, type Json } from "#core";
import { Refused } from "../exchange.ts";

/** Kept well past a statement's end, so that a new statement for the same request is refused too. */
const KEPT_MS = 24 * 60 * 60 * 1000;

interface Use {
  call: string;
  forgetAt: number;
  /** The server's `input_required`, until the round that answers it. */
  asked?: Json | undefined;
}

export interface Spending {
  /** The server answered with this result. */
  answered(result: Json | undefined): void;
  /** No server got the call after all. */
  undo(): void;
}

const keysOf = (value: unknown): string[] => (isRecord(value) ? Object.keys(value) : []);

/** The requests that this process has run. A statement names one process, so nothing need outlive it. */
export class Spent {
  readonly #uses = new Map<string, Use>();

  /** Refuses a second call for a request, unless it answers what the server asked in the last. */
  spend({ request, aud, sub, tool, input, exp }: ApprovalStatement, { requestState, inputResponses }: Json): Spending {
    const now = Date.now();
    for (const [id, { forgetAt }] of this.#uses) {
      if (forgetAt > now) break;
      this.#uses.delete(id);
    }
    const call = JSON.stringify([aud, sub, tool, input]);
    const before = this.#uses.get(request);
    if (before && (!before.asked || before.call !== call))
      throw new Refused("The connector refused the call: its approval has been used.");
    const questions = keysOf(before?.asked?.inputRequests);
    const answersOthers = keysOf(inputResponses).some((key) => !questions.includes(key));
    if ((requestState ?? undefined) !== (before?.asked?.requestState ?? undefined) || answersOthers)
      throw new Refused("The connector refused the call: it answers a question that the server did not ask.");
    const use: Use = { call, forgetAt: Math.max(now, exp * 1000) + KEPT_MS };
    this.#uses.set(request, use);
    return {
      answered: (result) => {
        use.asked = result?.resultType === "input_required" ? result : undefined;
      },
      undo: () => void (before ? this.#uses.set(request, before) : this.#uses.delete(request)),
    };
  }
}
