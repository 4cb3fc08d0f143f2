import { isEvent, type LedgerEntry, type LedgerEventType } from "#api";
import { type Approval, decisionsOf, findApproval, REMINDER_JOB, resolutionTermsOf, termsOf } from "#approvals";
import { REMINDER_SECONDS } from "#core";
import { enqueue, sql, type Tx } from "#db";
import { listChannels } from "./channels.ts";
import { type OwnedDocument, takeDueReminders } from "./documents.ts";
import { type Delivery, deliveryId, type EventType } from "./events.ts";
import { motionNewsIn } from "./motions.ts";
import { teamsOf } from "./scope.ts";

export const DELIVERY_JOB = "deliver";
export const CHECKPOINT_JOB = "send_checkpoints";

const EVENTS: Partial<Record<string, EventType>> = {
  "approval.opened": "request.opened",
  "approval.approved": "request.approved",
  "approval.rejected": "request.rejected",
  "approval.void": "request.void",
  "approval.unknown": "request.unknown",
  "approval.corrected": "request.corrected",
  "filing.filed": "filing.filed",
} satisfies Partial<Record<LedgerEventType, EventType>>;

/** The members to notify: those who must act, or whom the event affects. */
async function audience(tx: Tx, event: EventType, approval: Approval): Promise<string[]> {
  if (event === "request.unknown" || event === "request.corrected")
    return [approval.requesterId, ...(await resolutionTermsOf(tx, approval)).approvers];
  const { approvers } = await termsOf(tx, approval);
  const decided = (await decisionsOf(tx, approval.id)).map(({ memberId }) => memberId);
  if (event === "request.void") return [approval.requesterId, ...approvers];
  if (event === "filing.filed") return [approval.requesterId, ...decided];
  const waiting = approval.state === "pending" ? approvers.filter((id) => !decided.includes(id)) : [];
  return event === "request.opened" ? waiting : [approval.requesterId, ...waiting];
}

/** One queue for each webhook, and one for a tenant's mail, so that a receiver that hangs delays only its own messages. */
function queue(tx: Tx, delivery: Delivery, medium = delivery.via): Promise<void> {
  return enqueue(tx, DELIVERY_JOB, deliveryId(delivery), {
    queue: `${medium} ${medium === "mail" ? tx.tenantId : delivery.to}`,
  });
}

/** Turns changes into jobs, in the transaction of the change: a notification is never lost, and delays no request. */
export class NotificationPlanner {
  constructor(private readonly hasMail: boolean) {}

  async onEntry(tx: Tx, entry: LedgerEntry): Promise<void> {
    if (isEvent(entry, "filing.filed", "channel.added")) await enqueue(tx, CHECKPOINT_JOB, "");
    const news = await motionNewsIn(tx, entry);
    if (news) {
      const { members, channels, ...what } = news;
      return this.#tell(tx, { ...what, at: Date.parse(entry.at) }, members, channels);
    }
    const contradicts = isEvent(entry, "approval.answered_late") && entry.data.outcome !== entry.data.resolvedAs;
    const event = contradicts ? "request.corrected" : EVENTS[entry.type];
    const newDeadline = isEvent(entry, "approval.opened", "approval.shortened");
    if (!event && !newDeadline) return;
    const id = isEvent(entry, "filing.filed") ? entry.data.approval : String(entry.subject.split("/").at(-1));
    const approval = await findApproval(tx, id);
    if (!approval) return;
    if (event) await this.#announce(tx, event, approval, Date.parse(entry.at));
    if (newDeadline) {
      const deadline = approval.expiresAt.getTime();
      const lead = Math.min(REMINDER_SECONDS * 1000, (deadline - approval.createdAt.getTime()) / 4);
      await enqueue(tx, REMINDER_JOB, approval.id, { runAt: new Date(deadline - lead), isOnly: true });
    }
  }

  async remind(tx: Tx, approvalId: string): Promise<void> {
    const approval = await findApproval(tx, approvalId);
    if (approval?.state === "pending" || approval?.state === "approved")
      await this.#announce(tx, "request.expiring", approval, Date.now());
  }

  /** Reminds each owner once for each date on which their document is due. */
  async remindOwners(tx: Tx, documents: OwnedDocument[]): Promise<void> {
    const at = Date.now();
    for (const { slug, members } of await takeDueReminders(tx, documents, at))
      await this.#tell(tx, { event: "document.due", about: slug, at }, members);
  }

  /** Queues a checkpoint for each webhook that has not been sent the ledger's current head. */
  async checkpoints(tx: Tx): Promise<void> {
    const behind = await tx.all<{ id: string }>(sql`
      select id from tenant.channels
      where kind = 'webhook' and stopped_at is null and checkpoint_seq < (select seq from tenant.ledger_heads)`);
    for (const { id } of behind)
      await queue(tx, { event: "ledger.checkpoint", about: "", at: Date.now(), via: "channel", to: id });
  }

  async #announce(tx: Tx, event: EventType, approval: Approval, at: number): Promise<void> {
    const channels = await listChannels(tx);
    const teams = channels.some(({ team }) => team) ? await teamsOf(tx, approval) : [];
    const serving = channels.filter(({ team }) => team === null || teams.includes(team)).map(({ id }) => id);
    const members = this.hasMail ? await audience(tx, event, approval) : [];
    await this.#tell(tx, { event, about: approval.id, at }, members, serving);
  }

  /** With no list of channels, it tells those that serve everyone. */
  async #tell(tx: Tx, news: Omit<Delivery, "via" | "to">, members: string[], channels?: string[]): Promise<void> {
    for (const { id, kind, team, stoppedAt } of await listChannels(tx)) {
      if (stoppedAt || !(channels?.includes(id) ?? team === null)) continue;
      const delivery: Delivery = { ...news, via: "channel", to: id };
      if (kind !== "email") await queue(tx, delivery);
      else if (this.hasMail) await queue(tx, delivery, "mail");
    }
    for (const to of new Set(this.hasMail ? members : [])) await queue(tx, { ...news, via: "mail", to });
  }
}
