import { type IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { FastifyInstance } from "fastify";
import { WebSocketServer } from "ws";
import { CONNECTOR_LINK_PATH } from "#api";
import { MAX_LINK_MESSAGE_BYTES, Refusal } from "#core";
import type { Services } from "../services.ts";

const ignore = (): void => {};

const isForLink = ({ method, url, headers }: IncomingMessage): boolean =>
  method === "GET" && url?.split("?")[0] === CONNECTOR_LINK_PATH && headers.upgrade?.toLowerCase() === "websocket";

function headWithoutUpgrade({ method, url, httpVersion, rawHeaders }: IncomingMessage): Buffer {
  const lines = rawHeaders.flatMap((name, at) =>
    at % 2 === 0 && name.toLowerCase() !== "upgrade" ? `${name}: ${rawHeaders[at + 1]}\r\n` : [],
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${lines.join("")}\r\n`, "latin1");
}

/** The one WebSocket of the gateway. Only a connector's token opens it. */
export async function connectorLinkRoute(app: FastifyInstance, { services }: { services: Services }): Promise<void> {
  const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_LINK_MESSAGE_BYTES });
  const upgrading = new WeakSet<IncomingMessage>();

  app.server.on("upgrade", (request, socket: Socket, rest) => {
    if (!isForLink(request)) {
      // Node brings every request with an Upgrade header here, and Java's client offers h2c with each. RFC 9110 §7.8
      // lets a server ignore the offer, so the request is read again without it.
      socket.unshift(Buffer.concat([headWithoutUpgrade(request), rest]));
      return void app.server.emit("connection", socket);
    }
    socket.on("error", ignore).unshift(rest);
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    try {
      response.assignSocket(socket);
    } catch {
      // An earlier request on this connection is still being answered.
      return void socket.destroy();
    }
    response.once("finish", () => socket.destroySoon());
    upgrading.add(request);
    app.routing(request, response);
  });

  app.get(CONNECTOR_LINK_PATH, async (request, reply) => {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
    reply.header("www-authenticate", "Bearer");
    const holder = await services.connectors.signIn(token);
    const { raw } = request;
    if (!upgrading.has(raw))
      throw new Refusal("invalid_input", "This address takes a WebSocket. Let proxies pass on the Upgrade header.");
    reply.hijack();
    reply.raw.detachSocket(raw.socket);
    sockets.handleUpgrade(raw, raw.socket, Buffer.alloc(0), (socket) => services.connectors.accept(socket, holder));
  });
}
