import { expect, it } from "vitest";
import { digestOf } from "#core";
import { changeSince, requestOf } from "./request.ts";

const definition = { name: "pay", description: "Pays.", effect: "consequential", inputSchema: {}, outputSchema: {} };
const call = { by: { tenantId: "t", memberId: "m" }, command: "pay", definition, input: { amount: 1 } };
const subject = { facts: { account: 7 } };
const stored = { definition, digest: digestOf(requestOf(call, subject)) };
const withDefinition = (change) => changeSince(stored, { ...call, definition: { ...definition, ...change } }, subject);

it("keeps a request when its command is only reworded", () => {
  expect(
    withDefinition({ description: "Sends money.", inputSchema: { a: 1 }, outputSchema: { b: 1 } }),
  ).toBeUndefined();
});

it.each([{ revision: 2 }, { effect: "write" }, { hash: "other" }, { destination: "elsewhere" }])(
  "does not keep it when the definition gets %o",
  (change) => expect(withDefinition(change)).toBe("The command's definition"),
);

it("does not keep it for another input, subject or requester", () => {
  expect(changeSince(stored, { ...call, input: { amount: 2 } }, subject)).toBe("What it acts on");
  expect(changeSince(stored, call, { facts: { account: 8 } })).toBe("What it acts on");
  expect(changeSince(stored, { ...call, by: { tenantId: "t", memberId: "n" } }, subject)).toBe("What it acts on");
});
