import { getHeapStatistics } from "node:v8";
import { expect, it, vi } from "vitest";
import { bytesOf, TenantCache } from "./cache.ts";
import { CacheRoom } from "./cache-room.ts";

const cacheOf = () => new TenantCache<number>({ maxBytes: 100_000, maxTenantBytes: 35_000, sizeOf: (size) => size });
const kept = (cache, tenant, names) => [...names].filter((name) => cache.get(tenant, name) !== undefined).join("");

it("lets a tenant at its cap push out only its own least recently used entries", () => {
  const cache = cacheOf();
  cache.set("quiet", "a", 10_000);
  for (let turn = 0; turn < 50; turn++) cache.set("busy", `${turn}`, 10_000);
  for (const name of "abc") cache.set("busy", name, 10_000);
  cache.get("busy", "a");
  cache.set("busy", "d", 10_000);
  expect([kept(cache, "quiet", "abcd"), kept(cache, "busy", "abcd")]).toEqual(["a", "acd"]);
});

it("keeps within its total, and counts an entry that is replaced or deleted no longer", () => {
  const cache = cacheOf();
  for (const tenant of "wxyz") for (const _again of [1, 2]) cache.set(tenant, "a", 30_000);
  cache.delete("z", "a");
  expect([..."wxyz"].map((tenant) => Math.round(cache.bytesHeldBy(tenant) / 1_000))).toEqual([0, 30, 30, 0]);
});

it("keeps an entry above the cap as the tenant's only one, and none above the total", () => {
  const cache = cacheOf();
  for (const [name, size] of Object.entries({ a: 10, b: 50_000, c: 200_000 })) cache.set("one", name, size);
  expect(kept(cache, "one", "abc")).toBe("b");
});

it("takes from the largest cache when those that share a room have filled it", () => {
  const room = new CacheRoom(55_000);
  const [large, small] = [1, 2].map(() => new TenantCache<number>({ maxBytes: 400_000, sizeOf: (size) => size, room }));
  small.set("one", "a", 10_000);
  for (const name of "abcd") large.set("one", name, 10_000);
  small.set("one", "b", 10_000);
  expect([kept(large, "one", "abcd"), kept(small, "one", "abcd")]).toEqual(["bcd", "ab"]);
});

it("keeps all caches together within half of the heap", () => {
  const heap = getHeapStatistics().heap_size_limit;
  const caches = Array.from({ length: 10 }, () => new TenantCache<string>({ maxBytes: heap }));
  for (const cache of caches) cache.set("one", "a", "large", heap / 9);
  expect(caches.filter((cache) => cache.get("one", "a")).length).toBe(4);
  for (const cache of caches) cache.delete("one", "a");
});

it("loads once for all who wait, and again after a failure", async () => {
  const cache = cacheOf();
  await expect(cache.fetch("one", "a", () => Promise.reject(new Error("down")))).rejects.toThrow("down");
  const load = vi.fn(async () => 7);
  expect(await Promise.all([cache.fetch("one", "a", load), cache.fetch("one", "a", load)])).toEqual([7, 7]);
  expect([await cache.fetch("one", "a", load), load.mock.calls.length]).toEqual([7, 1]);
});

it("sizes text and bytes at any depth, and a shared object once", () => {
  const shared = { text: "x".repeat(100_000), bytes: new Uint8Array(100_000) };
  expect(Math.round(bytesOf([shared, new Map([["again", shared]])]) / 10_000)).toBe(20);
});
