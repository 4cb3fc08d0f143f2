import type { Approval } from "#approvals";
import type { HostChannel } from "#catalog";
import type { Json } from "#core";
import type { WriteTx } from "#ledger";
import type { Attempt, Reply } from "./attempt.ts";

/** Ties one call to the member's upstream session, in which an earlier call can change what a later one does. */
export interface CallSession {
  /** Before the lock is taken: checks with the service that the session which `describe` reports exists. */
  beforeAsking(): Promise<void>;
  /** What a reviewer is told of the session, if there is one. */
  describe(tx: WriteTx): Promise<Json | undefined>;
  /** Before the lock is taken: makes sure of the session, or opens another. Rejects with `NotSent`. */
  beforeSending(channel: HostChannel | undefined, request?: Approval): Promise<void>;
  /** Whether the session has ended, and with it the earlier writes that the request relied on. */
  isLost(tx: WriteTx, request: Approval): Promise<boolean>;
  /** Records a call that is about to be sent. One without an approval voids the member's open requests. */
  noteSending(tx: WriteTx, approvalId?: string): Promise<void>;
  /** Sends the call in the session, and records how it ended. */
  send(attempt: Attempt, send: (attempt: Attempt) => Promise<Reply>): Promise<Reply>;
}
