import { expect, it, vi } from "vitest";
import { InFlight } from "./in-flight.ts";
import { Shares } from "./shares.ts";

const MIB = 2 ** 20;
const FOR_EVER = new AbortController().signal;
const open = () =>
  new InFlight(new Shares({ total: 40, shareOf: () => 10, waitMs: 0, maxWaiting: 0, using: "too much" }));

it("loads and counts one copy for all its readers, until the last has gone", async () => {
  const inFlight = open();
  const load = vi.fn(async () => "text");
  const readers = [new AbortController(), new AbortController()];
  for (const { signal } of readers) await inFlight.share("a", { name: "one", bytes: 8 * MIB }, signal, load);
  const other = () => inFlight.share("a", { name: "two", bytes: 8 * MIB }, FOR_EVER, load);
  for (const reader of readers) {
    await expect(other()).rejects.toThrow("too much");
    reader.abort();
  }
  expect(load).toHaveBeenCalledTimes(1);
  expect(await other()).toBe("text");
});

it("lets answers that exist take a tenant over its share, and leaves other tenants their room", async () => {
  const inFlight = open();
  const reader = new AbortController();
  inFlight.count("a", 100 * MIB, reader.signal);
  expect([inFlight.isOverdrawn("a"), inFlight.isOverdrawn("b")]).toEqual([true, false]);
  await expect(inFlight.hold("a", 0, FOR_EVER)).rejects.toThrow("too much");
  await inFlight.hold("b", 10 * MIB, FOR_EVER);
  reader.abort();
  await inFlight.hold("a", 10 * MIB, FOR_EVER);
  await expect(inFlight.hold("c", 21 * MIB, FOR_EVER)).rejects.toThrow("full");
});
