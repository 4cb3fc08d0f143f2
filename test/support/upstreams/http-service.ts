import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";

export interface Received {
  method: string;
  /** The path and query as they were on the wire. */
  url: string;
  path: string;
  query: URLSearchParams;
  headers: Record<string, string>;
  bytes: Buffer;
  text: string;
}

/** A string or Buffer is sent as it is, and any other body as JSON. */
export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
}

/** One that gives nothing answers through `response`, or never. */
type Route = (request: Received, response: ServerResponse) => Answer | undefined | Promise<Answer | undefined>;

/** A service on loopback that records every request. A path with no route answers `{"ok": true}`. */
export async function startHttpService(routes: Record<string, Route> = {}, port = 0) {
  const requests: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const [path, query] = url.split("?");
    const bytes = await buffer(incoming).catch(() => Buffer.alloc(0));
    const request = { method, url, path, query: new URLSearchParams(query), headers, bytes, text: bytes.toString() };
    requests.push(request);
    const answer = routes[path] ? await routes[path](request, response) : { body: { ok: true } };
    if (!answer) return;
    const { status = 200, body } = answer;
    response.writeHead(status, {
      ...(body !== undefined && { "content-type": "application/json" }),
      ...answer.headers,
    });
    response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }).listen(port, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    routes,
    requests,
    requestsTo: (path: string) => requests.filter((request) => request.path === path),
    stop: () => void server.close().closeAllConnections(),
  };
}
