import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, it } from "vitest";
import { placeNarrative } from "./narrative.ts";
import { renderPack } from "./render.ts";
import { DEFAULT_STRUCTURE as structure } from "./structure.ts";

function render(narrative: string, name = "Author") {
  return renderPack({
    organisation: name,
    period: "2026-Q3",
    author: { name, email: "author@example.com" },
    today: "2026-10-01",
    structure,
    checked: [],
    baseline: undefined,
    narrative: placeNarrative(narrative, structure).sections,
    amendment: undefined,
  });
}

/** What a reader takes for the pack's own text. */
const ownText = (pack: string) =>
  new MarkdownIt()
    .parse(pack, {})
    .filter(({ level }, index, tokens) => level === 0 && tokens[index].type !== "blockquote_open")
    .map(({ type }) => type)
    .filter((type) => !/paragraph|blockquote/.test(type));

const piece = fc.constantFrom(
  "\n",
  "\r",
  "\r\n",
  "\u2028",
  "## ",
  "# ",
  "Findings",
  "Summary",
  "```",
  "---",
  "> ",
  "    ",
  "| a |",
  "<!--",
  "word",
);

it("keeps any narrative inside its marked blocks, and loses no word of it", () => {
  const property = fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
    const narrative = pieces.join("");
    const pack = render(narrative);
    const placed = [...placeNarrative(narrative, structure).sections.keys()];
    expect(ownText(pack)).toEqual(ownText(render(placed.map((title) => `## ${title}\ntext\n`).join(""))));
    const quoted = pack.split("\n").filter((line) => line.startsWith(">"));
    expect(quoted.join("\n").split("word")).toHaveLength(narrative.split("word").length);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it("writes a person's name as text", () => {
  const html = new MarkdownIt({ html: true }).render(render("", "![x](http://h/x)\n## Approved <b>"));
  expect(html).not.toMatch(/<img|<b>|<h2>Approved/);
});
