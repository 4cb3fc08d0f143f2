import { expect, it } from "vitest";
import { Policy } from "#api";
import { Judge } from "./judge.ts";

const ALL = { name: "all", access: "allow" };
const judgeOf = (...rules) => new Judge("bank", Policy.parse({ rules }));
const member = { memberId: "m", kind: "person", name: "Test", email: "test@example.com", roles: ["author"] };
const targetOf = (key) => ({ names: [`bank_${key}`], key, effect: "write" });

it("judges a call no further than its first denial, unless it is to explain", () => {
  const judge = judgeOf(ALL, { name: "first", require: "false" }, { name: "second", require: "false" });
  const question = { member, target: targetOf("pay"), cases: [{ input: {} }] };
  const judged = (more) => judge.rule({ ...question, ...more }, Infinity).steps.map(({ rule }) => rule);
  expect(judged({})).toEqual(["all", "first"]);
  expect(judged({ isThorough: true })).toEqual(["all", "first", "second"]);
});

it("lists what a call would allow, says what is filtered, and hides what there is no time for", () => {
  const judge = judgeOf(
    { name: "authors", access: "allow", who: "'author' in member.roles", commands: ["bank_*"] },
    { name: "admins", access: "deny", who: "'admin' in member.roles" },
    { name: "denied", access: "deny", who: "command.key == 'b'" },
    { name: "broken", commands: ["bank_c"], who: "member.missing == 1" },
    { name: "short", commands: ["bank_d"], maxRows: 1 },
  );
  const targets = [..."abcde"].map(targetOf).concat({ ...targetOf("f"), names: ["other"] });
  expect(judge.sights(member, targets, Infinity)).toBe("whhfwh");
  const isDenied = (target) =>
    judge.rule({ member, target, cases: [] }, Infinity).steps.some(({ outcome }) => outcome === "denies");
  expect(targets.map(isDenied)).toEqual([false, true, true, false, false, true]);
  expect(judge.sights(member, targets, 0)).toBe("hhhhhh");
});
