import { expect, it } from "vitest";
import { chooseRoute } from "./route.ts";

const up = (instance: string, more = {}) =>
  ({ instance, link: `to ${instance}`, isAttached: true, isAwaited: false, kind: "mcp", ...more }) as const;
const down = (instance: string, isAwaited = false) => up(instance, { link: null, isAttached: false, isAwaited });

function chosen(instances, wanted = {}) {
  const usual = {
    kind: "mcp",
    pinned: undefined,
    key: "",
    missed: new Set<string>(),
    stopping: new Set<string>(),
  } as const;
  const route = chooseRoute(instances, { ...usual, ...wanted });
  return typeof route === "string" ? route : route.instance;
}

it("shares members among instances, and moves only those whose instance has gone", () => {
  const members = Array.from({ length: 300 }, (_, n) => ({ key: `member ${n}` }));
  const before = members.map((member) => chosen([up("a"), up("b"), up("c")], member));
  for (const name of "abc") expect(before.filter((one) => one === name).length).toBeGreaterThan(70);
  const after = members.map((member) => chosen([up("b"), down("c"), up("a")], member));
  expect(after.filter((one, n) => one !== before[n])).toHaveLength(before.filter((one) => one === "c").length);
});

it.each([
  ["its session's instance", [up("a"), up("b")], { pinned: "b" }, "b"],
  ["waiting, while that may come back", [up("a"), down("b", true)], { pinned: "b" }, "wait"],
  ["a new session, once that has gone", [up("a"), down("b")], { pinned: "b" }, "session gone"],
  ["no new session while none is attached", [down("b")], { pinned: "b" }, "away"],
  ["the instance that asked its question", [up("a"), up("b")], { preferred: "b" }, "b"],
  ["waiting for that one too", [up("a"), down("b", true)], { preferred: "b" }, "wait"],
  ["another, once that one has gone", [up("a"), down("b")], { preferred: "b" }, "a"],
  ["one that has the server", [up("a", { kind: null }), up("b")], {}, "b"],
  ["one that was heard lately", [up("a", { isAttached: false }), up("b")], {}, "b"],
  ["one that it has not missed", [up("a"), up("b")], { missed: new Set(["to a"]) }, "b"],
  ["one that is not stopping", [up("a"), up("b")], { stopping: new Set(["a"]) }, "b"],
  ["waiting for the only one", [down("a", true)], {}, "wait"],
  ["none of another kind", [up("a", { kind: "openapi" })], {}, "no such server"],
])("routes an exchange to %s", (_, instances, wanted, expected) => {
  for (const key of "uvwxyz") expect(chosen(instances, { key, ...wanted })).toBe(expected);
});
