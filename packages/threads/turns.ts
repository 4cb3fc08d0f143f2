import { setImmediate as nextTurn } from "node:timers/promises";
import { MAX_TURN_MS } from "#core";

/** How long each tenant's work has run in this turn of the event loop. */
const spent = new Map<string, number>();
/** The tenants that wait for the next turn. They divide its time, so that many hold the loop no longer than one. */
const waiting = new Set<string>();
let allowedMs = MAX_TURN_MS;
let turn: Promise<void> | undefined;

/** Runs short work on the event loop. Once a tenant's work has had its time in one turn, the rest waits for the next. */
export async function inTurn<T>(tenantId: string, work: () => T): Promise<T> {
  while ((spent.get(tenantId) ?? 0) >= allowedMs) {
    waiting.add(tenantId);
    await turn;
  }
  const start = performance.now();
  try {
    return work();
  } finally {
    spent.set(tenantId, (spent.get(tenantId) ?? 0) + performance.now() - start);
    turn ??= nextTurn().then(() => {
      allowedMs = MAX_TURN_MS / Math.max(1, waiting.size);
      waiting.clear();
      spent.clear();
      turn = undefined;
    });
  }
}

/** Runs long work that yields wherever it may be interrupted. */
export async function inTurns<T>(tenantId: string, steps: Iterator<unknown, T>): Promise<T> {
  for (;;) {
    const step = await inTurn(tenantId, () => steps.next());
    if (step.done) return step.value;
  }
}
