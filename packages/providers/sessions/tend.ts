import { Refusal, SESSION_PING_SECONDS, UPSTREAM_IDLE_SECONDS, WRITTEN_SESSION_IDLE_SECONDS } from "#core";
import type { ProviderContext } from "../context.ts";
import type { Drivers } from "../drivers.ts";
import { listProviders } from "../record.ts";
import { waitingRequests } from "./call.ts";
import { SessionStore } from "./store.ts";

/** A session's job: pings it while an open request needs it, and ends it once it is idle and none does. */
export async function tendSession(
  context: ProviderContext,
  drivers: Drivers,
  tenantId: string,
  key: string,
): Promise<void> {
  const [providerId, memberId = ""] = key.split(" ");
  const provider = (await context.ledger.read(tenantId, listProviders)).find(({ id }) => id === providerId);
  if (!provider) return;
  const store = new SessionStore(context, provider, memberId);
  const stored = await store.find();
  // Under the tenant's lock, so that no request opens between finding none and ending the session.
  const step = await context.ledger.write(tenantId, async (tx) => {
    const row = (await store.claimJob(tx)) ? await store.row(tx) : undefined;
    if (!row?.sealed) return undefined;
    if (!provider.stateless && (await waitingRequests(tx, provider.name, memberId)).length > 0) {
      await store.tendWithin(tx, SESSION_PING_SECONDS);
      return "ping";
    }
    const idleSeconds = (tx.now.getTime() - row.usedAt.getTime()) / 1000;
    const left = (row.writeCount > 0 ? WRITTEN_SESSION_IDLE_SECONDS : UPSTREAM_IDLE_SECONDS) - idleSeconds;
    if (left > 0) await store.tendWithin(tx, left);
    else await store.endIn(tx, row.id);
    return left > 0 || row.id !== stored?.id ? undefined : "end";
  });
  const member = step && (await context.tokens.forJob(tenantId, memberId));
  if (!member) return;
  const [driver, client] = [await drivers.mcp(), drivers.client(provider, member)];
  if (step === "end") return driver.endSession(client, stored?.state);
  await driver.checkSession(client, true).catch((error: unknown) => {
    // The server may be back for the next ping.
    if (!(error instanceof Refusal)) throw error;
  });
}
