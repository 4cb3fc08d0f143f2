import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { RelayIn } from "./relay-in.ts";
import { RelayOut } from "./relay-out.ts";

const REQUEST = { server: "desk", method: "POST", path: "/", headers: {} };
const data = (text: string) => ({ type: "data", id: 1, text });

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Both ends of a relay. `copiesOf` says how often a message arrives, as a failing Postgres might have it. */
async function relayed(copiesOf: (message) => number = () => 1) {
  const readers = new Map();
  const mailbox = {
    isWorking: true,
    listen: (recipient, read) => readers.set(recipient, read) && (() => readers.delete(recipient)),
    async post(recipient, message) {
      await Promise.resolve();
      for (let n = copiesOf(message); n > 0; n--) readers.get(recipient)?.(message, false);
    },
    withdraw: async () => [],
    collect: async () => {},
    write: async () => true,
  };
  const hangUp = vi.fn();
  const link = { id: "link", open: vi.fn((_request, _hear) => hangUp) };
  new RelayIn(link as never, mailbox as never);
  const heard = [];
  const close = new RelayOut(link.id, mailbox as never, () => {}).open(REQUEST, (frame) => heard.push(frame));
  await vi.advanceTimersByTimeAsync(1);
  async function answer(...frames) {
    for (const frame of frames) {
      link.open.mock.calls[0][1](frame);
      await vi.advanceTimersByTimeAsync(1);
    }
  }
  return { heard, answer, hangUp, close, link };
}

const CUT = { type: "end", id: 1, cut: true };

it("takes a repeated message once", async () => {
  const { heard, answer } = await relayed((message) => (message.frames ? 2 : 1));
  await answer(data("a"), data("b"));
  expect(heard).toEqual([data("a"), data("b")]);
});

it("cuts an answer of which a message was lost, and passes on nothing after the gap", async () => {
  const { heard, answer } = await relayed((message) => (message.number === 1 ? 0 : 1));
  await answer(data("a"), data("b"), data("c"), { type: "end", id: 1 });
  expect(heard).toEqual([data("a"), CUT]);
});

it("cuts a call whose request was taken and lost, and does not post it again", async () => {
  const { heard, link } = await relayed((message) => (message.type === "request" ? 0 : 1));
  await vi.advanceTimersByTimeAsync(5_000);
  expect([heard, link.open.mock.calls]).toEqual([[CUT], []]);
});

it("keeps a quiet call open, and ends it at both ends once the replicas stop hearing each other", async () => {
  let copies = 1;
  const { heard, hangUp } = await relayed(() => copies);
  await vi.advanceTimersByTimeAsync(120_000);
  expect([heard, hangUp.mock.calls]).toEqual([[], []]);
  copies = 0;
  await vi.advanceTimersByTimeAsync(25_000);
  expect([heard, hangUp.mock.calls.length]).toEqual([[CUT], 1]);
});

it("passes on that the caller hung up", async () => {
  const { hangUp, close } = await relayed();
  close();
  await vi.advanceTimersByTimeAsync(1);
  expect(hangUp).toHaveBeenCalledOnce();
});
