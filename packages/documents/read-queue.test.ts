import { expect, it } from "vitest";
import { MAX_QUEUED_READS_PER_TENANT } from "#core";
import { ReadQueue } from "./read-queue.ts";

it("bounds one tenant's waiting files, and lets another tenant pass them", async () => {
  const queue = new ReadQueue();
  let release;
  const stuck = new Promise((resolve) => {
    release = resolve;
  });
  const busy = Array.from({ length: MAX_QUEUED_READS_PER_TENANT + 1 }, () => queue.inTurn("busy", () => stuck));
  await expect(queue.inTurn("busy", () => stuck)).rejects.toMatchObject({ code: "rate_limited" });
  expect(await queue.inTurn("other", async () => "read")).toBe("read");
  release("read");
  expect(new Set(await Promise.all(busy))).toEqual(new Set(["read"]));
});
