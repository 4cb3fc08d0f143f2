import { Webhook } from "standardwebhooks";
import { motionName } from "#api";
import { checkDepth, Refusal, SYSTEM, sha256 } from "#core";
import type { Tx } from "#db";
import { findTenant, refuseIfSuspended } from "#identity";
import type { MotionContext } from "../context.ts";
import { startRun } from "../runs/start.ts";
import { findActive, type Version } from "../store.ts";
import { webhookSecretOf } from "./webhook-secrets.ts";

const takesWebhooks = ({ definition: { trigger } }: Version): boolean =>
  typeof trigger === "object" && "webhook" in trigger;

export async function webhookOf(
  tx: Tx,
  context: MotionContext,
  tenant: { tenantSlug: string },
  version: Version,
): Promise<{ url: string; secret: string } | null> {
  const url = `${context.origin}/t/${tenant.tenantSlug}/hooks/${version.name}`;
  return takesWebhooks(version) ? { url, secret: await webhookSecretOf(tx, context.keyring, version) } : null;
}

/** Standard Webhooks. A message that is sent again gives the run that it started before. */
export async function receiveWebhook(
  context: MotionContext,
  slug: string,
  name: string,
  headers: Record<string, string>,
  text: string,
): Promise<string> {
  const refusal = new Refusal(
    "unauthenticated",
    "The signature is wrong or too old, or no motion that is on takes webhooks here.",
  );
  const tenant = motionName.safeParse(name).success ? await findTenant(context.db.directory, slug) : undefined;
  const version = tenant && (await context.ledger.read(tenant.id, (tx) => findActive(tx, name)))?.version;
  if (!version || !takesWebhooks(version)) throw refusal;
  const secret = await context.ledger.read(tenant.id, (tx) => webhookSecretOf(tx, context.keyring, version));
  let body: unknown;
  try {
    body = new Webhook(secret).verify(text, headers) ?? null;
  } catch (error) {
    throw error instanceof SyntaxError ? new Refusal("invalid_input", "The body must be JSON.") : refusal;
  }
  checkDepth(body);
  const id = await context.ledger.write(tenant.id, async (tx) => {
    await refuseIfSuspended(tx, tenant.id);
    if ((await findActive(tx, name))?.version.version !== version.version) throw refusal;
    return startRun(tx, SYSTEM, version, {
      cause: "webhook",
      event: sha256(String(headers["webhook-id"])),
      trigger: { body },
    });
  });
  if (!id) throw new Refusal("conflict", "The motion kept setting itself off, and is paused.");
  return id;
}
