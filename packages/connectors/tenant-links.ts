import type { WebSocket } from "ws";
import { MAX_CONNECTOR_INSTANCES } from "#core";
import type { Tx } from "#db";
import { UnreadAnswers } from "./answer.ts";
import type { ConnectorContext } from "./context.ts";
import type { Carrier, Holder } from "./exchange.ts";
import { CLOSE, Link } from "./link.ts";
import { Mailbox, sweepRelayed } from "./mailbox.ts";
import { Pace } from "./pace.ts";
import { type Attachment, type Hello, recordAttached, recordDetached, recordHeard } from "./presence.ts";
import { RelayIn } from "./relay-in.ts";
import { RelayOut } from "./relay-out.ts";
import { isStanding } from "./standing.ts";

/** One tenant's links on this replica, and its relays to those on others. */
export class TenantLinks {
  readonly unread = new UnreadAnswers();
  readonly #pace = new Pace();
  readonly #mailbox: Mailbox;
  /** Each link, and the promise that its end has been recorded. */
  readonly #links = new Map<Link, Promise<void>>();
  /** The links that have been welcomed, by connector and instance. */
  readonly #attached = new Map<string, Link>();
  readonly #relays = new Map<string, RelayOut>();

  constructor(
    private readonly context: ConnectorContext,
    tenantId: string,
  ) {
    this.#mailbox = new Mailbox(context, tenantId);
  }

  /** The instance's link, if it is on this replica. */
  local(connector: string, instance: string): Link | undefined {
    return this.#attached.get(`${connector} ${instance}`);
  }

  carrier(connector: string, { instance, link }: Pick<Attachment, "instance" | "link">): Carrier {
    const local = this.local(connector, instance);
    if (local?.id === link) return local;
    const relay = this.#relays.get(link) ?? new RelayOut(link, this.#mailbox, () => this.#relays.delete(link));
    this.#relays.set(link, relay);
    return relay;
  }

  accept(socket: WebSocket, holder: Holder): Link {
    let attachment: Attachment | undefined;
    let attaching: Promise<((mayReturn: boolean) => Promise<void>) | undefined> | undefined;
    let recorded = (): void => {};
    const link: Link = new Link(socket, this.#pace, {
      isStanding: () => isStanding(this.context.ledger, holder),
      hello: (hello) => {
        attachment = { connectorId: holder.connectorId, instance: hello.instance.toLowerCase(), link: link.id };
        attaching = this.#attach(link, holder, attachment, hello);
      },
      heard: () => void attaching?.then(() => attachment && this.#beat(link, holder, attachment)),
      ended: async (mayReturn) => {
        const key = `${holder.name} ${attachment?.instance}`;
        if (this.#attached.get(key) === link) this.#attached.delete(key);
        await (await attaching)?.(mayReturn);
        this.#links.delete(link);
        recorded();
      },
    });
    const ended = new Promise<void>((resolve) => {
      recorded = resolve;
    });
    this.#links.set(link, ended);
    return link;
  }

  drain(): void {
    for (const link of this.#links.keys()) link.drain();
  }

  async close(): Promise<void> {
    for (const link of this.#links.keys()) link.close(CLOSE.restart, "This replica is stopping.");
    await Promise.all([...this.#links.values(), ...[...this.#relays.values()].map((relay) => relay.close())]);
  }

  /** Makes a link known to all replicas. Gives the function that undoes this. Neither rejects. */
  async #attach(
    link: Link,
    holder: Holder,
    attachment: Attachment,
    hello: Hello,
  ): Promise<(mayReturn: boolean) => Promise<void>> {
    const { origin, ledger, follower, log } = this.context;
    const { tenantId, tenantSlug, name } = holder;
    const about = { tenantId, connector: name, instance: attachment.instance };
    const relay = new RelayIn(link, this.#mailbox);
    let unfollow = (): void => {};
    try {
      const { seq } = await ledger.head(tenantId);
      unfollow = follower.follow(tenantId, seq, () => this.#closeIfRevoked(link, holder));
      await this.#closeIfRevoked(link, holder);
      if (!link.isEnded && !(await this.#mailbox.write((tx) => recordAttached(tx, attachment, hello))))
        link.close(CLOSE.later, `A connector can have at most ${MAX_CONNECTOR_INSTANCES} running instances.`);
    } catch (err) {
      log.warn({ err, ...about }, "a connector could not attach");
      link.close(CLOSE.later, "The link could not be recorded.");
    }
    if (!link.isEnded) {
      this.local(name, attachment.instance)?.close(CLOSE.policy, "This instance has a newer link.");
      this.#attached.set(`${name} ${attachment.instance}`, link);
      link.welcome({ issuer: origin, tenant: { id: tenantId, slug: tenantSlug }, connector: name });
      log.info(about, "a connector attached");
    }
    return async (mayReturn) => {
      unfollow();
      // Its last answers go first, since other replicas stop waiting for them once the link has gone.
      await relay.close();
      await this.#quietly((tx) => recordDetached(tx, attachment, mayReturn));
      log.info(about, "a connector's link ended");
    };
  }

  /** An erased tenant's ledger does not grow, so the token is looked at here too. */
  async #beat(link: Link, holder: Holder, attachment: Attachment): Promise<void> {
    const isCurrent = await this.#quietly((tx) => sweepRelayed(tx).then(() => recordHeard(tx, attachment)));
    await this.#closeIfRevoked(link, holder);
    if (isCurrent === false) link.close(CLOSE.policy, "This instance has a newer link.");
  }

  async #closeIfRevoked(link: Link, holder: Holder): Promise<void> {
    // While the token cannot be checked the link stays, and carries no new call.
    if (!(await isStanding(this.context.ledger, holder).catch(() => true))) link.revoke();
  }

  #quietly<T>(work: (tx: Tx) => Promise<T>): Promise<T | undefined> {
    return this.#mailbox
      .write(work)
      .catch((err: unknown) => void this.context.log.debug({ err }, "a connector's presence was not recorded"));
  }
}
