import { describe, expect, it } from "vitest";
import { Policy } from "#api";
import { covers, PolicyEvaluator, ruleReading } from "./evaluator.ts";

const ALL = { name: "all", access: "allow" };
const evaluatorOf = (...rules) => new PolicyEvaluator("bank", Policy.parse({ rules }));
const member = (...roles) => ({ memberId: "m", kind: "person", name: "Test", email: "test@example.com", roles });
const author = member("author");
const PAY = { names: ["bank_pay"], key: "pay", effect: "write" };
const PEOPLE = { names: ["bank_people"], key: "people", effect: "read" };

function refusalOf(evaluator: PolicyEvaluator, input) {
  try {
    evaluator.admit(author, PAY, input);
  } catch (refusal) {
    return refusal;
  }
}

it.each([
  ["bank_pay", "bank_pay", true],
  ["bank_pay", "bank_payments", false],
  ["bank_*", "bank_", true],
  ["bank_*", "my_bank_pay", false],
  ["*_pay", "bank_pay_later", false],
  ["a*b*c", "a-b-c", true],
  ["a*b*c", "a-c", false],
  ["ab*ba", "aba", false],
  ["bank.pay", "bank_pay", false],
])("the pattern %s covers %s: %s", (pattern, name, covered) => expect(covers([pattern], [name])).toBe(covered));

describe("access", () => {
  it("is denied unless a rule allows it", () => {
    expect(evaluatorOf().evaluate(author, PAY).denial.rule).toBe("default deny");
    expect(evaluatorOf({ name: "limit", maxRows: 5 }).allows(author, PAY)).toBe(false);
    expect(evaluatorOf({ ...ALL, commands: ["bank_people"] }).allows(author, PAY)).toBe(false);
    expect(evaluatorOf(ALL).allows(author, PAY)).toBe(true);
  });

  it("is denied by any rule that denies, whatever their order, and under a command's new name", () => {
    const deny = { name: "no payments", access: "deny", commands: ["bank_pay"] };
    for (const evaluator of [evaluatorOf(ALL, deny), evaluatorOf(deny, ALL)]) {
      expect([evaluator.allows(author, PAY), evaluator.allows(author, PEOPLE)]).toEqual([false, true]);
      expect(evaluator.allows(author, { ...PAY, names: ["transfer", "bank_pay"] })).toBe(false);
    }
  });

  it("is worked out anew for each member and each command", () => {
    const evaluator = evaluatorOf(
      { name: "admins", access: "allow", who: "'admin' in member.roles" },
      { name: "reads", access: "allow", who: "command.effect == 'read'" },
    );
    const asked = [
      evaluator.allows(member("admin"), PAY),
      evaluator.allows(author, PEOPLE),
      evaluator.allows(author, PAY),
    ];
    expect(asked).toEqual([true, true, false]);
  });

  it.each([{ who: "member.missing == 1" }, { require: "input.missing > 1" }, { approvalWhen: "input.amount" }])(
    "is denied by a rule that cannot be worked out: %o",
    (rule) => {
      const { denial } = evaluatorOf(ALL, { name: "broken", ...rule }).evaluate(author, PAY, { amount: 1 });
      expect(denial).toMatchObject({ rule: "broken", detail: expect.stringContaining("could not be worked out") });
    },
  );

  it("to resources is worth asking for only if a rule could allow one to this member", () => {
    const may = (rule) => evaluatorOf({ ...ALL, ...rule }).mayAllowResources(author);
    expect([may({}), may({ commands: ["resource:file://*"] })]).toEqual([true, true]);
    expect([may({ commands: ["bank_*"] }), may({ who: "'admin' in member.roles" })]).toEqual([false, false]);
  });
});

describe("an input", () => {
  const cap = { name: "cap", require: "input.amount <= 100", message: "At most 100." };

  it("must meet a rule's requirement, which does not hide the command", () => {
    const evaluator = evaluatorOf(ALL, cap);
    expect([evaluator.allows(author, PAY), refusalOf(evaluator, { amount: 100 })]).toEqual([true, undefined]);
    expect(refusalOf(evaluator, { amount: 101 })).toMatchObject({
      code: "policy_denied",
      message: 'Nothing ran: the rule "cap" of bank refuses this. At most 100.',
    });
  });

  it("needs an approval when a rule says so of the values that would be sent", () => {
    const evaluator = evaluatorOf(ALL, { name: "large", approvalWhen: "input.amount > 10" });
    const target = { ...PAY, values: ({ amount }) => ({ amount: Number(amount) }) };
    expect(["10", "11"].map((amount) => evaluator.admit(author, target, { amount }).gated)).toEqual([false, true]);
  });

  it("may name a hidden field in the text of a write, but not of a read, and may never set it", () => {
    const evaluator = evaluatorOf(ALL, { name: "private", hideFields: ["salary"] });
    const denier = (target, input) => evaluator.evaluate(author, target, input).denial?.rule;
    expect(denier(PEOPLE, { fields: "name,salary" })).toBe("private");
    expect(denier(PAY, { memo: "salary" })).toBeUndefined();
    expect(denier(PAY, { person: { salary: 1 } })).toBe("private");
  });

  it("that is refused comes back mended, but only if the mended one would pass", () => {
    const limits = { name: "limits", hideFields: ["salary"], maxRows: 2 };
    const suggested = (amount) =>
      refusalOf(evaluatorOf(ALL, limits, { ...cap, suggest: { amount } }), { amount: 500, salary: 1, to: [1, 2, 3] })
        .details;
    expect(suggested(100)).toEqual({ rule: "limits", suggestedInput: { amount: 100, to: [1, 2] } });
    expect(suggested(200)).toEqual({ rule: "limits" });
    expect(refusalOf(evaluatorOf(ALL, limits), { to: [1, 2, 3] }).message).toContain("at most 2 items");
  });
});

it("finds the rule that reads a field of the command", () => {
  const policy = Policy.parse({ rules: [ALL, { name: "writes", approvalWhen: "command.effect == 'write'" }] });
  expect([ruleReading(policy, "effect").name, ruleReading(policy, "name")]).toEqual(["writes", undefined]);
});
