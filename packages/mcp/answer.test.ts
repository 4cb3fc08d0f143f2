import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { PartedText } from "#core";
import { Answer } from "./answer.ts";

it("writes a large text into a result that follows a notification in a stream", async () => {
  const text = 'A "line" with é語😀\n'.repeat(100_000);
  const server = createServer(async ({ headers }, response) => {
    const answer = new Answer({ headers, response, takeResponse: () => response });
    answer.send({ method: "notifications/progress" });
    const result = { text: await answer.texts.embed(async () => PartedText.of(text)) };
    await answer.finish(Promise.resolve({ status: 200, headers: {}, text: JSON.stringify({ result }) }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const response = await fetch(`http://127.0.0.1:${server.address().port}`, {
    headers: { accept: "text/event-stream" },
  });
  const [first, last] = [...(await response.text()).matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
  expect([first.method, last.result.text === text]).toEqual(["notifications/progress", true]);
});
