import { expect, it } from "vitest";
import { namesTeam } from "./teams.ts";

const named = (source: string, part = "who") =>
  ["a", "b", "ab"].filter((team) => namesTeam({ rules: [{ name: "r", commands: ["*"], [part]: source }] }, team));

it.each([
  ["'a' in member.groups", ["a"]],
  [`!("a" in member.groups) && ('b' in member.groups || 'author' in member.roles)`, ["a", "b"]],
  ["'\\x61' in member.groups", ["a"]],
  ["member.email == 'a' && 'b' in member.roles", []],
  ["command.name == 'member'", []],
])("reads the teams off %s", (source, teams) => expect(named(source)).toEqual(teams));

it.each([
  "'a' + 'b' in member.groups",
  "member.groups.exists(g, g.startsWith('x'))",
  "size(member.groups) > 0",
  "'a' in member['groups']",
  "'a' in member['gro' + 'ups']",
  "'a' in [member][0].groups",
  "'a' in member.groups && command.provider in member.groups",
  "[{'groups': ['a']}].exists(member, 'a' in member.groups) && size(member.groups) > 1",
  "'a' in member.groups &&",
])("takes %s to name every team", (source) => expect(named(source)).toEqual(["a", "b", "ab"]));

it("looks in every expression of a rule", () => {
  expect(["require", "approvalWhen"].map((part) => named("'b' in member.groups", part))).toEqual([["b"], ["b"]]);
});
