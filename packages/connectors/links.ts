import { Readable } from "node:stream";
import { setTimeout as pause } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { WebSocket } from "ws";
import type { ConnectorServer } from "#api";
import { CONNECTOR_CLAIM_SECONDS, CONNECTOR_RETURN_SECONDS, isId } from "#core";
import { OutboundError, type RawResponse } from "#outbound";
import { ask } from "./answer.ts";
import type { ConnectorContext } from "./context.ts";
import type { Carrier, Holder, LinkRequest } from "./exchange.ts";
import { findInstances, type Whereabouts } from "./presence.ts";
import { chooseRoute, type Route, type Wanted } from "./route.ts";
import { signIn } from "./standing.ts";
import { TenantLinks } from "./tenant-links.ts";

const RETRY_MS = 150;
const PATIENCE_MS = (CONNECTOR_CLAIM_SECONDS + CONNECTOR_RETURN_SECONDS) * 1000;
const CLOSING_MS = 3_000;

export interface ConnectorCall {
  tenantId: string;
  connector: string;
  kind: ConnectorServer["kind"];
  request: LinkRequest;
  signal: AbortSignal | undefined;
  /** Called with each instance that is chosen, before anything goes to it. It may change the request's headers. */
  chosen?: ((instance: string) => Promise<void>) | undefined;
  preferred?: Wanted["preferred"];
}

/** A session's id begins with the instance that has it. */
function instanceOf({ kind, request }: ConnectorCall): string | undefined {
  const instance = kind === "mcp" && String(request.headers["mcp-session-id"]).split(".")[0];
  return instance && isId(instance) ? instance : undefined;
}

/** One replica's end of all connectors: it takes their links, and sends an exchange to whichever replica has one. */
export class ConnectorLinks {
  readonly #tenants = new Map<string, TenantLinks>();
  /** Only a route that is found here is used. Before a call waits or fails, Postgres is asked. */
  readonly #seen = new LRUCache<string, Promise<Whereabouts[] | undefined>>({ max: 10_000, ttl: 1_000 });
  #isDraining = false;

  constructor(private readonly context: ConnectorContext) {}

  signIn(token: string): Promise<Holder> {
    return signIn(this.context.db, token);
  }

  accept(socket: WebSocket, holder: Holder): void {
    const link = this.#of(holder.tenantId).accept(socket, holder);
    if (this.#isDraining) link.drain();
  }

  /** Sends a request at most once. Rejects with `NotSent`, or with an `OutboundError` that says whether it was sent. */
  async request(call: ConnectorCall): Promise<RawResponse> {
    const { tenantId, connector, kind, request, signal, chosen, preferred } = call;
    const links = this.#of(tenantId);
    const [missed, stopping] = [new Set<string>(), new Set<string>()];
    const key = request.member ?? request.server;
    const wanted: Wanted = { kind, pinned: instanceOf(call), preferred, key, missed, stopping };
    const deadline = Date.now() + PATIENCE_MS;
    for (let tries = 0; Date.now() < deadline; tries++) {
      const local = tries === 0 && wanted.pinned && links.local(connector, wanted.pinned);
      const route = local
        ? { instance: wanted.pinned as string, link: local.id }
        : await this.#route(call, wanted, tries === 0);
      if (route === "away") break;
      if (route === "no such server")
        throw new OutboundError(`The file of the connector ${connector} has no ${kind} server "${request.server}".`);
      // As a server that has restarted answers.
      if (route === "session gone") return { statusCode: 404, headers: {}, body: Readable.from([]) };
      if (route === "wait" || missed.has(route.link)) await pause(RETRY_MS);
      if (route !== "wait" && chosen) await chosen(route.instance);
      if (signal?.aborted) throw new OutboundError(`The call ended before it was sent to the connector ${connector}.`);
      if (route === "wait") continue;
      const carrier: Carrier = local || links.carrier(connector, route);
      const response = await ask(carrier, request, { connector, signal, unread: links.unread });
      if (response === "missed") missed.add(route.link);
      else if (response === "stopping") stopping.add(route.instance);
      else return response;
    }
    throw new OutboundError(`The connector ${connector} is away, so nothing was sent. Try again when it is back.`);
  }

  /** Lets each link go as soon as its calls have ended. */
  drain(): void {
    this.#isDraining = true;
    for (const links of this.#tenants.values()) links.drain();
  }

  async close(): Promise<void> {
    const closed = Promise.all([...this.#tenants.values()].map((links) => links.close()));
    await Promise.race([closed, pause(CLOSING_MS, undefined, { ref: false })]);
  }

  #of(tenantId: string): TenantLinks {
    const links = this.#tenants.get(tenantId) ?? new TenantLinks(this.context, tenantId);
    this.#tenants.set(tenantId, links);
    return links;
  }

  async #route({ tenantId, connector, request }: ConnectorCall, wanted: Wanted, mayRecall: boolean): Promise<Route> {
    const key = `${tenantId} ${connector} ${request.server}`;
    const recalled = mayRecall && (await this.#seen.get(key)?.catch(() => undefined));
    const route = recalled && chooseRoute(recalled, wanted);
    if (route && typeof route === "object") return route;
    const reading = this.context.db.withTenant(tenantId, "cache", (tx) => findInstances(tx, connector, request.server));
    this.#seen.set(key, reading);
    const instances = await reading.catch(() => {
      throw new OutboundError(`The connector ${connector} could not be looked up. Try again.`);
    });
    if (!instances) throw new OutboundError(`There is no connector ${connector}, or its token was revoked.`);
    return chooseRoute(instances, wanted);
  }
}
