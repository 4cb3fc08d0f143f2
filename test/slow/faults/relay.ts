import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

type Fault = "refuse" | "hang";

/** A TCP relay on loopback in front of the Postgres of a URL, which is faithful until it is given a fault. */
export async function startRelay(target: string) {
  const { hostname, port } = new URL(target);
  const sockets = new Set<Socket>();
  /** These never forward again, and neither end hears of the other's close. */
  const lost = new WeakSet<Socket>();
  let fault: Fault | undefined;
  let trap: { text: string; fault: Fault } | undefined;

  const keep = (socket: Socket) => {
    sockets.add(socket.setNoDelay().on("error", () => {}));
    return socket.on("close", () => sockets.delete(socket));
  };
  const server = createServer({ allowHalfOpen: true }, (client) => {
    keep(client);
    if (fault === "refuse") client.resetAndDestroy();
    if (fault) return;
    const postgres = keep(connect(Number(port), hostname));
    client.on("data", (chunk) => {
      if (lost.has(client)) return;
      const at = trap ? chunk.indexOf(trap.text) : -1;
      postgres.write(at < 0 ? chunk : chunk.subarray(0, at));
      if (at >= 0) relay.fail(trap.fault);
    });
    postgres.on("data", (chunk) => lost.has(client) || client.write(chunk));
    for (const event of ["end", "close"]) {
      client.on(event, () => lost.has(client) || postgres.end());
      postgres.on(event, () => lost.has(client) || client.end());
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const relay = {
    url: Object.assign(new URL(target), { host: `127.0.0.1:${(server.address() as AddressInfo).port}` }).href,
    fail(how: Fault) {
      fault = how;
      trap = undefined;
      for (const socket of sockets) how === "hang" ? lost.add(socket) : socket.destroy();
    },
    /** Fails in the middle of the first message that holds this text. */
    failAt(text: string, how: Fault) {
      trap = { text, fault: how };
    },
    /** For new connections only, as after a failover. */
    mend() {
      fault = undefined;
    },
    stop() {
      relay.fail("refuse");
      server.close();
    },
  };
  return relay;
}
