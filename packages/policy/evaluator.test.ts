import { describe, expect, it } from "vitest";
import { Policy } from "#api";
import { covers } from "#core";
import { PolicyEvaluator } from "./evaluator.ts";
import { ruleReading } from "./outlines.ts";

const ALL = { name: "all", access: "allow" };
const evaluatorOf = (...rules) => new PolicyEvaluator({ tenantId: "t", name: "bank", policy: Policy.parse({ rules }) });
const member = (...roles) => ({ memberId: "m", kind: "person", name: "Test", email: "test@example.com", roles });
const author = member("author");
const PAY = { names: ["bank_pay"], key: "pay", effect: "write" };
const PEOPLE = { names: ["bank_people"], key: "people", effect: "read" };

const refusalOf = (evaluator: PolicyEvaluator, input) =>
  evaluator.admit(author, PAY, input).then(
    () => undefined,
    (refusal) => refusal,
  );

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
  it("is denied unless a rule allows it", async () => {
    expect((await evaluatorOf().evaluate(author, PAY)).denial.rule).toBe("default deny");
    expect(await evaluatorOf({ name: "limit", maxRows: 5 }).allows(author, PAY)).toBe(false);
    expect(await evaluatorOf({ ...ALL, commands: ["bank_people"] }).allows(author, PAY)).toBe(false);
    expect(await evaluatorOf(ALL).allows(author, PAY)).toBe(true);
  });

  it("is denied by any rule that denies, whatever their order, and under a command's new name", async () => {
    const deny = { name: "no payments", access: "deny", commands: ["bank_pay"] };
    for (const evaluator of [evaluatorOf(ALL, deny), evaluatorOf(deny, ALL)]) {
      expect([await evaluator.allows(author, PAY), await evaluator.allows(author, PEOPLE)]).toEqual([false, true]);
      expect(await evaluator.allows(author, { ...PAY, names: ["transfer", "bank_pay"] })).toBe(false);
    }
  });

  it("is worked out anew for each member and each command", async () => {
    const evaluator = evaluatorOf(
      { name: "admins", access: "allow", who: "'admin' in member.roles" },
      { name: "reads", access: "allow", who: "command.effect == 'read'" },
    );
    const asked = [
      await evaluator.allows(member("admin"), PAY),
      await evaluator.allows(author, PEOPLE),
      await evaluator.allows(author, PAY),
    ];
    expect(asked).toEqual([true, true, false]);
  });

  it.each([{ who: "member.missing == 1" }, { require: "input.missing > 1" }, { approvalWhen: "input.amount" }])(
    "is denied by a rule that cannot be worked out: %o",
    async (rule) => {
      const { denial } = await evaluatorOf(ALL, { name: "broken", ...rule }).evaluate(author, PAY, { amount: 1 });
      expect(denial).toMatchObject({ rule: "broken", detail: expect.stringContaining("could not be worked out") });
    },
  );

  it("to resources is worth asking for only if a rule could allow one to this member", async () => {
    const may = (rule) => evaluatorOf({ ...ALL, ...rule }).mayAllowResources(author);
    expect([await may({}), await may({ commands: ["resource:file://*"] })]).toEqual([true, true]);
    expect([await may({ commands: ["bank_*"] }), await may({ who: "'admin' in member.roles" })]).toEqual([
      false,
      false,
    ]);
  });
});

describe("an input", () => {
  const cap = { name: "cap", require: "input.amount <= 100", message: "At most 100." };

  it("must meet a rule's requirement, which does not hide the command", async () => {
    const evaluator = evaluatorOf(ALL, cap);
    expect([await evaluator.allows(author, PAY), await refusalOf(evaluator, { amount: 100 })]).toEqual([
      true,
      undefined,
    ]);
    expect(await refusalOf(evaluator, { amount: 101 })).toMatchObject({
      code: "policy_denied",
      message: 'Nothing ran: the rule "cap" of bank refuses this. At most 100.',
    });
  });

  it("needs an approval when a rule says so of the values that would be sent", async () => {
    const evaluator = evaluatorOf(ALL, { name: "large", approvalWhen: "input.amount > 10" });
    const target = { ...PAY, values: ({ amount }) => ({ amount: Number(amount) }) };
    expect(
      await Promise.all(["10", "11"].map(async (amount) => (await evaluator.admit(author, target, { amount })).gated)),
    ).toEqual([false, true]);
  });

  it("may name a hidden field in the text of a write, but not of a read, and may never set it", async () => {
    const evaluator = evaluatorOf(ALL, { name: "private", hideFields: ["salary"] });
    const denier = async (target, input) => (await evaluator.evaluate(author, target, input)).denial?.rule;
    expect(await denier(PEOPLE, { fields: "name,salary" })).toBe("private");
    expect(await denier(PAY, { memo: "salary" })).toBeUndefined();
    expect(await denier(PAY, { person: { salary: 1 } })).toBe("private");
  });

  it("that is refused comes back mended, but only if the mended one would pass", async () => {
    const limits = { name: "limits", hideFields: ["salary"], maxRows: 2 };
    const suggested = (amount) =>
      refusalOf(evaluatorOf(ALL, limits, { ...cap, suggest: { amount } }), {
        amount: 500,
        salary: 1,
        to: [1, 2, 3],
      }).then(({ details }) => details);
    expect(await suggested(100)).toEqual({ rule: "limits", suggestedInput: { amount: 100, to: [1, 2] } });
    expect(await suggested(200)).toEqual({ rule: "limits" });
    expect((await refusalOf(evaluatorOf(ALL, limits), { to: [1, 2, 3] })).message).toContain("at most 2 items");
  });
});

it("finds the rule that reads a field of the command", async () => {
  const policy = Policy.parse({ rules: [ALL, { name: "writes", approvalWhen: "command.effect == 'write'" }] });
  expect([(await ruleReading("t", policy, "effect")).name, await ruleReading("t", policy, "name")]).toEqual([
    "writes",
    undefined,
  ]);
});
