import { extractText } from "unpdf";
import { expect, it } from "vitest";
import print from "./pack-pdf.worker.ts";

const draft = { id: "d", period: "2026-Q3", digest: "0", createdAt: "2026-10-01T00:00:00Z" };

async function pagesOf(filler: number, cells: string[]) {
  const rows = cells.map((cell) => `| ${cell} | x |\n`).join("");
  const pack = `# Pack\n\n${"Text.\n\n".repeat(filler)}| A | B |\n| --- | --- |\n${rows}`;
  return (await extractText(new Uint8Array(await print({ pack, draft })))).text;
}

it("keeps a short row on one page", async () => {
  const cells = Array.from({ length: 3 }, () => `begin ${"W".repeat(80)} finish`);
  for (let filler = 22; filler < 31; filler += 1) {
    for (const page of await pagesOf(filler, cells)) {
      expect(page.match(/begin/g)?.length).toBe(page.match(/finish/g)?.length);
    }
  }
});

it("ends on no empty page", async () => {
  // The row grows by about a line each time, past the end of the page.
  for (let words = 20; words < 300; words += 20) {
    expect((await pagesOf(22, ["cell ".repeat(words)])).at(-1)).toContain("cell");
  }
});

it("loses nothing of a row that is taller than a page", async () => {
  expect((await pagesOf(0, ["word ".repeat(2_000)])).join(" ").match(/word/g)).toHaveLength(2_000);
});
