import Fastify from "fastify";
import { expect, it, onTestFinished } from "vitest";
import { InFlight, Shares } from "#core";
import { countLargeMessages } from "./in-flight.ts";
import { sendProblem } from "./problem.ts";

// More than the sockets between a server and its client can take.
const LARGE = "x".repeat(32 * 2 ** 20);

it("counts an answer that exists until it is read, and meanwhile holds back only that tenant's large work", async () => {
  const shares = new Shares({ total: 64, shareOf: () => 8, waitMs: 60_000, maxWaiting: 9, using: "too much" });
  const app = Fastify({ forceCloseConnections: true }).setErrorHandler(sendProblem);
  app.addHook("onRequest", async (request) => {
    request.principal = { tenantId: request.headers.tenant };
  });
  countLargeMessages(app, new InFlight(shares));
  app.post("/call", { config: { callsServices: true } }, async () => LARGE);
  app.get("/large", async () => LARGE);
  app.get("/small", async () => "small");
  const origin = await app.listen({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => app.close());
  const send = (tenant: string, method: string, path: string) => fetch(origin + path, { method, headers: { tenant } });

  const stalled = await send("noisy", "POST", "/call");
  const next = send("noisy", "POST", "/call");
  await expect.poll(() => shares.waiting).toBe(1);
  const reads = [send("noisy", "GET", "/large"), send("noisy", "GET", "/small"), send("quiet", "GET", "/large")];
  expect((await Promise.all(reads)).map(({ status }) => status)).toEqual([429, 200, 200]);
  expect([(await stalled.text()).length, (await next).status]).toEqual([LARGE.length, 200]);
});
