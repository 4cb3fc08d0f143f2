import fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, it } from "vitest";
import { Pack } from "./pack.tsx";
import { parsePack } from "./parse.ts";

const quoted = (text: string): string => text.replace(/^/gm, "> ");
const render = (content: string): string => renderToStaticMarkup(createElement(Pack, { title: "Pack", content }));

it("keeps every word of any quoted Markdown, inside its marked block", () => {
  const syntax = [
    "\n",
    "\n\n",
    " ",
    "    ",
    "\t",
    "|",
    "\n|-|\n",
    "```",
    "`",
    "> ",
    "- ",
    "1. ",
    "# ",
    "*",
    "~~",
    "\\",
  ];
  const inert = ["[", "]: ", "](", ")", "![", '"', "<", "<!--", "-->", "&", ";", "===", "$"];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...syntax, ...inert, "$", "$"), { size: "large" }), (pieces) => {
      const markup = render(`Before\n\n${quoted(pieces.join(""))}\n\nAfter\n`);
      const [, inside, after] = markup.split(/<\/?figure[^>]*>/);
      expect(inside.split("$").length - 1).toBe(pieces.filter((piece) => piece === "$").length);
      expect(inside).not.toMatch(/<(a|img|h\d)\b/);
      expect(after).toContain("<p>After</p>");
    }),
    { numRuns: 500 },
  );
});

it("formats ordinary Markdown, and keeps the numbers that a list was written with", () => {
  const markup = render(quoted("**Two** risks:\n\n3. Flood\n9. Fire\n\n| a | b |\n| - | - |\n| 1 | x \\| y |"));
  for (const part of ["<strong>Two</strong>", '<li value="9">Fire</li>', "<td>x | y</td>"])
    expect(markup).toContain(part);
});

it("does not pad short rows into a vast table", () => {
  const table = `${"|a".repeat(250)}|\n${"|-".repeat(250)}|\n${"x\n".repeat(250)}`;
  expect(parsePack(table)[0].tokens).toHaveLength(1);
});

it("shows emphasis that is nested too deeply to draw as its source", () => {
  const source = `${"*".repeat(20_000)}a${"*".repeat(20_000)}`;
  expect(render(source)).toContain(`<pre>${source}</pre>`);
});
