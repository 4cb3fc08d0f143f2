import { expect, it } from "vitest";
import { losesRenamedTeam, namesTeam } from "./teams.ts";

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

it.each([
  ["'temps' in member.groups", true],
  ["'temps' in member.groups || 'hired' in member.groups", false],
  ["'temp' in member.groups || member.name == 'temps'", false],
  ["member.groups.exists(g, g in ['temps', 'interns'])", true],
  ["member.groups.exists(g, g.startsWith('temp'))", true],
  ["member.groups.exists(g, g.startsWith('temp') || g == 'hired')", false],
  ["member.groups.exists(g, g.contains('e'))", false],
  ["size(member.groups) > 0", false],
])("knows whether %s would lose the team temps as hired", (who, loses) => {
  const rules = [who, "'hired' in member.groups"].map((source) => ({ name: "r", commands: ["*"], who: source }));
  expect(losesRenamedTeam({ rules }, "temps", "hired")).toBe(loses);
});
