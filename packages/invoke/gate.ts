import {
  type Approval,
  type Call,
  close,
  expireIfDue,
  findOpen,
  findRepeat,
  findStandingRejection,
  openRequest,
  requestOf,
  spend,
  voidIfUnbacked,
} from "#approvals";
import { digestOf, REPEAT_WINDOW_SECONDS, SYSTEM } from "#core";
import { sql } from "#db";
import type { WriteTx } from "#ledger";
import type { GatedHandler, Json } from "./command.ts";

/** A value and not an exception, because the request that a call opens must commit. */
export type Passage = { ran: true; output: Json; repeat: boolean } | { ran: false; approval: Approval };

/** The call's open request, if it still stands for exactly this digest. Otherwise it is closed, saying why. */
async function standingRequest(tx: WriteTx, call: Call, digest: string): Promise<Approval | undefined> {
  const open = await findOpen(tx, call);
  if (!open) return undefined;
  if (await expireIfDue(tx, open.id)) return undefined;
  if (open.digest !== digest) {
    const changed =
      open.request.definition === digestOf(call.definition) ? "What it acts on" : "The command's definition";
    await close(tx, SYSTEM, sql`id = ${open.id}`, "void", `${changed} changed after the request opened.`);
    return undefined;
  }
  return (await voidIfUnbacked(tx, SYSTEM, open)) ? undefined : open;
}

/** The request that answers for a call as things stand: the open one, a rejection that stands, or a new one. */
export async function requestFor(
  tx: WriteTx,
  handler: GatedHandler,
  call: Call,
  asked: "by a call" | "in person",
): Promise<Approval> {
  const subject = await handler.subject(tx, call.by, call.input);
  const digest = digestOf(requestOf(call, subject));
  return (
    (await standingRequest(tx, call, digest)) ??
    (asked === "in person" ? undefined : await findStandingRejection(tx, call, digest)) ??
    (await openRequest(tx, call, subject))
  );
}

/** Runs a consequential call if, and only if, an approval of its digest can be spent. All of it holds the tenant's lock. */
export async function passGate(tx: WriteTx, handler: GatedHandler, call: Call): Promise<Passage> {
  // Before the subject, which the first run changed.
  const earlier = await findRepeat(tx, call, handler.repeatSeconds ?? REPEAT_WINDOW_SECONDS);
  if (earlier?.result) return { ran: true, output: earlier.result, repeat: true };

  const approval = await requestFor(tx, handler, call, "by a call");
  if (approval.state !== "approved") return { ran: false, approval };
  const output = await spend(tx, call.by, approval, () => handler.run(tx, call.by, approval.request.input, approval));
  return { ran: true, output, repeat: false };
}
