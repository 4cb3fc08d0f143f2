import type { Approval } from "#approvals";
import type { Json } from "#core";
import type { WriteTx } from "#ledger";
import type { Attempt, Reply } from "./attempt.ts";

/** For a service that may keep a session, in which one call can change what the next does. There is one for each call. */
export interface CallSession {
  /** Before the lock: finds out whether what `describe` would say still holds at the service. */
  beforeAsking(): Promise<void>;
  /** What a reviewer is told of the session, if there is one. */
  describe(tx: WriteTx): Promise<Json | undefined>;
  /** Before the lock: makes sure that the service has the session, or opens another. Rejects with `NotSent`. */
  beforeSending(): Promise<void>;
  /** Whether writes that the request counted on have gone with their session. */
  isLost(tx: WriteTx, request: Approval): Promise<boolean>;
  /** Records a call that is about to be sent. One without an approval voids the member's open requests. */
  noteSending(tx: WriteTx, approvalId?: string): Promise<void>;
  /** Has the call sent in that session, and notes how it ended. */
  send(attempt: Attempt, send: (attempt: Attempt) => Promise<Reply>): Promise<Reply>;
}
