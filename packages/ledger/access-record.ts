import { randomUUID } from "node:crypto";
import {
  CallerGone,
  isId,
  type Json,
  MAX_LABEL_CHARS,
  OPEN_CALL_SECONDS,
  OPEN_SENT_CALL_SECONDS,
  oneLine,
  type Principal,
  Refusal,
  toStorable,
} from "#core";
import { type BulkTable, type Sql, sql } from "#db";
import type { WriteTx } from "./append.ts";

export const CALL_COLUMNS: Sql = sql`id, at, member_id, teams, client_id, client_name, address, request_id, action,
  target, subject, outcome, rule, approval_id, is_repeat, duration_ms, arguments`;

const OPEN_CALLS: BulkTable = { name: sql`tenant.open_calls`, columns: sql`${CALL_COLUMNS}, settles_at` };

const PLAIN = /^[!-~]{0,200}$/;

/** A caller's own text, as it is stored. One character that Postgres refuses would fail a whole batch. */
export const storedName = (text: string): string =>
  PLAIN.test(text) ? text : oneLine(toStorable(text.slice(0, MAX_LABEL_CHARS)));

/** The outcome of a call that threw. */
function outcomeOf(error: unknown): string {
  if (error instanceof Refusal) return error.code;
  if (error instanceof CallerGone) return "cancelled";
  // The catalog's UpstreamError, which this package cannot import.
  const { name, answer } = (error ?? {}) as { name?: string; answer: object };
  if (name === "UpstreamError") return "error" in answer ? "upstream_failed" : "input_required";
  return "error";
}

/** The record of one call, which those who handle the call fill in. */
export class CallRecord {
  readonly id: string = randomUUID();
  outcome = "ok";
  subject: string | undefined;
  rule: string | undefined;
  approvalId: string | undefined;
  isRepeat: true | undefined;
  arguments: Json | undefined;
  isWrittenAhead = false;
  hasEnded = false;
  readonly #at = new Date().toISOString();
  readonly #began = performance.now();
  readonly #by: Principal;

  constructor(
    by: Principal,
    public action: string,
    public target: string,
  ) {
    this.#by = by;
    if (by.via) by.via.isRecorded = true;
  }

  /** The member, for work whose own reads are a part of this call, and so get no records of their own. */
  get within(): Principal {
    return { ...this.#by, partOf: this };
  }

  /** A policy rule that asked for the approval explains more than the approval's rule, and so is given as `gatedBy`. */
  noteRequest({ id, ruleName }: { id: string; ruleName: string }, gatedBy?: string): void {
    this.approvalId = id;
    this.rule = gatedBy ?? ruleName;
  }

  noteFailure(error: unknown): void {
    this.outcome = outcomeOf(error);
    if (!(error instanceof Refusal)) return;
    const { rule, approvalId } = error.details;
    if (typeof rule === "string") this.rule = rule;
    else if (error.code === "policy_denied") this.rule = undefined;
    if (typeof approvalId === "string" && isId(approvalId)) this.approvalId ??= approvalId;
  }

  /** Commits the record with a write, with the outcome that stands if this replica says no more. */
  writeAhead(tx: WriteTx, outcome: string): void {
    const seconds = outcome === "outcome_unknown" ? OPEN_SENT_CALL_SECONDS : OPEN_CALL_SECONDS;
    this.isWrittenAhead = true;
    tx.insertLater(OPEN_CALLS, { ...this.row(), outcome, settles_at: new Date(tx.now.getTime() + seconds * 1000) });
  }

  /** By column. */
  row(): object {
    const { memberId, groups, client, via } = this.#by;
    return {
      id: this.id,
      at: this.#at,
      member_id: memberId,
      teams: groups,
      client_id: client.id,
      client_name: client.name,
      address: via?.address && storedName(via.address),
      request_id: via?.requestId,
      action: this.action,
      target: storedName(this.target),
      subject: this.subject && storedName(this.subject),
      outcome: this.outcome,
      rule: this.rule,
      approval_id: this.approvalId,
      is_repeat: this.isRepeat,
      duration_ms: Math.round(performance.now() - this.#began),
      arguments: this.arguments,
    };
  }
}
