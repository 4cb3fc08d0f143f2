import type { Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { MIN_CLIENT_BYTES_PER_SECOND } from "#core";
import type { Config } from "../config.ts";

interface Connection {
  /** The latest response, kept until it has been sent and its request has been read. */
  response: ServerResponse | undefined;
  /** For how many checks the client has kept us waiting, and how many bytes had moved when that began. */
  waited: number;
  moved: number;
}

const CHECK_MS = 1_000;
const CLOSING_CHECK_MS = 50;
const TIMED_OUT = "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/**
 * A socket counts a write only once all of it has left, so the pace of a large one cannot be measured. Its idle timer
 * does see such a write advance, and fires after one or two periods in which it has not.
 */
function cutOffWhenStalled(socket: Socket, ms: number): void {
  // Whatever the client sent would restart the timer.
  socket.pause();
  if (socket.listeners("timeout").includes(reset)) return;
  socket.setTimeout(ms).prependListener("timeout", reset);
  socket.once("drain", () => socket.off("timeout", reset).setTimeout(0).resume());
}

/** A plain close would leave the kernel holding what was not read. */
function reset(this: Socket): void {
  this.resetAndDestroy();
}

const isOver = (response: ServerResponse | undefined): boolean =>
  !response || (response.writableFinished && response.req.complete);

/** A server's connections: cuts off slow clients, and closes the rest in order. Make it before the server listens. */
export class Connections {
  readonly #open = new Map<Socket, Connection>();
  #draining = false;

  constructor(
    private readonly server: Server,
    { CLIENT_TIMEOUT_SECONDS, IDLE_TIMEOUT_SECONDS }: Config,
  ) {
    Object.assign(server, {
      headersTimeout: CLIENT_TIMEOUT_SECONDS * 1000,
      keepAliveTimeout: IDLE_TIMEOUT_SECONDS * 1000,
      connectionsCheckingInterval: CHECK_MS,
      // `close` calls this. Node's own takes a large answer that is still being sent for idle, and cuts it short.
      closeIdleConnections: () => {},
    });
    const open = this.#open;
    function forget(this: Socket): void {
      open.delete(this);
    }
    server.on("connection", (socket) => {
      this.#open.set(socket, { response: undefined, waited: 0, moved: 0 });
      if (!socket.listeners("close").includes(forget)) socket.once("close", forget);
    });
    // A connector's link has its own heartbeat and its own way to drain. Any other socket comes back as a connection.
    server.prependListener("upgrade", ({ socket }) => this.#open.delete(socket));
    server.prependListener("request", ({ socket }, response) => {
      const connection = this.#open.get(socket);
      if (connection) connection.response = response;
      if (this.#draining) response.setHeader("connection", "close");
    });
    const checking = setInterval(() => this.#cutOffSlow(CLIENT_TIMEOUT_SECONDS), CHECK_MS).unref();
    server.once("close", () => clearInterval(checking));
  }

  /** Adds `Connection: close` to every answer from now on, so that no client sends a request just as we close. */
  drain(): void {
    this.#draining = true;
    for (const { response } of this.#open.values()) {
      if (response && !response.headersSent) response.setHeader("connection", "close");
    }
  }

  /** Closes each connection once it has no running request and has read nothing between two checks. */
  closeWhenIdle(): void {
    const read = new WeakMap<Socket, number>();
    const look = (): void => {
      for (const [socket, { response }] of this.#open) {
        if (!isOver(response)) continue;
        if (read.get(socket) === socket.bytesRead) socket.destroy();
        read.set(socket, socket.bytesRead);
      }
    };
    const looking = setInterval(look, CLOSING_CHECK_MS).unref();
    this.server.once("close", () => clearInterval(looking));
    look();
  }

  /** Node limits the time for headers and for a whole request. This adds a minimum rate for bodies and answers. */
  #cutOffSlow(seconds: number): void {
    for (const [socket, connection] of this.#open) {
      if (isOver(connection.response)) connection.response = undefined;
      const { response } = connection;
      if (socket.writableNeedDrain && response?.req.complete) {
        connection.waited = 0;
        cutOffWhenStalled(socket, seconds * 1000);
        continue;
      }
      const unread = socket.writableLength > 0;
      if (!unread && (!response || response.req.complete)) {
        connection.waited = 0;
        continue;
      }
      const moved = socket.bytesRead + socket.bytesWritten - socket.writableLength;
      if (connection.waited === 0 || moved - connection.moved >= seconds * MIN_CLIENT_BYTES_PER_SECOND) {
        connection.waited = 1;
        connection.moved = moved;
      } else if (connection.waited++ >= seconds) {
        if (unread) reset.call(socket);
        else {
          if (!response?.headersSent) socket.write(TIMED_OUT);
          socket.destroy();
        }
      }
    }
  }
}
