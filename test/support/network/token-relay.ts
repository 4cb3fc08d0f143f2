import { once } from "node:events";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";

/**
 * Stands before the product for a client that cannot sign in, and adds a real token. With several replicas it sends
 * each request to the next one.
 */
export async function startTokenRelay(origin: string, token: string, replicas = [origin]) {
  let count = 0;
  const server = createServer((asked, answer) => {
    const { method, url, headers } = asked;
    // Any other Host goes through as it is, for the product to refuse.
    const host = headers.host === own ? new URL(origin).host : headers.host;
    const options = { method, headers: { ...headers, host, authorization: `Bearer ${token}` } };
    const onward = request(replicas[count++ % replicas.length] + url, options, (response) => {
      answer.writeHead(response.statusCode, response.headers).flushHeaders();
      pipeline(response, answer, () => {});
    });
    answer.on("close", () => answer.writableFinished || onward.destroy());
    asked.pipe(onward.on("error", () => answer.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const own = `127.0.0.1:${server.address().port}`;
  return { url: `http://${own}`, stop: () => void server.close().closeAllConnections() };
}
