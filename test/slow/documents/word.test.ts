import { createDocument } from "@mixmark-io/domino";
import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { read } from "../../../packages/documents/read.ts";
import { openDocument, PHRASES, wordClauses } from "../../support/compliance/generated-texts.ts";
import { saveAs } from "../../support/compliance/libreoffice.ts";
import { rendered, wordsOf } from "../../support/compliance/word.ts";

const SEED = 17;
const sample = (name, generator) =>
  fc.sample(generator, { seed: SEED, numRuns: 6, unbiased: true }).map((file, at) => [`${name}-${at}`, file]);
const policies = sample("policy", openDocument);
const clauses = sample("clauses", wordClauses);
const named = (files, extension) => Object.fromEntries(files.map(([name, file]) => [`${name}.${extension}`, file]));
const all = (root, selector) => Array.from(root.querySelectorAll(selector));
const oneLine = (node) => wordsOf(node.textContent).join(" ");

let files;
let texts;
let pages;

beforeAll(async () => {
  const saved = await saveAs("docx", named(policies, "fodt"));
  files = { ...saved, ...named(clauses, "docx") };
  [texts, pages] = await Promise.all([saveAs("txt:Text (encoded):UTF8", files), saveAs("html", saved)]);
});

async function ours(name) {
  const { text, notices } = await read(
    { bytes: files[`${name}.docx`], contentType: undefined, filename: "a.docx" },
    {},
  );
  expect(notices).toEqual([]);
  return rendered(text);
}

const theirs = (name) => createDocument(pages[`${name}.html`].toString(), true);

/** Each table's texts by row and column. The places that a merged cell covers are empty. */
function grids(page) {
  return all(page, "table").map((table) => {
    const rows = all(table, "tr").map(() => []);
    for (const [y, row] of all(table, "tr").entries()) {
      for (const cell of all(row, "td, th")) {
        let x = 0;
        while (x in rows[y]) x += 1;
        for (const covered of rows.slice(y, y + cell.rowSpan))
          for (let at = 0; at < cell.colSpan; at += 1) covered[x + at] = "";
        rows[y][x] = oneLine(cell);
      }
    }
    return rows;
  });
}

describe("a Word file reads as LibreOffice shows it", () => {
  it.each([...policies, ...clauses].map(([name]) => name))("in the words and numbers of %s", async (name) => {
    const shown = wordsOf(texts[`${name}.txt`].toString());
    expect(shown.length).toBeGreaterThan(20);
    expect(wordsOf((await ours(name)).body.textContent).join(" ")).toBe(shown.join(" "));
  });

  it.each(policies.map(([name]) => name))("in what is crossed out, and in the grids, of %s", async (name) => {
    const [served, shown] = [await ours(name), theirs(name)];
    // LibreOffice's HTML cannot show that an automatic number is crossed out, so only typed words are compared.
    const typed = PHRASES.flatMap(wordsOf).filter((each) => each !== "1.");
    const crossedOut = (page) =>
      all(page, "s, strike, p[style*=line-through]")
        .filter((element) => !element.parentNode.closest("s, strike, p[style*=line-through]"))
        .flatMap((element) => wordsOf(element.textContent))
        .filter((each) => typed.includes(each));
    expect(crossedOut(shown)).not.toEqual([]);
    expect(crossedOut(served)).toEqual(crossedOut(shown));
    expect(grids(shown)).toHaveLength(2);
    expect(grids(served)).toEqual(grids(shown));
  });
});
