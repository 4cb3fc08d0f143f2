import type { Exchange } from "#catalog";
import { type Json, Refusal, type RefusalCode } from "#core";

/** One try at a call to a service outside. */
export interface Attempt {
  /** It has no effect, so it may be sent again. */
  read: boolean;
  /** The approval that is being spent. It is the idempotency key, and the call must run to its end in this attempt. */
  approvalId?: string;
  /** The shared session that a write must be sent in, if its server keeps one. */
  sessionId?: string | undefined;
  exchange?: Exchange;
}

/** What a service answered. */
export interface Reply {
  /** An MCP tool's whole result, or `{status, body, next?}` of an HTTP operation. */
  output: Json;
  /** The service said that it did not do it. */
  failed: boolean;
}

/** The service surely did nothing, so an approval can still be spent. */
export class NotSent extends Refusal {
  constructor(message: string, code: RefusalCode = "upstream_failed", details: Json = {}) {
    super(code, message, details);
  }
}

/** Nothing ran, because the session is over or the service does not speak this way. A new session may do. */
export class TurnedAway extends NotSent {}

/** The call may have had its effect, and nobody here knows. */
export class OutcomeLost extends Refusal {
  constructor(message: string) {
    super("upstream_failed", message);
  }
}
