import { expect, it } from "vitest";
import { excerptOf, likeRequests, othersAgreeing } from "./comparison.ts";

const request = (command, input) => ({ request: { command, definition: "d", input } });

it("groups requests by command, and parts their fields into the same and the differing", () => {
  const [pay, other] = likeRequests([
    request("pay", { amount: 1, payee: { bank: "X", name: "A" } }),
    request("mail", {}),
    request("pay", { amount: "1", payee: { bank: "X", name: "A" }, "payee.name": "B" }),
  ]);
  expect(pay.same.map(({ name }) => name)).toEqual(["payee.bank", "payee.name"]);
  expect(pay.differing).toEqual([
    { name: "amount", values: ["1", '"1"'] },
    { name: '"payee.name"', values: [undefined, '"B"'] },
  ]);
  expect(other.requests).toHaveLength(1);
});

it("shows a long value from where it differs, and says that it is cut", () => {
  const values = ["one", "two"].map((word) => `${"a".repeat(500)}${word}${"z".repeat(500)}`);
  expect(excerptOf({ name: "content", values }, 1)).toEqual({
    text: expect.stringMatching(/^…a+twoz+…$/),
    cut: "cut from 1,003 characters",
  });
});

it("marks the odd one out, also where that is a missing field", () => {
  const odd = (...values) => values.map((_, at) => othersAgreeing({ name: "mode", values }, at) ?? 0);
  expect([odd("1", "1", undefined, "1"), odd("1", "2", "2", "3")]).toEqual([
    [0, 0, 3, 0],
    [0, 0, 0, 0],
  ]);
});
