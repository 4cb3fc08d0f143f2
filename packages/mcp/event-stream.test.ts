import { once } from "node:events";
import { createServer, get } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { EventStream } from "./event-stream.ts";

async function stalledReader() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const request = get({ host: "127.0.0.1", port: server.address().port });
  const [, response] = await once(server, "request");
  const stream = new EventStream(response);
  stream.send({ method: "hello" });
  const [reader] = await once(request, "response");
  reader.pause().on("error", () => {});
  // About 100 MB if each were kept.
  for (let count = 0; count < 100_000; count += 1)
    stream.send({ method: `changed ${count % 9}`, params: "x".repeat(1000) });
  return { stream, response, reader };
}

it("holds little for a reader that does not read, and still tells it of the last change", async () => {
  const { stream, response, reader } = await stalledReader();
  stream.send({ method: "the last change" });
  expect(response.writableLength).toBeLessThan(128 * 1024);
  let heard = "";
  reader.on("data", (chunk) => {
    heard += chunk;
  });
  reader.resume();
  await expect.poll(() => heard).toContain("the last change");
  expect(heard.length).toBeLessThan(256 * 1024);
});

it("cuts off such a reader when the stream ends", async () => {
  const { stream, response } = await stalledReader();
  stream.end({ id: 1, result: {} });
  expect(response.destroyed).toBe(true);
});
