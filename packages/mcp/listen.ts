import type { ServerResponse } from "node:http";
import { SERVER_INFO_META_KEY, SUBSCRIPTION_ID_META_KEY, type SubscriptionFilter } from "@modelcontextprotocol/server";
import type { Catalog } from "#catalog";
import { MAX_STREAM_URIS, type Principal, Refusal } from "#core";
import { SERVER_INFO } from "./about.ts";
import type { Streams, Watch } from "./streams.ts";

/** The part of a subscription that is granted. Missing and unreadable URIs are both dropped, so they look the same. */
async function honour(catalog: Catalog, by: Principal, asked: SubscriptionFilter): Promise<SubscriptionFilter> {
  const uris = new Set(asked.resourceSubscriptions);
  if (uris.size > MAX_STREAM_URIS)
    throw new Refusal("invalid_input", `A stream can watch at most ${MAX_STREAM_URIS} resources.`);
  const allowed: string[] = [];
  for (const uri of uris) if (await catalog.mayWatch(by, uri)) allowed.push(uri);
  return {
    ...(asked.toolsListChanged && { toolsListChanged: true }),
    ...(asked.promptsListChanged && { promptsListChanged: true }),
    ...(asked.resourcesListChanged && { resourcesListChanged: true }),
    ...(allowed.length > 0 && { resourceSubscriptions: allowed }),
  };
}

/** Serves 2026-07-28's `subscriptions/listen`, whose request says all that the stream watches. */
export async function listen(
  streams: Streams,
  by: Principal,
  id: string | number,
  asked: SubscriptionFilter,
  takeResponse: () => ServerResponse,
): Promise<void> {
  const honoured = await honour(streams.context.catalog, by, asked);
  const _meta = { [SUBSCRIPTION_ID_META_KEY]: id };
  const watch: Watch = {
    lists: {
      tools: Boolean(honoured.toolsListChanged),
      prompts: Boolean(honoured.promptsListChanged),
      resources: Boolean(honoured.resourcesListChanged),
    },
    uris: async () => honoured.resourceSubscriptions ?? [],
    async begin(stream) {
      stream.send({ method: "notifications/subscriptions/acknowledged", params: { notifications: honoured, _meta } });
      return [];
    },
    changed: async (entries) =>
      entries.map(({ subject }) => subject).filter((uri) => honoured.resourceSubscriptions?.includes(uri)),
    send: (stream, { method, params }) => stream.send({ method, params: { ...params, _meta } }),
    farewell: { id, result: { resultType: "complete", _meta: { ..._meta, [SERVER_INFO_META_KEY]: SERVER_INFO } } },
  };
  const end = await streams.open(by, watch, takeResponse);
  if (Object.keys(honoured).length === 0) end();
}
