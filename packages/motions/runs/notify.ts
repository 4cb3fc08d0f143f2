import { type Json, MAX_MESSAGE_CHARS, MAX_MOTION_MESSAGES, type Principal, Refusal, requirePermission } from "#core";
import { countAttempt } from "#identity";
import { append, type WriteTx } from "#ledger";
import type { MotionContext } from "../context.ts";
import type { NotifyStep } from "../definition.ts";
import { recipientsOf } from "../recipients.ts";
import type { Entry } from "./journal.ts";

export interface Notice {
  /** The run's URI. */
  subject: string;
  path: string;
  step: NotifyStep;
  input: Json;
  record(tx: WriteTx, entry: Entry): Promise<void>;
}

/** Queues a step's message in the transaction that records the step, so it is queued once. Its record holds the text. */
export async function notify(
  { db, ledger, hasMail }: MotionContext,
  by: Principal,
  { subject, path, step, input: { to, message: text }, record }: Notice,
): Promise<Entry> {
  requirePermission(by, "write", "notify people");
  if (typeof text !== "string" || text.trim() === "") throw new Refusal("invalid_input", "message must give text.");
  const message = text.length > MAX_MESSAGE_CHARS ? `${text.slice(0, MAX_MESSAGE_CHARS).toWellFormed()}… (cut)` : text;
  await countAttempt(db.directory, `motion messages of ${by.tenantId}`, MAX_MOTION_MESSAGES, "messages from motions");
  return ledger.write(by.tenantId, async (tx) => {
    const { members, channels, missed } = await recipientsOf(tx, hasMail, to, step.notify.channels);
    const isToNobody = members.length + channels.length === 0;
    if (isToNobody && missed.length > 0) throw new Refusal("invalid_input", missed.join(" "));
    const output = { message, to: members.map(({ email }) => email), channels: channels.map(({ name }) => name) };
    if (isToNobody) return { state: "skipped", output, note: "There was nobody to tell." };
    const entry: Entry = { state: "done", output, ...(missed.length > 0 && { note: missed.join(" ") }) };
    await record(tx, entry);
    const data = { step: path, members: members.map(({ id }) => id), channels: channels.map(({ id }) => id) };
    await append(tx, by, { type: "motion.notified", subject, data });
    return entry;
  });
}
