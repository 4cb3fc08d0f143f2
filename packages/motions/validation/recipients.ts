import { type Principal, Refusal } from "#core";
import { expressionsIn } from "#policy";
import type { MotionContext } from "../context.ts";
import type { NotifyStep } from "../definition.ts";
import { recipientsOf } from "../recipients.ts";
import type { Path, Problems } from "./problems.ts";

/** Checks the addresses and channels that a step spells out. What an expression gives is left for the run. */
export async function checkRecipients(
  { ledger, hasMail }: MotionContext,
  by: Principal,
  { notify: { to, channels } }: NotifyStep,
  at: Path,
  problems: Problems,
): Promise<void> {
  const add = (message: string): void => problems.add("recipients", at, message);
  const all = [to ?? []].flat();
  const fixed = all.filter((address) => expressionsIn(address).length === 0);
  if (all.length + channels.length === 0) add("Name someone under to, or a channel under channels.");
  if (fixed.length < all.length && !hasMail) add("Nobody can be mailed: no mail server is set up. Use a channel.");
  try {
    const { missed } = await ledger.read(by.tenantId, (tx) => recipientsOf(tx, hasMail, fixed, channels));
    for (const sentence of missed) add(sentence);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    add(error.message);
  }
}
