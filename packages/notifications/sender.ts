import type { TestResult } from "#api";
import { findApproval, headlineOf, reviewUrl } from "#approvals";
import { MAX_MAILS_PER_CHANNEL, MAX_TEST_MAILS_PER_MAILBOX, MAX_TEST_MAILS_PER_TENANT, sha256 } from "#core";
import { type Database, Postponed } from "#db";
import { countAttempt, findMember, type Keyring, type Tenant, tenantById, writeResetMail } from "#identity";
import type { Ledger, SignedCheckpoint } from "#ledger";
import { type Outbound, OutboundError } from "#outbound";
import { type Destination, findChannel, noteAttempt, requireChannel, type StoredChannel } from "./channels.ts";
import { HEADLINES, parseDeliveryId } from "./events.ts";
import { noteMail } from "./mail-status.ts";
import { type Mailer, MailFailure } from "./mailer.ts";
import { findMotionMessage, motionData } from "./motions.ts";
import { Rebuff } from "./rebuff.ts";
import { teamsOf } from "./scope.ts";
import { signatureHeaders } from "./signature.ts";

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
  data: {
    url?: string;
    message?: string;
    seq?: number;
    approvalId?: string;
    title?: string;
    summary?: string;
    [field: string]: unknown;
  };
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
    const link = data.url ? ` <${data.url}|Open it in Countersign>` : "";
    // As code, a summary gets no markup, link or mention. It holds no backtick that could end the code.
    const about = data.summary ? `\n\`${slackText(`${data.title}`)}\`\n\`${slackText(data.summary)}\`` : "";
    const text = `${slackText(tenant.name)}: ${headline}.${link}${about}${data.message ? `\n${slackText(data.message)}` : ""}`;
    return { body: JSON.stringify({ text, unfurl_links: false }), headers: {} };
  }
  const body = JSON.stringify({ type, timestamp: new Date(at), data: { tenant: tenant.slug, ...data } });
  return { body, headers: signatureHeaders(secret, id, body) };
}

const TEST_TEXT = "An admin asked Countersign for this test. There is nothing for you to do.";

/** A motion's words may come from anyone's records, so they are marked as a quotation. */
const quoted = (message: string): string =>
  `The motion wrote this, from records that Countersign has not checked:\n\n${message.replace(/^/gm, "> ")}\n\n`;

const summarised = ({ title, summary }: Message["data"]): string =>
  summary ? `> ${title}\n> ${summary}\n\nThe values are the requester's own. Read the whole input here:\n\n` : "";

const mailText = (headline: string, { url, message, ...data }: Message["data"]): string =>
  `${headline}.\n\n${summarised(data)}${message ? quoted(message) : ""}${url}\n\nThe link grants nothing: you will be asked to sign in.`;

/** Why a message did not arrive, if it did not. Any other error is a fault of ours, and is thrown. */
const failureOf = (sending: Promise<void>): Promise<Error | undefined> =>
  sending.then(
    () => undefined,
    (error) => (error instanceof OutboundError || error instanceof MailFailure ? error : Promise.reject(error)),
  );

async function resultOf(sending: Promise<void>): Promise<TestResult> {
  const failure = await failureOf(sending);
  return { ok: !failure, error: failure?.message };
}

/** Sends what the planner queued. A failure is thrown, so that the queue tries again. */
export class NotificationSender {
  constructor(private readonly context: SenderContext) {}

  async deliver(tenantId: string, jobId: string): Promise<void> {
    const { db, origin, checkpoint } = this.context;
    const { event: type, about, at, via, to } = parseDeliveryId(jobId);
    const tenant = await tenantById(db.directory, tenantId);
    const id = `msg_${sha256(jobId).slice(0, 32)}`;
    if (type === "ledger.checkpoint") {
      return this.#notifyChannel(tenant, to, { id, type, at, headline: "", data: { ...(await checkpoint(tenantId)) } });
    }
    const said =
      type === "motion.message" && (await db.withTenant(tenantId, "read", (tx) => findMotionMessage(tx, about)));
    if (said === undefined) return;
    const headline = said ? said.headline : HEADLINES[type] + (type === "document.due" ? `: ${about}` : "");
    const data = type.startsWith("motion.")
      ? { ...motionData(origin, tenant.slug, about), ...(said && { message: said.text }) }
      : type === "document.due"
        ? { document: about, url: `${origin}/t/${tenant.slug}/documents/${about}` }
        : { approvalId: about, url: reviewUrl(origin, tenant.slug, about) };
    if (via === "channel") return this.#notifyChannel(tenant, to, { id, type, at, headline, data });
    await this.#mailMember(tenant, to, headline, async () => mailText(headline, data));
  }

  /** The reset secret is made as the mail is sent, because a job's payload must hold no secret. */
  async mailReset(tenantId: string, memberId: string): Promise<void> {
    const { db, ledger, origin } = this.context;
    const tenant = await tenantById(db.directory, tenantId);
    await this.#mailMember(tenant, memberId, "Your password", () =>
      ledger.write(tenantId, (tx) => writeResetMail(tx, origin, tenant.slug, memberId)),
    );
  }

  /** Sends a message to a channel now. */
  async testChannel(tenantId: string, channelId: string): Promise<TestResult> {
    const tenant = await tenantById(this.context.db.directory, tenantId);
    const channel = await this.context.ledger.read(tenantId, (tx) => requireChannel(tx, channelId));
    if (channel.address) await this.#countTestMail(tenantId, channel.address);
    const message = {
      id: `msg_${crypto.randomUUID()}`,
      type: "channel.test",
      at: Date.now(),
      headline: "This channel works",
      data: {},
    };
    return resultOf(this.#send(tenant, channel, message));
  }

  async testMail(tenantId: string, address: string): Promise<TestResult> {
    await this.#countTestMail(tenantId, address);
    const tenant = await tenantById(this.context.db.directory, tenantId);
    return resultOf(this.#mail(tenant, address, "Mail works", async () => TEST_TEXT));
  }

  /** Any tenant can name any address, so a mailbox's count is shared by all of them. */
  async #countTestMail(tenantId: string, address: string): Promise<void> {
    const { directory } = this.context.db;
    await countAttempt(directory, `test mails of ${tenantId}`, MAX_TEST_MAILS_PER_TENANT, "test mails");
    const mailbox = address.toLowerCase().replace(/\+[^@]*/, "");
    await countAttempt(directory, `test mails to ${mailbox}`, MAX_TEST_MAILS_PER_MAILBOX, "test mails to this address");
  }

  async #mailMember(tenant: Tenant, memberId: string, subject: string, write: () => Promise<string>): Promise<void> {
    const member = await this.context.ledger.read(tenant.id, (tx) => findMember(tx, memberId));
    if (member?.kind === "person") await this.#mail(tenant, member.email, subject, write);
  }

  /** Every mail leaves here, so that each is in the tenant's mail status. */
  async #mail(tenant: Tenant, to: string, subject: string, write: () => Promise<string>): Promise<void> {
    const { db, mailer } = this.context;
    const failure = mailer
      ? await failureOf(mailer(to, `[${tenant.name}] ${subject}`, `${await write()}\n`))
      : new MailFailure("No mail server is set up. Tell your operator.");
    await db.withTenant(tenant.id, "write", (tx) => noteMail(tx, to, failure?.message));
    if (failure) throw failure;
  }

  async #notifyChannel(tenant: Tenant, channelId: string, message: Message): Promise<void> {
    const { db } = this.context;
    const channel = await db.withTenant(tenant.id, "read", (tx) => findChannel(tx, channelId));
    if (!channel || channel.stoppedAt) return;
    if (channel.pausedUntil) throw new Postponed(channel.pausedUntil);
    // A mailbox never agreed to be a channel. What is over its limit waits in the queue.
    if (channel.address)
      await countAttempt(db.directory, `mails of ${tenant.id} to ${channel.address}`, MAX_MAILS_PER_CHANNEL, "mails");
    await this.#send(tenant, channel, await this.#withSummary(tenant, channel, message)).catch((error: unknown) => {
      if (!(error instanceof Rebuff && error.isGone)) throw error;
    });
  }

  /** The channel's scope counts as it is now, also for a message that has waited since before a change. */
  async #withSummary(tenant: Tenant, { showSummary, team }: StoredChannel, message: Message): Promise<Message> {
    const { approvalId } = message.data;
    if (!showSummary || !approvalId) return message;
    return this.context.db.withTenant(tenant.id, "read", async (tx) => {
      const approval = await findApproval(tx, approvalId);
      if (!approval || (team !== null && !(await teamsOf(tx, approval)).includes(team))) return message;
      return { ...message, data: { ...message.data, ...(await headlineOf(tx, approvalId)) } };
    });
  }

  async #send(tenant: Tenant, channel: StoredChannel, message: Message): Promise<void> {
    const { headline, data } = message;
    const failure = await failureOf(
      channel.address === null
        ? this.#post(tenant, channel.sealed, message)
        : this.#mail(tenant, channel.address, headline, async () => (data.url ? mailText(headline, data) : TEST_TEXT)),
    );
    await this.context.db.withTenant(tenant.id, "write", (tx) => noteAttempt(tx, channel.id, failure, data.seq));
    if (failure) throw failure;
  }

  async #post(tenant: Tenant, sealed: string, message: Message): Promise<void> {
    const { keyring, outbound } = this.context;
    const destination = await keyring.open<Destination>(sealed);
    const { body, headers } = request(tenant, destination, message);
    const answer = await outbound.send(destination.url, {
      method: "POST",
      body,
      headers: { "content-type": "application/json", ...headers },
    });
    if (answer.status < 200 || answer.status >= 300) throw new Rebuff(answer);
  }
}
