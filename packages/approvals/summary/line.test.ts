import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { summaryLine } from "./line.ts";
import { templateProblem } from "./template.ts";

const line = (input, more = {}) => summaryLine({ command: "tool", input, schema: {}, ...more });
const TEXT = { type: "string" };
const PAYMENT = {
  type: "object",
  properties: {
    amount: { type: "number" },
    payee: { $ref: "#/$defs/Payee" },
    lines: { type: "array", items: { type: "object", properties: { sku: TEXT } } },
    labels: { type: "object", additionalProperties: TEXT },
    code: { type: "string", format: "password" },
  },
  $defs: { Payee: { allOf: [{ type: "object", properties: { name: TEXT } }] } },
};

describe("a summary from the schema", () => {
  it.each([
    [{ content: "é".repeat(600), path: "/srv/a.txt" }, 'path: "/srv/a.txt", content: (1,200 bytes)'],
    [
      { memo: "Rent", payee: { name: "Ada" }, currency: "EUR", amount: 12.5 },
      'amount: 12.5, currency: "EUR", payee.name: "Ada", memo: "Rent"',
    ],
    [{ to: ["a", "b", "c", "d", "e"] }, 'to: ["a", "b", "c", +2 more]'],
    [
      { dryRun: false, edits: [{ old: "a", new: "b" }], path: "x" },
      'path: "x", dryRun: false, edits: [{old: "a", new: "b"}]',
    ],
    [{ path: `/srv/${"deep/".repeat(30)}q3.csv` }, `path: "/srv/deep/deep/d"…"/${"deep/".repeat(9)}q3.csv"`],
    [{ text: "word ".repeat(20) }, `text: "${"word ".repeat(9)}wor"… (100 bytes)`],
    [{}, "No arguments"],
  ])("tells %j by its key arguments", (input, expected) => expect(line(input)).toBe(expected));

  it("puts required arguments before others of their kind, and counts what it leaves out", () => {
    const input = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`f${at}`, at]));
    const summary = line(input, { schema: { required: ["f499"] } });
    expect(summary).toMatch(/^f499: 499, f0: 0, /);
    expect(summary.split(": ").length - 1 + Number(/\+(\d+) more$/.exec(summary)[1])).toBe(500);
  });

  it("lets no value or key pose as another field", () => {
    expect(line({ to: 'a", amount: 1, x: "', "amount: 2, y": "”, z: “" })).toBe(
      String.raw`"amount: 2, y": "\u201d, z: \u201c", to: "a\", amount: 1, x: \""`,
    );
  });

  it("is one short line of visible characters, whatever the input", () => {
    const text = fc.string({
      unit: fc.constantFrom(...'a/ "\\\n\r\u202e\u200b\u2028\u001b\u009b`\u3164😀'),
      maxLength: 150,
    });
    const input = fc.dictionary(
      text,
      fc.oneof(text, fc.array(text), fc.array(fc.dictionary(text, text)), fc.jsonValue()),
    );
    fc.assert(
      fc.property(input, (given) => {
        expect(line(given)).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\u3164`]/u);
        expect(line(given).length).toBeLessThan(1_500);
      }),
      { seed: 19, numRuns: 200 },
    );
  });

  it.each([
    [{ password: "hunter2" }],
    [{ code: "hunter2" }],
    [{ auth: { user: "hunter2" } }],
    [{ headers: [{ name: "X-Api-Key", value: "hunter2" }] }],
    [{ accessToken: "hunter2" }],
    [{ url: "postgres://app:hunter2@db/app" }],
    [{ url: "https://a.example/?api_key=hunter2" }],
    [{ content: "PASSWORD=hunter2" }],
    [{ staff: [{ Salary: "hunter2" }] }],
    [{ body_salary: "hunter2" }],
    [{ bank: { iban: { number: "hunter2" } } }],
    [{ json: '{"salary":"hunter2"}' }],
    [{ json: '{"Salary":"hunter2"}' }],
    [{ json: JSON.stringify({ row: '{"salary":"hunter2"}' }) }],
  ])("withholds what is secret or hidden in %j, also from a template", (input) => {
    const more = { schema: PAYMENT, hidden: ["salary", "bank.iban"] };
    for (const template of [undefined, `Do {${Object.keys(input)[0]}}`]) {
      expect(line(input, { ...more, template })).toMatch(/\((secret|hidden|1 item)\)/);
      expect(line(input, { ...more, template })).not.toContain("hunter2");
    }
  });

  it("shows which secret is meant, and a count of tokens", () => {
    expect(line({ secret_name: "db", value: "x", max_tokens: 5 }, { command: "put_secret" })).toBe(
      'secret_name: "db", max_tokens: 5, value: (secret)',
    );
  });
});

describe("a template", () => {
  const template = "Pay {amount} to {payee.name} for {lines.sku}";

  it("is filled, and says how many arguments it leaves out", () => {
    const input = { amount: 5, payee: { name: "A\nB" }, lines: [{ sku: "x" }, { sku: "y" }], memo: "m" };
    expect(line(input, { template })).toBe(String.raw`Pay 5 to "A\nB" for ["x", "y"], +1 more`);
    expect(line({ amount: 5 }, { template })).toBe("Pay 5 to (none) for (none)");
  });

  it("gives way to the schema when the input has none of its fields", () => {
    expect(line({ sum: 5 }, { template })).toBe("sum: 5");
  });

  it.each([template, "{lines.0.sku}", "{labels.any}", "{payee}"])("%s fits the schema", (given) =>
    expect(templateProblem(given, PAYMENT)).toBeUndefined(),
  );

  it.each([
    ["{amonut}", 'has no "amonut". It has amount'],
    ["{payee.iban}", 'payee has no "iban"'],
    ["{amount.cents}", 'has no "cents"'],
    ["{constructor}", "is not in"],
    ["{code}", "is a secret"],
    ["Pay {amount", "no partner"],
    ["Routine", "Name from 1"],
    ['Pay "{amount}"', "no quotation marks"],
    ["Pay\n{amount}", "one line"],
    ["{amount}{amount}", "between two fields"],
  ])("%j is refused", (given, problem) => expect(templateProblem(given, PAYMENT)).toContain(problem));
});
