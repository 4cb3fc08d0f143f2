import { expect, it } from "vitest";
import { MAX_GROUP_MEMBERS, MAX_SCIM_OPERATIONS } from "#core";
import { patched } from "./patch.ts";

const times = (length: number, make) => Array.from({ length }, (_, at) => make(at));
const member = (at: number) => ({ value: String(at).padStart(36, "0") });

it("takes an operation for each member on the largest group, in order", () => {
  const half = MAX_SCIM_OPERATIONS / 2;
  const Operations = [
    ...times(half, (at) => ({ op: "remove", path: `members[value eq "${member(at).value}"]` })),
    ...times(half - 1, (at) => ({ op: "Add", path: "members", value: [member(at)] })),
    { op: "Remove", path: "members", value: [member(0)] },
  ];
  const all = times(MAX_GROUP_MEMBERS, member);
  expect(patched({ members: all }, { Operations }).members).toEqual([...all.slice(half), ...all.slice(1, half - 1)]);
});

it.each([
  ["copy a value into each item of a long list", [{ op: "add", path: "emails.type", value: "x".repeat(20_000) }]],
  ["go through a long list again and again", times(999, () => ({ op: "remove", path: 'emails[type eq "home"]' }))],
])("refuses operations that %s", (_what, more) => {
  const Operations = [{ op: "add", path: "emails", value: times(2_000, member) }, ...more];
  expect(() => patched({}, { Operations })).toThrow("Send fewer");
});
