import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { expect, it, onTestFinished, vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { MAX_LINK_BACKLOG_BYTES, MAX_LINK_EXCHANGES, MAX_UNREAD_ANSWER_BYTES } from "#core";
import { ask, UnreadAnswers } from "./answer.ts";
import { Link } from "./link.ts";
import { Pace } from "./pace.ts";

const REQUEST = { server: "desk", method: "POST", path: "/", headers: {} };
const nothing = () => {};

async function linked() {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const far = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const [[near]] = await Promise.all([once(server, "connection"), once(far, "open")]);
  const link = new Link(near, new Pace(), {
    isStanding: async () => true,
    hello: nothing,
    heard: nothing,
    ended: nothing,
  });
  link.welcome({ issuer: "", tenant: { id: "", slug: "" }, connector: "office" });
  onTestFinished(() => {
    vi.useRealTimers();
    far.terminate();
    server.close();
  });
  const refusalOf = (request = REQUEST) => new Promise((resolve) => link.open(request, resolve));
  return { link, near: near as WebSocket, far, refusalOf };
}

it("refuses an exchange beyond those that a link may have open", async () => {
  const { link, refusalOf } = await linked();
  for (let n = 0; n < MAX_LINK_EXCHANGES; n++) link.open(REQUEST, nothing);
  expect(await refusalOf()).toMatchObject({ type: "refused" });
});

it("sends nothing more to a connector that has stopped reading", async () => {
  const { link, near, far, refusalOf } = await linked();
  far.pause();
  link.open({ ...REQUEST, text: "a".repeat(2 * MAX_LINK_BACKLOG_BYTES) }, nothing);
  await vi.waitUntil(() => near.bufferedAmount > MAX_LINK_BACKLOG_BYTES);
  expect(await refusalOf()).toMatchObject({ type: "refused" });
});

it("closes a link on which nothing is heard, and cuts its calls", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const { link, far } = await linked();
  far.pause();
  const heard = vi.fn();
  link.open(REQUEST, heard);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(heard).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(4_000);
  expect(heard).toHaveBeenCalledWith({ type: "end", id: 1, cut: true });
});

it("stops reading a link whose messages take more than the tenant's share of the time", async () => {
  const { link, near, far } = await linked();
  link.open(REQUEST, () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 250));
  await once(far, "message");
  far.send(JSON.stringify([{ type: "end", id: 1 }]));
  await once(near, "message");
  expect(near.isPaused).toBe(true);
  await vi.waitUntil(() => !near.isPaused, 5_000);
});

it("cuts an answer that nobody reads, once too much of the tenant's is unread", async () => {
  let hear: (frame) => void;
  const open = (_request, given) => {
    hear = given;
    return nothing;
  };
  const asked = ask({ open }, REQUEST, { connector: "office", signal: undefined, unread: new UnreadAnswers() });
  hear({ type: "head", id: 1, status: 200, headers: {} });
  const { body } = (await asked) as Exclude<Awaited<typeof asked>, string>;
  const text = "a".repeat(MAX_UNREAD_ANSWER_BYTES / 16);
  for (let n = 0; n < 16; n++) hear({ type: "data", id: 1, text });
  expect(body.destroyed).toBe(false);
  hear({ type: "data", id: 1, text: "a" });
  expect(body.destroyed).toBe(true);
});
