import type { ServerResponse } from "node:http";
import { SERVER_INFO_META_KEY, SUBSCRIPTION_ID_META_KEY, type SubscriptionFilter } from "@modelcontextprotocol/server";
import type { Logger } from "pino";
import { MAX_STREAM_URIS, type Principal, Refusal } from "#core";
import type { Tokens } from "#identity";
import type { Catalog } from "#invoke";
import type { Entry, Follower } from "#ledger";
import { SERVER_INFO } from "./about.ts";
import { EventStream } from "./event-stream.ts";

export interface SubscriptionsContext {
  catalog: Catalog;
  follower: Follower;
  tokens: Tokens;
  log: Logger;
  streamsPerMember: number;
}

interface Notification {
  method: string;
  params?: object;
}

/** Serves `subscriptions/listen`. The SDK's own router knows no tenant, no authorisation and no backpressure. */
export class Subscriptions {
  readonly #open = new Map<string, Set<() => void>>();

  constructor(private readonly context: SubscriptionsContext) {}

  /** Refuses before `takeResponse` is called, or not at all. */
  async listen(
    by: Principal,
    id: string | number,
    asked: SubscriptionFilter,
    takeResponse: () => ServerResponse,
  ): Promise<void> {
    const { follower, tokens, log, streamsPerMember } = this.context;
    const honoured = await this.#honour(by, asked);
    const own = this.#open.get(by.memberId) ?? new Set();
    if (own.size >= streamsPerMember) {
      throw new Refusal("rate_limited", `You have ${own.size} streams open, which is the limit. Close one.`, {
        retryAfter: 5,
      });
    }
    const response = takeResponse();
    if (response.destroyed) return;

    const stream = new EventStream(response);
    const _meta = { [SUBSCRIPTION_ID_META_KEY]: id };
    const notify = ({ method, params }: Notification): void => stream.send({ method, params: { ...params, _meta } });
    const end = (): void =>
      stream.end({ id, result: { resultType: "complete", _meta: { ..._meta, [SERVER_INFO_META_KEY]: SERVER_INFO } } });

    let principal = by;
    const hear = async (entries: Entry[], recheck = entries.some((entry) => concerns(by, entry))): Promise<void> => {
      try {
        const current = recheck ? await tokens.recheck(principal) : principal;
        if (!current) return end();
        if (honoured.toolsListChanged && current.roles.join() !== principal.roles.join()) {
          notify({ method: "notifications/tools/list_changed" });
        }
        principal = current;
        for (const notification of await this.#notifications(current, honoured, entries)) notify(notification);
      } catch (err) {
        // Ending tells the host to listen and read again. Going on would lose a change in silence.
        log.warn({ err, tenantId: by.tenantId }, "a stream was ended because its changes could not be checked");
        stream.end();
      }
    };

    const unfollow = follower.follow(by.tenantId, by.head.seq, hear);
    const expiry = setTimeout(end, by.expiresAt.getTime() - Date.now());
    this.#open.set(by.memberId, own.add(end));
    response.on("close", () => {
      unfollow();
      clearTimeout(expiry);
      own.delete(end);
      if (own.size === 0) this.#open.delete(by.memberId);
    });
    notify({ method: "notifications/subscriptions/acknowledged", params: { notifications: honoured } });
    // The member may have gone between the token check and the follower's next entry.
    if (Object.keys(honoured).length > 0) await hear([], true);
    else end();
  }

  closeAll(): void {
    for (const own of this.#open.values()) for (const end of own) end();
  }

  /** Leaves out a URI that does not exist and one that the member may not read alike. */
  async #honour(by: Principal, asked: SubscriptionFilter): Promise<SubscriptionFilter> {
    const uris = new Set(asked.resourceSubscriptions);
    if (uris.size > MAX_STREAM_URIS)
      throw new Refusal("invalid_input", `A stream can watch at most ${MAX_STREAM_URIS} resources.`);
    const allowed: string[] = [];
    for (const uri of uris) if (await this.context.catalog.mayWatch(by, uri)) allowed.push(uri);
    return {
      ...(asked.toolsListChanged && { toolsListChanged: true }),
      ...(asked.resourcesListChanged && { resourcesListChanged: true }),
      ...(allowed.length > 0 && { resourceSubscriptions: allowed }),
    };
  }

  async #notifications(by: Principal, honoured: SubscriptionFilter, entries: Entry[]): Promise<Notification[]> {
    const { catalog } = this.context;
    const notifications: Notification[] = [];
    for (const uri of new Set(entries.map(({ subject }) => subject))) {
      if (honoured.resourceSubscriptions?.includes(uri) && (await catalog.mayWatch(by, uri))) {
        notifications.push({ method: "notifications/resources/updated", params: { uri } });
      }
    }
    for (const entry of honoured.resourcesListChanged ? entries : []) {
      if (await catalog.changesList(by, entry))
        return [...notifications, { method: "notifications/resources/list_changed" }];
    }
    return notifications;
  }
}

/** Rights change only through entries about the member or the grant. */
function concerns({ memberId, grantId }: Principal, { subject }: Entry): boolean {
  return subject.endsWith(memberId) || subject.endsWith(grantId);
}
