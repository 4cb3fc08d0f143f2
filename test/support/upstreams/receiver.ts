import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text } from "node:stream/consumers";

/** An HTTP server on loopback that keeps what it is sent. Assign to `answer` to change how it responds. */
export async function startReceiver(answer = (_request, response) => response.end("ok"), certificate?) {
  const serve = async (incoming, response) => {
    const request = { path: incoming.url, headers: incoming.headers, body: await text(incoming) };
    receiver.requests.push(request);
    receiver.answer(request, response);
  };
  const server = (certificate ? createTlsServer(certificate, serve) : createServer(serve)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => void server.close().closeAllConnections();
  const receiver = {
    url: `${certificate ? "https" : "http"}://127.0.0.1:${server.address().port}`,
    requests: [],
    answer,
    stop,
  };
  return receiver;
}
