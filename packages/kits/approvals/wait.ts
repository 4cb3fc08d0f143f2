import type { z } from "zod";
import { approvalUri } from "#approvals";
import { type Principal, Refusal } from "#core";
import type { KitContext } from "../context.ts";
import { type Status, statusOf } from "./status.ts";

/** The request's status once it is no longer pending, or when the time is up. It holds no connection while it waits. */
export async function awaitDecision(
  context: KitContext,
  by: Principal,
  id: string,
  seconds: number,
): Promise<z.infer<typeof Status>> {
  const { follower, tokens, stopping } = context;
  if (seconds === 0) return statusOf(context, by, id);

  let wake = (): void => {};
  const rouse = (): void => wake();
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    wake();
  }, seconds * 1000);
  stopping.addEventListener("abort", rouse);
  const unfollow = follower.follow(by.tenantId, by.head.seq, async (entries) => {
    if (entries.some(({ subject }) => subject === approvalUri(id))) wake();
  });
  try {
    for (;;) {
      // Made before the read, so that a decision during the read is not missed.
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const current = await tokens.recheck(by);
      if (!current) throw new Refusal("unauthenticated", "Your access ended while this call waited.");
      const status = await statusOf(context, current, id);
      if (status.state !== "pending" || late || stopping.aborted) return status;
      await woken;
    }
  } finally {
    unfollow();
    clearTimeout(timer);
    stopping.removeEventListener("abort", rouse);
  }
}
