import { randomUUID } from "node:crypto";
import { isRecord, type Json, listOf, MAX_UPSTREAM_PAGES } from "#core";
import { Secrets } from "#outbound";
import { Exchange, Refused, type Server } from "../exchange.ts";
import { type Message, metaOf } from "../message.ts";

/** The server would turn the call away too. The gateway needs the status, to renew its session or its credential. */
export class TurnedAway extends Error {
  constructor(readonly status: 401 | 404) {
    super(`HTTP ${status}`);
  }
}

/** Servers answer in a session that they have forgotten with any of these. */
const FORGOTTEN = [400, 404, 410];

const UNLISTED = "The connector could not read the server's tools, to check approvedOnly against them.";

function listPage(server: Server, call: Exchange, params: Json): Promise<Json> {
  const id = randomUUID();
  const kept = Object.entries(call.request.headers).filter(
    ([name]) => !/^(mcp-(name|param-)|countersign-approval)/.test(name),
  );
  const headers = { ...Object.fromEntries(kept), ...(call.header("mcp-method") && { "mcp-method": "tools/list" }) };
  return new Promise((resolve, reject) => {
    const listing = new Exchange(
      { ...call.request, headers },
      new Secrets(),
      (frame) => {
        if (frame.type === "refused") reject(new Refused(frame.reason));
        if (frame.type !== "head") return;
        if (frame.status === 401) reject(new TurnedAway(401));
        else if (FORGOTTEN.includes(frame.status) && call.header("mcp-session-id")) reject(new TurnedAway(404));
      },
      () => reject(new Refused(UNLISTED)),
    );
    listing.onMessage = (message) => {
      if (message.id === id && message.result) resolve(message.result);
    };
    call.onAbort = (lost) => listing.abort(lost);
    Promise.resolve(server.handle(listing, { id, method: "tools/list", params })).catch((error: unknown) =>
      reject(error instanceof Refused ? error : new Refused(UNLISTED)),
    );
  });
}

/** The names of a server's tools, asked for in the session and the revision of a call that waits. */
export async function toolNames(server: Server, call: Exchange, { params }: Message): Promise<Set<unknown>> {
  const envelope = Object.entries(metaOf(params)).filter(([key]) => key.startsWith("io.modelcontextprotocol/"));
  const _meta = Object.fromEntries(envelope);
  const names = new Set<unknown>();
  let cursor: unknown;
  for (let page = 0; page < MAX_UPSTREAM_PAGES; page++) {
    const { tools, nextCursor } = await listPage(server, call, { cursor, _meta });
    for (const tool of listOf(tools).filter(isRecord)) names.add(tool.name);
    if (!nextCursor || nextCursor === cursor) break;
    cursor = nextCursor;
  }
  return names;
}
