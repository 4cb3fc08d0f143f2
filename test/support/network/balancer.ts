import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A load balancer on loopback. `choose` gives the port for each new connection. */
export async function startBalancer(choose: () => number) {
  const open = new Map<Socket, number>();
  const server = createServer({ noDelay: true }, (near) => {
    const port = choose();
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    open.set(near, port);
    near.on("error", () => {}).on("close", () => open.delete(near) && far.destroy());
    far.on("error", () => {}).on("close", () => near.destroySoon());
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cut = () => {
    for (const near of open.keys()) near.destroy();
  };
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Where the open connections lead. */
    ports: () => [...open.values()],
    cut,
    stop: () => void server.close() ?? cut(),
  };
}
