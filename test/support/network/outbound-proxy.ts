import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";

/** A CONNECT proxy that leads every name to this machine's loopback. Set `refusal` to a status to have it refuse. */
export async function startOutboundProxy() {
  const sockets = new Set();
  const server = createServer().on("connect", ({ url, headers }, client) => {
    proxy.asked.push({ target: url, authorization: headers["proxy-authorization"] });
    if (proxy.refusal) return client.end(`HTTP/1.1 ${proxy.refusal} No\r\ncontent-length: 0\r\n\r\n`);
    const service = connect(Number(url.split(":").at(-1)), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 Connected\r\n\r\n");
      client.pipe(service).pipe(client);
    });
    for (const socket of [client, service]) sockets.add(socket.on("error", () => client.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = {
    url: `http://127.0.0.1:${server.address().port}`,
    asked: [],
    refusal: undefined,
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return proxy;
}
