import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface ProxyFault {
  /** May change the request's headers, or answer it. */
  request?(incoming: IncomingMessage, outgoing: ServerResponse): unknown;
  /** May change the answer's headers. */
  response?(answer: IncomingMessage): unknown;
  /** Sends the headers, and holds the body until it is whole. */
  buffers?: boolean;
}

/** A reverse proxy on loopback, which is faithful until it is given a fault. */
export async function startProxy() {
  const server = createServer((incoming, outgoing) => {
    const { fault } = proxy;
    fault.request?.(incoming, outgoing);
    if (outgoing.writableEnded) return;
    const { method, headers, url: path } = incoming;
    const onward = request({ host: "127.0.0.1", port: proxy.upstreamPort, method, headers, path, agent: false });
    onward.on("error", () => outgoing.destroy());
    onward.on("response", (answer) => {
      fault.response?.(answer);
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      if (!fault.buffers) return void answer.pipe(outgoing);
      buffer(answer).then(
        (body) => outgoing.end(body),
        () => outgoing.destroy(),
      );
    });
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const proxy = {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    upstreamPort: 0,
    fault: {} as ProxyFault,
    stop: () => server.close().closeAllConnections(),
  };
  return proxy;
}
