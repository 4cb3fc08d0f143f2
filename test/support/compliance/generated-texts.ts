import fc from "fast-check";
import { run } from "./files.ts";
import { definition, level, list, numbered, paragraph, startAt, word } from "./word.ts";

export const PHRASES = [
  "Access is reviewed",
  "3*4*5",
  "> 90 days",
  "\\\\fs01\\backup",
  "a|b",
  "1. first",
  "__init__",
  "# of users",
  "<b>",
  "[x](y)",
  "`id`",
  "R&amp;D",
  "~5",
  "共有アカウント",
  "365",
];

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const between = (min: number, max: number) => fc.integer({ min, max });
const several = (each, minLength: number, maxLength = minLength) => fc.array(each, { minLength, maxLength });
const phrase = fc.constantFrom(...PHRASES);

const line = several(fc.tuple(phrase, fc.constantFrom("Plain", "Plain", "Bold", "Struck", "Twice", "Named")), 1, 3).map(
  (spans) =>
    spans.map(([text, style]) => `<text:span text:style-name="${style}">${escaped(text)}</text:span>`).join(" "),
);
const body = fc
  .tuple(line, fc.constantFrom("Standard", "Standard", "Standard", "Withdrawn"))
  .map(([text, style]) => `<text:p text:style-name="${style}">${text}</text:p>`);
const plain = line.map((text) => `<text:p>${text}</text:p>`);

const items = (depth: number) =>
  several(fc.tuple(plain, depth < 2 ? fc.option(items(depth + 1), { freq: 2 }) : fc.constant(null)), 1, 3).map((all) =>
    all
      .map(
        ([text, inner]) => `<text:list-item>${text}${inner ? `<text:list>${inner}</text:list>` : ""}</text:list-item>`,
      )
      .join(""),
  );
const clauses = fc
  .tuple(items(0), fc.boolean())
  .map(
    ([all, goesOn]) => `<text:list text:style-name="Clauses" text:continue-numbering="${goesOn}">${all}</text:list>`,
  );

const cell = (content: string, spans = "") => `<table:table-cell ${spans}>${content}</table:table-cell>`;
const tableOf = (rows: string[][]) =>
  `<table:table table:style-name="Grid"><table:table-column table:style-name="Column" table:number-columns-repeated="${rows[0].length}"/>
  ${rows.map((cells) => `<table:table-row>${cells.join("")}</table:table-row>`).join("")}</table:table>`;

/** A header, and three rows with one block of merged cells. */
const grid = fc
  .tuple(several(several(plain, 4), 3), several(between(0, 1), 4))
  .map(([texts, [top, left, down, across]]) => {
    const rows = texts.map((cells, y) =>
      cells.map((text, x) => {
        if (y === top && x === left)
          return cell(text, `table:number-rows-spanned="${down + 1}" table:number-columns-spanned="${across + 1}"`);
        return y >= top && y <= top + down && x >= left && x <= left + across
          ? "<table:covered-table-cell/>"
          : cell(text);
      }),
    );
    return tableOf([["ID", "Risk", "Owner", "Status"].map((name) => cell(`<text:p>${name}</text:p>`)), ...rows]);
  });

const levels = (element: string) =>
  several(
    fc.tuple(
      fc.constantFrom("1", "a", "A", "i", "I"),
      fc.constantFrom(["", "."], ["(", ")"], ["", ")"], ["Art. ", ""]),
      between(1, 12),
      between(1, 3),
    ),
    3,
  ).map((all) =>
    all
      .map(
        ([format, [prefix, suffix], start, shown], at) =>
          `<text:${element} text:level="${at + 1}" style:num-format="${format}" style:num-prefix="${prefix}" style:num-suffix="${suffix}"
          text:start-value="${start}" text:display-levels="${Math.min(shown, at + 1)}"/>`,
      )
      .join(""),
  );

const heading = (rank: number) =>
  phrase.map(
    (text) => `<text:h text:style-name="Heading_20_${rank}" text:outline-level="${rank}">${escaped(text)}</text:h>`,
  );
const section = fc
  .tuple(heading(1), body, clauses, heading(2), body, clauses, body, grid, body)
  .map((blocks) => blocks.join(""));

const NAMESPACES = ["office", "style", "text", "table"].map(
  (name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`,
);
const struck = (name: string, family: string, type: string) =>
  `<style:style style:name="${name}" style:family="${family}"><style:text-properties style:text-line-through-style="solid" style:text-line-through-type="${type}"/></style:style>`;

/** A policy in flat OpenDocument, with numbered headings and clauses, crossed-out text, symbols and merged cells. */
export const openDocument = fc
  .tuple(levels("outline-level-style"), levels("list-level-style-number"), several(section, 2))
  .map(
    ([outline, numbers, sections]) => `<?xml version="1.0" encoding="UTF-8"?>
  <office:document ${NAMESPACES.join(" ")} xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"
    office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">
  <office:styles><style:style style:name="Standard" style:family="paragraph"/>
    ${[1, 2].map((rank) => `<style:style style:name="Heading_20_${rank}" style:display-name="Heading ${rank}" style:family="paragraph" style:default-outline-level="${rank}"/>`).join("")}
    ${struck("Named", "text", "single")}${struck("Withdrawn", "paragraph", "double")}
    <text:outline-style style:name="Outline">${outline}</text:outline-style>
    <text:list-style style:name="Clauses">${numbers}</text:list-style></office:styles>
  <office:automatic-styles>${struck("Struck", "text", "single")}${struck("Twice", "text", "double")}
    <style:style style:name="Bold" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
    <style:style style:name="Grid" style:family="table"><style:table-properties style:width="4in" table:align="left"/></style:style>
    <style:style style:name="Column" style:family="table-column"><style:table-column-properties style:column-width="1in"/></style:style>
  </office:automatic-styles>
  <office:body><office:text>${sections.join("")}</office:text></office:body></office:document>`,
  );

const FORMATS = ["decimal", "decimalZero", "lowerLetter", "upperLetter", "lowerRoman", "upperRoman", "ordinal"];

/** Clauses as Word stores them: lists that share a definition, override its start, or come from a style. */
export const wordClauses = fc
  .tuple(
    several(fc.tuple(fc.constantFrom(...FORMATS), between(1, 25)), 3),
    several(fc.tuple(between(1, 4), several(between(0, 2), 1, 6), phrase), 6),
  )
  .map(([formats, stretches]) => {
    const patterns = ["%1.", "%1.%2", "(%3)"];
    const numbering =
      definition(1, ...formats.map(([format, start], at) => level(at, format, patterns[at], { start }))) +
      list(1, 1) +
      list(2, 1) +
      list(3, 1, startAt(7));
    const styles = `<w:style w:type="paragraph" w:styleId="Clause"><w:name w:val="Clause"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>`;
    const blocks = stretches.flatMap(([id, depths, text]) => [
      id === 4 ? paragraph(run(text), '<w:pStyle w:val="Clause"/>') : numbered(run(text), id),
      ...depths.map((depth) => numbered(run(text), id === 4 ? 1 : id, depth)),
      paragraph("Between"),
    ]);
    return word(blocks, { numbering, styles });
  });
