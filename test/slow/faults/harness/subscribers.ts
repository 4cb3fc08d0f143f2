import { setTimeout as pause } from "node:timers/promises";
import { LEGACY, MODERN, modernRequest } from "../../../support/members/hosts.ts";
import type { Client } from "./client.ts";
import { until } from "./faults.ts";
import { REPLICAS } from "./stage.ts";

export const WATCHED = {
  "risk-register": "compliance://documents/risk-register",
  "incident-log": "compliance://documents/incident-log",
};
const URIS = Object.values(WATCHED);
const PATIENCE_MS = 30_000;

/**
 * A host that keeps copies of the watched documents, and reconnects to any replica when its stream ends. One of 2026
 * reads when a stream is acknowledged or says so. One of 2025 resumes its session, and reads only when it is told.
 */
export class Subscriber {
  readonly versions = new Map(URIS.map((uri) => [uri, 0]));
  connections = 0;
  #session: string;
  #lastEventId = "0";
  #reads = Promise.resolve();

  constructor(
    readonly name: string,
    private readonly era: string,
    private readonly client: Client,
  ) {}

  async subscribe() {
    if (this.era === MODERN) return;
    const hello = { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: this.name, version: "1" } };
    this.#session = (await this.client.mcp("initialize", hello, LEGACY)).headers.get("mcp-session-id");
    for (const uri of URIS) await this.client.mcp("resources/subscribe", { uri }, LEGACY, this.#session);
  }

  async listen(over: AbortSignal) {
    while (!over.aborted) {
      await this.#follow(over).catch(() => {});
      await pause(this.client.dice.int(100, 600));
    }
    await this.#reads;
  }

  async #follow(over: AbortSignal) {
    const { stage, tenant, dice } = this.client;
    const resume = { "mcp-session-id": this.#session, "last-event-id": this.#lastEventId };
    const request =
      this.era === MODERN
        ? {
            method: "POST",
            ...modernRequest("subscriptions/listen", { notifications: { resourceSubscriptions: URIS } }),
          }
        : { headers: { "mcp-protocol-version": LEGACY, ...resume } };
    const response = await fetch(tenant.admin.mcpUrl(stage.urlOf(dice.pick(REPLICAS))), {
      ...request,
      headers: { ...request.headers, authorization: `Bearer ${tenant.tokens.host}` },
      signal: over,
    });
    if (!response.ok) return response.body.cancel();
    this.connections++;
    let rest = "";
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const events = (rest + text).split("\n\n");
      rest = events.pop();
      for (const event of events) this.#hear(event);
    }
  }

  #hear(event: string) {
    this.client.tenant.history.received.push(event);
    this.#lastEventId = /^id: (.*)/m.exec(event)?.[1] ?? this.#lastEventId;
    const { method, params } = JSON.parse(/^data: (.*)/m.exec(event)?.[1] ?? "{}");
    if (method === "notifications/subscriptions/acknowledged") for (const uri of URIS) this.#read(uri);
    if (method === "notifications/resources/updated") this.#read(params.uri);
  }

  #read(uri: string) {
    const { client, era } = this;
    this.#reads = this.#reads.then(async () => {
      const { body } = await client.insist(() => client.mcp("resources/read", { uri }, era));
      if (body) this.versions.set(uri, body.contents[0]._meta["countersign/provenance"].version);
    });
  }
}

/** Changes the documents, and then holds still until every subscriber has caught up. So each round has a last change. */
export const publishTo = (subscribers: Subscriber[]) => async (client: Client, key: string) => {
  const { dice, stage, tenant } = client;
  const last = new Map<string, number>();
  for (let left = dice.int(1, 3); left > 0; left--) {
    const [slug, uri] = dice.pick(Object.entries(WATCHED));
    const { outcome, body } = await client.insist(() => client.api("PUT", `/documents/${slug}`, `${key}, ${left}`));
    if (outcome !== "ok") continue;
    tenant.history.acknowledged.push(`version ${slug} ${body.version} ${body.sha256}`);
    last.set(uri, body.version);
  }
  const sightings = () =>
    subscribers.flatMap(({ name, versions }) =>
      [...last].map(([uri, version]) => ({ subscriber: name, uri, version, seen: versions.get(uri) })),
    );
  const since = Date.now();
  const isOverdue = () => Date.now() > Math.max(since, stage.calmSince) + PATIENCE_MS;
  await until(() => isOverdue() || sightings().every(({ seen, version }) => seen >= version), Infinity);
  tenant.history.sightings.push(...sightings());
};
