import { Webhook } from "standardwebhooks";
import { motionName } from "#api";
import { checkDepth, Refusal, SYSTEM, sha256 } from "#core";
import { findTenant, refuseIfSuspended } from "#identity";
import type { MotionContext } from "../context.ts";
import { startRun } from "../runs/start.ts";
import { findActive, type Version } from "../store.ts";

const takesWebhooks = ({ definition: { trigger } }: Version): boolean =>
  typeof trigger === "object" && "webhook" in trigger;

/** The same for every version by one author, so that a sender need not be set up again. */
const secretOf = ({ keyring }: MotionContext, tenantId: string, { name, authorId }: Version): string =>
  `whsec_${Buffer.from(keyring.fingerprint(`motion webhook ${tenantId} ${name} ${authorId}`), "hex").toString("base64")}`;

export function webhookOf(
  context: MotionContext,
  tenant: { tenantId: string; tenantSlug: string },
  version: Version,
): { url: string; secret: string } | null {
  const url = `${context.origin}/t/${tenant.tenantSlug}/hooks/${version.name}`;
  return takesWebhooks(version) ? { url, secret: secretOf(context, tenant.tenantId, version) } : null;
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
  let body: unknown;
  try {
    body = new Webhook(secretOf(context, tenant.id, version)).verify(text, headers) ?? null;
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
