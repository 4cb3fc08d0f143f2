import fc from "fast-check";
import Papa from "papaparse";
import { expect, it } from "vitest";
import { MAX_PART_BYTES } from "./limits.ts";
import { PartedText, splitBlocks } from "./parts.ts";

it("cuts any text into whole characters that fit, and that join to the text", () => {
  const run = fc.tuple(fc.constantFrom("a", "é", "語", "😀", "word ", "a line\n"), fc.nat(20_000));
  const property = fc.property(fc.array(run, { maxLength: 5 }), (runs) => {
    const text = runs.map(([unit, count]) => unit.repeat(count)).join("");
    const parts = splitBlocks(text);
    expect(parts.join("") === text).toBe(true);
    expect(parts.every((part) => part.isWellFormed() && Buffer.byteLength(part) <= MAX_PART_BYTES)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

it("cuts a text that comes in slices into the same parts", async () => {
  const run = fc.tuple(fc.constantFrom("\ufeff", "a", "é", "語", "😀", "word ", "a line\n"), fc.nat(20_000));
  const property = fc.asyncProperty(
    fc.array(run, { maxLength: 5 }),
    fc.integer({ min: 999, max: 60_000 }),
    async (runs, size) => {
      const text = runs.map(([unit, count]) => unit.repeat(count)).join("");
      const bytes = Buffer.from(text);
      const slices = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect([...(await PartedText.decode(slices))].join("|") === splitBlocks(text).join("|")).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

async function partsOf(text: string, type: string) {
  const parted = PartedText.of(text);
  const { parts: length } = await parted.part(1, type);
  const parts = await Promise.all(Array.from({ length }, (_, index) => parted.part(index + 1, type)));
  expect(parts.map((part) => part.text).join("") === text).toBe(true);
  const shown = parts.map((part) => part.header + part.text);
  expect(shown.every((part) => part.isWellFormed() && Buffer.byteLength(part) <= MAX_PART_BYTES)).toBe(true);
  return shown;
}

it("gives parts of any table that fit with their header, and that join to the text", async () => {
  const unit = fc.constantFrom("😀", "a,b\r\n", '"', "| a |\n| - |\n", "| 語 ", "# h\n", "\n", "```\n", "word ");
  const runs = fc.array(fc.tuple(unit, fc.oneof(fc.nat(2), fc.nat(15_000))), { maxLength: 6 });
  const property = fc.asyncProperty(runs, fc.constantFrom("text/csv", "text/markdown"), async (given, type) => {
    await partsOf(given.map(([text, count]) => text.repeat(count)).join(""), type);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

it.each([
  [",", "\n", []],
  [";", "\r\n", [["Risks, 2026", "", ""]]],
  ["\t", "\r", []],
])("cuts a CSV with %j and %j between rows, each part under the header", async (delimiter, newline, titles) => {
  const head = [...titles, ["Id", "Risk", "Owner"]];
  const rows = Array.from({ length: 300 }, (_, at) => [`R-${at}`, 'a "line", é\n'.repeat(at % 97 ? 30 : 1200), "Ann"]);
  const parts = await partsOf(Papa.unparse([...head, ...rows], { delimiter, newline }), "text/csv");
  const read = parts.map((part) => Papa.parse(part, { delimiter, newline, skipEmptyLines: true }).data);
  expect(read.length).toBeGreaterThan(5);
  for (const part of read) expect(part.slice(0, head.length)).toEqual(head);
  expect(read.flatMap((part) => part.slice(head.length))).toEqual(rows);
});

it("repeats each sheet's heading and header, and keeps a long row whole", async () => {
  const head = (name) => `## ${name}\n\n| Id | ${name} |\n| --- | --- |\n`;
  const rows = (name) =>
    Array.from({ length: 200 }, (_, at) => `| ${name} | ${"word ".repeat(at % 23 ? 50 : 3900)}|\n`);
  const text = ["Risks", "Vendors"].map((name) => head(name) + rows(name).join("")).join("\n");
  for (const part of await partsOf(text, "text/markdown")) {
    expect(part.startsWith(head(/^\| (Risks|Vendors) /m.exec(part)?.[1]))).toBe(true);
    expect(part).toMatch(/\|\n+(## Vendors\n+)?$/);
  }
});

it("keeps the rest of a row that no part can hold in its column", async () => {
  const long = "word ".repeat(6_000);
  expect((await partsOf(`Id,Risk\nR-1,"${long}"\n`, "text/csv")).at(-1)).toMatch(/^Id,Risk\n,"word [a-z ]+"\n$/);
  const table = "| Id | Risk |\n| - | - |\n";
  expect((await partsOf(`${table}| R-1 | ${long}|\n`, "text/markdown")).at(-1)).toContain(`${table}| | word`);
});

it("repeats nothing after a table's end or in a block of code", async () => {
  for (const text of [
    `| a |\n| - |\n\n${"line\n".repeat(9_000)}`,
    `\`\`\`\n| a |\n| - |\n${"| b |\n".repeat(9_000)}`,
  ]) {
    expect(await partsOf(text, "text/markdown")).toEqual(splitBlocks(text));
  }
});
