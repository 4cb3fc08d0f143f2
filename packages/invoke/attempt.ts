import type { HostChannel } from "#catalog";
import { type Json, Refusal, type RefusalCode } from "#core";

/** One attempt to call an outside service. */
export interface Attempt {
  /** The call is a read, so it is safe to send again. */
  read: boolean;
  /** The approval that is being spent. It is the idempotency key, and the call must finish within this attempt. */
  approvalId?: string;
  /** The upstream session in which a write must be sent, if its server keeps one. */
  sessionId?: string | undefined;
  channel?: HostChannel;
}

/** What a service answered. */
export interface Reply {
  /** An MCP tool's whole result, or `{status, body, next?}` of an HTTP operation. */
  output: Json;
  /** The service answered that the call failed. */
  failed: boolean;
}

/** The call certainly had no effect at the service, so its approval can still be spent. */
export class NotSent extends Refusal {
  constructor(message: string, code: RefusalCode = "upstream_failed", details: Json = {}) {
    super(code, message, details);
  }
}

/** The service refused the session or the protocol revision, and ran nothing. A new session may succeed. */
export class SessionRefused extends NotSent {}

/** The call was sent, and it is not known whether it took effect. */
export class OutcomeLost extends Refusal {
  constructor(message: string) {
    super("upstream_failed", message);
  }
}
