import type { ServerResponse } from "node:http";
import type { Logger } from "pino";
import type { LedgerEntry } from "#api";
import type { Catalog } from "#catalog";
import type { Principal } from "#core";
import type { Tokens } from "#identity";
import type { Follower } from "#ledger";
import { EventStream } from "./event-stream.ts";
import { LedgerChanges } from "./ledger-changes.ts";
import { UpstreamWatches } from "./upstream-watches.ts";

export interface StreamsContext {
  catalog: Catalog;
  follower: Follower;
  tokens: Tokens;
  log: Logger;
  providers: { onAnnounced(by: Principal, listener: (list: List) => void): () => void };
  /** Refuses a stream past the limits. Gives the function to call when it has ended. */
  streamCounts: { take(by: Principal): Promise<() => void> };
}

export interface Notification {
  method: string;
  params?: object;
}

const LISTS = ["tools", "prompts", "resources"] as const;
type List = (typeof LISTS)[number];

const listChanged = (list: List): Notification => ({ method: `notifications/${list}/list_changed` });
const updated = (uri: string): Notification => ({ method: "notifications/resources/updated", params: { uri } });

/** What one stream subscribes to, and how its protocol revision frames the messages. */
export interface Watch {
  lists: Record<List, boolean>;
  uris(): Promise<string[]>;
  /** For a stream whose URIs can change while it is open. Gives the function that stops listening. */
  onUrisChanged?(listener: () => void): () => void;
  /** Begins the stream. Gives the URIs that changed before it began, of which the host has not heard. */
  begin(stream: EventStream): Promise<string[]>;
  /** The watched URIs that these entries changed. */
  changed(entries: LedgerEntry[]): Promise<string[]>;
  send(stream: EventStream, notification: Notification, seq?: number): void;
  /** The last message of a stream that ends normally. */
  farewell?: object;
}

/** The open streams of one replica, in both eras. The SDK's own router knows no tenant, no authorisation and no backpressure. */
export class Streams {
  readonly #open = new Set<() => void>();
  #closed = false;

  constructor(readonly context: StreamsContext) {
    context.tokens.keys.on("revoked", () => this.#endAll());
  }

  /** Opens a stream, and gives the function that ends it. Any refusal comes before `takeResponse` is called. */
  async open(by: Principal, watch: Watch, takeResponse: () => ServerResponse): Promise<() => void> {
    const { catalog, follower, log, providers, streamCounts } = this.context;
    const leave = await streamCounts.take(by);
    const response = takeResponse();
    if (response.destroyed) {
      leave();
      return () => {};
    }
    const stream = new EventStream(response);
    const end = (): void => stream.end(watch.farewell);

    let principal = by;
    let caughtUp = false;
    const fail = (err: unknown): void => {
      // Ending the stream makes the host reconnect and read again. Going on would silently lose a change.
      log.warn({ err, tenantId: by.tenantId }, "a stream was ended because its changes could not be checked");
      stream.end();
    };
    const upstreams = new UpstreamWatches(catalog, (uri) =>
      watch.send(stream, uri === undefined ? listChanged("resources") : updated(uri)),
    );
    const rewatch = (): Promise<void> =>
      upstreams.renew(principal, async () => [...(watch.lists.resources ? [undefined] : []), ...(await watch.uris())]);

    const tell = async (changes: LedgerChanges, changed: Promise<string[]>): Promise<void> => {
      const { entries, catalogChanged, rechecks } = changes;
      const uris = await changed;
      const current = await changes.principalOf(principal);
      if (!current) return end();
      const lists = new Set<List>(catalogChanged ? LISTS : []);
      if (current.roles.join() !== principal.roles.join()) lists.add("tools").add("prompts");
      if (JSON.stringify(current.groups) !== JSON.stringify(principal.groups))
        for (const list of LISTS) lists.add(list);
      if (watch.lists.resources && (await changes.changesResources(current))) lists.add("resources");
      principal = current;
      if (rechecks || entries.length === 0) await rewatch();

      const notifications: Notification[] = [];
      for (const uri of new Set(uris)) if (await changes.mayWatch(current, uri)) notifications.push(updated(uri));
      for (const list of lists) if (watch.lists[list]) notifications.push(listChanged(list));
      // An event id means "the host has heard everything up to this entry". So only a batch's last notification carries
      // the new id, and none carries an id until the changes missed before the stream opened have been sent.
      caughtUp ||= entries.length === 0;
      const [from, to] = [(entries[0]?.seq ?? 1) - 1, entries.at(-1)?.seq ?? by.head.seq];
      notifications.forEach(
        (notification, index) =>
          void watch.send(
            stream,
            notification,
            caughtUp ? (index === notifications.length - 1 ? to : from) : undefined,
          ),
      );
    };

    // The member's rights may have changed between the token check and now, in entries that the follower has passed.
    const opening = new LedgerChanges(this.context, [], follower.isPast(by.tenantId, by.head.seq));
    const unfollow = follower.follow(by.tenantId, by.head.seq, (entries) =>
      tell(LedgerChanges.of(this.context, by, entries), watch.changed(entries)).catch(fail),
    );
    const unlisten = watch.onUrisChanged?.(() => void rewatch().catch(fail));
    // A server's own notice is passed on at once. What it really changed reaches every replica later, through the ledger.
    const unhear = providers.onAnnounced(by, (list) => {
      if (watch.lists[list]) watch.send(stream, listChanged(list));
    });
    const expiry = setTimeout(end, by.expiresAt.getTime() - Date.now());
    this.#open.add(end);
    response.on("close", () => {
      unfollow();
      unlisten?.();
      unhear();
      upstreams.close();
      clearTimeout(expiry);
      this.#open.delete(end);
      leave();
    });
    await tell(opening, watch.begin(stream)).catch(fail);
    // The replica began to stop while this stream was opening.
    if (this.#closed) end();
    return end;
  }

  /** Ends every stream, and any that opens later. For a replica that is stopping. */
  closeAll(): void {
    this.#closed = true;
    this.#endAll();
  }

  #endAll(): void {
    for (const end of this.#open) end();
  }
}
