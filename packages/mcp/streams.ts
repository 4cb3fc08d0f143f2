import type { ServerResponse } from "node:http";
import type { Logger } from "pino";
import { type Principal, Refusal } from "#core";
import type { Tokens } from "#identity";
import type { Catalog } from "#invoke";
import type { Entry, Follower } from "#ledger";
import { EventStream } from "./event-stream.ts";

export interface StreamsContext {
  catalog: Catalog;
  follower: Follower;
  tokens: Tokens;
  log: Logger;
  streamsPerMember: number;
}

export interface Notification {
  method: string;
  params?: object;
}

/** What one stream wants to hear, and how its era frames it. */
export interface Watch {
  lists: { tools: boolean; resources: boolean };
  /** Begins the stream. Gives the URIs that changed before it began, of which the host has not heard. */
  begin(stream: EventStream): Promise<string[]>;
  /** The watched URIs that these entries changed. */
  changed(entries: Entry[]): Promise<string[]>;
  send(stream: EventStream, notification: Notification, seq: number): void;
  /** The last message of a stream that ends in order. */
  farewell?: object;
}

/** Rights change only through entries about the member or the grant. */
function concerns({ memberId, grantId }: Principal, { subject }: Entry): boolean {
  return subject.endsWith(memberId) || subject.endsWith(grantId);
}

/** The open streams of one replica, in both eras. The SDK's own router knows no tenant, no authorisation and no backpressure. */
export class Streams {
  readonly #open = new Map<string, Set<() => void>>();

  constructor(readonly context: StreamsContext) {}

  /** Refuses before `takeResponse` is called, or not at all. Gives the function that ends the stream. */
  async open(by: Principal, watch: Watch, takeResponse: () => ServerResponse): Promise<() => void> {
    const { follower, tokens, log, streamsPerMember } = this.context;
    const own = this.#open.get(by.memberId) ?? new Set();
    if (own.size >= streamsPerMember) {
      throw new Refusal("rate_limited", `You have ${own.size} streams open, which is the limit. Close one.`, {
        retryAfter: 5,
      });
    }
    const response = takeResponse();
    if (response.destroyed) return () => {};
    const stream = new EventStream(response);
    const end = (): void => stream.end(watch.farewell);

    let principal = by;
    const tell = async (entries: Entry[], changed: () => Promise<string[]>, recheck: boolean): Promise<void> => {
      try {
        const uris = await changed();
        const current = recheck ? await tokens.recheck(principal) : principal;
        if (!current) return end();
        const notifications = await this.#notifications(current, watch, uris, entries);
        if (watch.lists.tools && current.roles.join() !== principal.roles.join()) {
          notifications.push({ method: "notifications/tools/list_changed" });
        }
        principal = current;
        // Only the last one says that the host has heard all up to here.
        const [from, to] = [(entries[0]?.seq ?? 1) - 1, entries.at(-1)?.seq ?? by.head.seq];
        notifications.forEach(
          (notification, index) =>
            void watch.send(stream, notification, index === notifications.length - 1 ? to : from),
        );
      } catch (err) {
        // Ending tells the host to listen and read again. Going on would lose a change in silence.
        log.warn({ err, tenantId: by.tenantId }, "a stream was ended because its changes could not be checked");
        stream.end();
      }
    };

    const unfollow = follower.follow(by.tenantId, by.head.seq, (entries) =>
      tell(
        entries,
        () => watch.changed(entries),
        entries.some((entry) => concerns(by, entry)),
      ),
    );
    const expiry = setTimeout(end, by.expiresAt.getTime() - Date.now());
    this.#open.set(by.memberId, own.add(end));
    response.on("close", () => {
      unfollow();
      clearTimeout(expiry);
      own.delete(end);
      if (own.size === 0) this.#open.delete(by.memberId);
    });
    // The member may have gone between the token check and the follower's next entry.
    await tell([], () => watch.begin(stream), true);
    return end;
  }

  closeAll(): void {
    for (const own of this.#open.values()) for (const end of own) end();
  }

  async #notifications(by: Principal, { lists }: Watch, uris: string[], entries: Entry[]): Promise<Notification[]> {
    const { catalog } = this.context;
    const notifications: Notification[] = [];
    for (const uri of new Set(uris)) {
      if (await catalog.mayWatch(by, uri))
        notifications.push({ method: "notifications/resources/updated", params: { uri } });
    }
    for (const entry of lists.resources ? entries : []) {
      if (await catalog.changesList(by, entry))
        return [...notifications, { method: "notifications/resources/list_changed" }];
    }
    return notifications;
  }
}
