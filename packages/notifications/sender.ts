import { Webhook } from "standardwebhooks";
import { reviewUrl } from "#approvals";
import { Refusal, sha256 } from "#core";
import type { Database } from "#db";
import { findMember, type Keyring, type Tenant, tenantById, writeResetMail } from "#identity";
import type { Ledger, SignedCheckpoint } from "#ledger";
import { type Outbound, OutboundError } from "#outbound";
import { type Destination, findChannel, noteAttempt } from "./channels.ts";
import { HEADLINES, parseDeliveryId } from "./events.ts";
import type { Mailer } from "./mailer.ts";

export interface SenderContext {
  origin: string;
  db: Database;
  ledger: Ledger;
  keyring: Keyring;
  outbound: Outbound;
  mailer: Mailer | undefined;
  checkpoint(tenantId: string): Promise<SignedCheckpoint>;
}

interface Message {
  id: string;
  type: string;
  at: number;
  headline: string;
  data: { url?: string; seq?: number; [field: string]: unknown };
}

/** Slack reads these three as markup, and `<!channel>` would notify everyone. */
const slackText = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function request(
  tenant: Tenant,
  { secret }: Destination,
  { id, type, at, headline, data }: Message,
): { body: string; headers: object } {
  if (!secret) {
    const text = `${slackText(tenant.name)}: ${headline}.${data.url ? ` <${data.url}|Open it in Countersign>` : ""}`;
    return { body: JSON.stringify({ text, unfurl_links: false }), headers: {} };
  }
  const body = JSON.stringify({ type, timestamp: new Date(at), data: { tenant: tenant.slug, ...data } });
  const now = new Date();
  const signature = new Webhook(secret).sign(id, now, body);
  const timestamp = String(Math.floor(now.getTime() / 1000));
  return { body, headers: { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature } };
}

/** Sends what the planner queued. A failure is thrown, so that the queue tries again. */
export class NotificationSender {
  constructor(private readonly context: SenderContext) {}

  async deliver(tenantId: string, jobId: string): Promise<void> {
    const { db, origin, checkpoint } = this.context;
    const { event: type, approvalId, at, via, to } = parseDeliveryId(jobId);
    const tenant = await tenantById(db.directory, tenantId);
    const id = `msg_${sha256(jobId).slice(0, 32)}`;
    if (type === "ledger.checkpoint") {
      return this.#post(tenant, to, { id, type, at, headline: "", data: { ...(await checkpoint(tenantId)) } });
    }
    const headline = HEADLINES[type];
    const url = reviewUrl(origin, tenant.slug, approvalId);
    if (via === "channel") return this.#post(tenant, to, { id, type, at, headline, data: { approvalId, url } });
    await this.#mail(
      tenant,
      to,
      headline,
      async () => `${headline}.\n\n${url}\n\nThe link grants nothing: you will be asked to sign in.`,
    );
  }

  /** The reset secret is made as the mail is sent, because a job's payload must hold no secret. */
  async mailReset(tenantId: string, memberId: string): Promise<void> {
    const { db, ledger, origin } = this.context;
    const tenant = await tenantById(db.directory, tenantId);
    await this.#mail(tenant, memberId, "Your password", () =>
      ledger.write(tenantId, (tx) => writeResetMail(tx, origin, tenant.slug, memberId)),
    );
  }

  /** Sends a message now, and gives why it failed, if it did. */
  async test(tenantId: string, channelId: string): Promise<string | undefined> {
    const tenant = await tenantById(this.context.db.directory, tenantId);
    if (!(await this.context.ledger.read(tenant.id, (tx) => findChannel(tx, channelId)))) {
      throw new Refusal("not_found", "There is no such channel.");
    }
    const message = {
      id: `msg_${crypto.randomUUID()}`,
      type: "channel.test",
      at: Date.now(),
      headline: "This channel works",
      data: {},
    };
    return this.#post(tenant, channelId, message).then(
      () => undefined,
      (error) => (error instanceof OutboundError ? error.message : Promise.reject(error)),
    );
  }

  async #mail(tenant: Tenant, memberId: string, subject: string, write: () => Promise<string>): Promise<void> {
    const { ledger, mailer } = this.context;
    const member = await ledger.read(tenant.id, (tx) => findMember(tx, memberId));
    if (member?.kind !== "person") return;
    if (!mailer) throw new Error("This replica has no SMTP_URL, and another one queued a mail.");
    await mailer(member.email, `[${tenant.name}] ${subject}`, `${await write()}\n`);
  }

  async #post(tenant: Tenant, channelId: string, message: Message): Promise<void> {
    const { db, keyring, outbound } = this.context;
    const channel = await db.withTenant(tenant.id, "read", (tx) => findChannel(tx, channelId));
    if (!channel) return;
    const destination = await keyring.open<Destination>(channel.sealed);
    const { body, headers } = request(tenant, destination, message);
    const failure = await outbound
      .send(destination.url, { method: "POST", body, headers: { "content-type": "application/json", ...headers } })
      .then(
        ({ status }) =>
          status >= 200 && status < 300 ? undefined : new OutboundError(`The receiver answered ${status}.`),
        (error: OutboundError) => error,
      );
    await db.withTenant(tenant.id, "write", (tx) => noteAttempt(tx, channelId, failure?.message, message.data.seq));
    if (failure) throw failure;
  }
}
