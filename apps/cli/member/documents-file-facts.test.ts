import { strToU8, zipSync } from "fflate";
import { expect, it } from "vitest";
import { factsOfFile } from "./documents-file-facts.ts";

const office = (date) =>
  zipSync({ "docProps/core.xml": strToU8(`<dcterms:modified a="b">${date}</dcterms:modified>`) });
const PDF = `%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R>>endobj\n4 0 obj<</ModDate(D:20250607120000Z)>>endobj\ntrailer<</Root 1 0 R/Info 4 0 R>>`;

it.each([
  ["a 2020-01-01.md", "---\ndate: 2021-01-01\nLast-Reviewed: 2025-02-03\n---\n", "2025-02-03 front matter"],
  ["a.md", '\uFEFF---\r\nupdated: "March 3, 2025"\r\n---\r\nText', "2025-03-03 front matter"],
  ["a.md", "---\nnext_review: 2025-02-03\ndate: 2027-01-01\nupdated: February 30, 2025\n---\n", undefined],
  ["a.md", "Text\n\n---\ndate: 2025-02-03\n---\n", undefined],
  ["a_20250203.md", "---\n: [\n---\n", "2025-02-03 name"],
  ["2025-02-30 01-02-2025 120250203.csv", "id", undefined],
  ["a.docx", office("2025-04-05T10:00:00Z"), "2025-04-05 properties"],
  ["a.docx", "PK broken", undefined],
  ["a.pdf", PDF, "2025-06-07 properties"],
])("dates %s, case %#", async (name, content, expected) => {
  const { date } = await factsOfFile(name, Buffer.from(content), "2026-01-01");
  expect(date && `${date.asOf} ${date.from}`).toBe(expected);
});

it.each([
  ["\n# Roles and Training\r\nText", "Roles and Training"],
  ["# {{company}} Policy\n", undefined],
  ["Text\n# Later\n", undefined],
])("takes a title from the opening heading of %j", async (text, title) => {
  expect((await factsOfFile("a.md", Buffer.from(text), "2026-01-01")).title).toBe(title);
});
