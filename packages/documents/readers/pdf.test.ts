import MarkdownIt from "markdown-it";
import { describe, expect, it } from "vitest";
import { read } from "../read.ts";
import { missingFrom } from "./pdf.ts";

const cidFont = (name, encoding, ordering) => `<< /Subtype /Type0 /BaseFont /${name} /Encoding /${encoding}
  /DescendantFonts [<< /Subtype /CIDFontType0 /BaseFont /${name} /DW 1000 /FontDescriptor << /FontName /${name} /Flags 6 >>
  /CIDSystemInfo << /Registry (Adobe) /Ordering (${ordering}) /Supplement 0 >> >>] >>`;

const FONTS = `/F << /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >> /J ${cidFont("HeiseiMin-W3", "90ms-RKSJ-H", "Japan1")}
  /V ${cidFont("HeiseiMin-W3", "UniJIS-UCS2-V", "Japan1")} /C ${cidFont("STSong-Light", "GBK-EUC-H", "GB1")}
  /K ${cidFont("HYSMyeongJo-Medium", "KSCms-UHC-H", "Korea1")} /X ${cidFont("Own", "Identity-H", "Identity")}
  /B ${cidFont("Own", "No-Such-Map", "Identity")}`;

const stream = (keys, content) => `<< ${keys} /Length ${content.length} >>\nstream\n${content}\nendstream`;

/** Reads a PDF that has these pages of operators. Object 3 is a picture, 4 an attachment, and 5 a layer. */
async function readPages(pages: string[], { annotations = "", catalog = "" } = {}) {
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R ${catalog} >>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${6 + at * 2} 0 R`).join(" ")}] >>`,
    stream("/Subtype /Image /Width 2 /Height 2 /BitsPerComponent 8 /ColorSpace /DeviceGray", "abcd"),
    stream("/Type /EmbeddedFile", "Id,Owner"),
    "<< /Type /OCG /Name (Layer) >>",
    ...pages.flatMap((content, at) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents ${7 + at * 2} 0 R /Annots [${annotations}]
        /Resources << /Font << ${FONTS} >> /XObject << /I 3 0 R >> /Properties << /L 5 0 R >> >> >>`,
      stream("", content),
    ]),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  const bytes = Buffer.from(`%PDF-1.7\n${body}trailer << /Root 1 0 R >>`, "latin1");
  return read({ bytes, contentType: "application/pdf", filename: undefined }, {});
}

/** Each letter is 6 points wide. */
const text = (words, x = 50, y = 700) => `BT /F 10 Tf ${x} ${y} Td (${words.replace(/[()\\]/g, "\\$&")}) Tj ET `;
const lines = (all) => all.map((line, at) => text(line, 50, 700 - at * 12)).join("");
const inFont = (font, hex) => `BT /${font} 10 Tf 50 600 Td <${hex}> Tj ET `;

/** Rows 30 points high and columns 120 wide. A bar in a cell starts its second line. */
function table(rows, ruled = true) {
  const cell = (words, x, y) =>
    (ruled ? `${x} ${y - 30} 120 30 re S ` : "") +
    words
      .split("|")
      .map((line, at) => text(line, x + 4, y - 12 - at * 11))
      .join("");
  return rows.flatMap((row, at) => row.map((words, column) => cell(words, 50 + column * 120, 700 - at * 30))).join("");
}

describe("a PDF's text", () => {
  it.each([
    ["J", "8bd68e7e", "禁止"],
    ["V", "79816b62", "禁止"],
    ["C", "bdfbd6b9", "禁止"],
    ["K", "b1ddc1f6", "금지"],
  ])("is read in font %s, which names a predefined character map", async (font, hex, words) => {
    expect(await readPages([inFont(font, hex)])).toMatchObject({ text: words, notices: [] });
  });

  it.each([
    ["a line", "80 703 m 98 703 l S", "", "Keep ~~365~~ 90 days"],
    ["a thin rectangle", "80 702.5 18 0.7 re f", "", "Keep ~~365~~ 90 days"],
    ["an annotation", "", "StrikeOut", "Keep ~~365~~ 90 days"],
    ["the side of a shape", "80 703 18 40 re S", "", "Keep 365 90 days"],
    ["an underline", "80 698.5 m 98 698.5 l S", "Underline", "Keep 365 90 days"],
    ["a rule above and a highlight", "40 709 m 500 709 l S", "Highlight", "Keep 365 90 days"],
  ])("is crossed out or not, as it looks with %s", async (_name, drawn, kind, served) => {
    const annotations =
      kind && `<< /Subtype /${kind} /Rect [80 697 98 709] /QuadPoints [80 709 98 709 80 697 98 697] >>`;
    expect((await readPages([text("Keep 365 90 days") + drawn], { annotations })).text).toBe(served);
  });

  it.each([
    ["opera-", "tions", "operations"],
    ["pseudony-", "misation", "pseudonymisation"],
    ["third-", "party", "third-party"],
    ["risk-", "based", "risk-based"],
    ["CVE-", "2026-1234", "CVE-2026-1234"],
    ["non-", "EU", "non-EU"],
    ["pre-", "and post-test", "pre- and post-test"],
    ["on-line on-", "line", "on-line on-line"],
  ])("joins %s and %s over a line's end", async (end, start, joined) => {
    expect((await readPages([lines([`All ${end}`, `${start} here`])])).text).toBe(`All ${joined} here`);
  });

  it.each(["3*4*5 and _x_", "> 5 days", "# of users", "C:\\*.log <b> `a` ~~b~~ [a](b) &amp;", "---"])(
    "renders %s as typed",
    async (typed) => {
      const markdown = new MarkdownIt({ html: true });
      const rendered = markdown.render((await readPages([text(typed)])).text);
      expect(rendered).toBe(`<p>${markdown.utils.escapeHtml(typed)}</p>\n`);
    },
  );

  it("is served once where it is drawn twice for bold", async () => {
    expect(await readPages([text("All") + text("All", 50.3)])).toMatchObject({ text: "All", notices: [] });
  });

  it("has a notice in a layer that is turned off", async () => {
    const catalog = "/OCProperties << /OCGs [5 0 R] /D << /OFF [5 0 R] >> >>";
    const { notices } = await readPages([`/OC /L BDC ${text("Off", 50, 600)} EMC ${text("On")}`], { catalog });
    expect(notices).toMatchObject([{ code: "hidden_text", excerpt: "Off" }]);
  });
});

describe("what a PDF does not serve", () => {
  const file = "<< /Type /Filespec /F (risks.csv) /EF << /F 4 0 R >> >>";
  const letter = (at) => `${50 + at * 5} 500 m ${"0 505 1 505 60 508 c ".repeat(5)} f `;

  it.each([
    ["Page 1 has 2 characters in a font", inFont("X", "00240025"), {}],
    ["Page 1 has text in a font that cannot be read", inFont("B", "00240025"), {}],
    ["Page 1 has a large picture", "q 500 0 0 600 50 50 cm /I Do Q", {}],
    ["Page 1 has shapes that may be letters", Array.from({ length: 90 }, (_, at) => letter(at)).join(""), {}],
    ["Page 1 has text beyond its edges", text("Outside", 700), {}],
    ["Page 1 has an attached file", "", { annotations: `<< /Subtype /FileAttachment /Rect [0 0 9 9] /FS ${file} >>` }],
    [
      "Page 1 has a hidden form field",
      "",
      { annotations: "<< /Subtype /Widget /FT /Tx /T (a) /V (b) /F 2 /Rect [0 0 9 9] >>" },
    ],
    ["The PDF has an attached file", "", { catalog: `/Names << /EmbeddedFiles << /Names [(a) ${file}] >> >>` }],
  ])("has a notice: %s", async (message, drawn, more) => {
    const { notices } = await readPages([text("Policy") + drawn], more);
    expect(notices).toMatchObject([{ code: "text_left_out", message: expect.stringContaining(message) }]);
  });

  it("has no notice for a logo", async () => {
    expect((await readPages([`${text("Policy")} q 90 0 0 40 50 780 cm /I Do Q`])).notices).toEqual([]);
  });

  it("is found by comparing letters, whatever the marks and joins", () => {
    expect(missingFrom("| ~~operations~~ | \ufb01le |", "opera- tions file")).toBe("");
    expect(missingFrom("Two are open", "Two critical are open")).toBe("critical");
  });
});

describe("a PDF's table", () => {
  const HEADER = ["Id", "Risk", "Owner"];
  const FIRST = [HEADER, ["R-1", "Loss of|power", "Ann"], ["R-2", "Flood", "Bo"]];
  const START = "| Id | Risk | Owner |\n| --- | --- | --- |\n| R-1 | Loss of power | Ann |\n";
  const paged = (...pages) => readPages(pages.map((page, at) => page + text(`Page ${at + 1}`, 280, 30)));

  it.each([
    [true, [HEADER]],
    [true, []],
    [false, [HEADER]],
    [false, []],
  ])("goes on over a page break (ruled: %s, header: %j), and is checked", async (ruled, header) => {
    const rest = [...header, ["R-2", "", "Cy"], ["R-4", "Fire", ""]];
    const { text: served, tableReport, notices } = await paged(table(FIRST, ruled), table(rest, ruled));
    expect(served).toBe(`${START}| R-2 | Flood | Bo |\n| R-2 |  | Cy |\n| R-4 | Fire |  |\n\nPage 1\n\nPage 2`);
    expect(tableReport).toMatchObject({ gaps: [], repeated: { count: 1 } });
    expect(tableReport.unowned.first).toEqual([{ where: "row 5 of the table on pages 1 to 2 (R-4)" }]);
    expect(notices).toEqual([]);
  });

  it.each([
    ["ruled", (y) => `50 ${y - 30} m 410 ${y - 30} l S `],
    ["shaded", (y) => (y % 60 === 40 ? `q 0.9 g 50 ${y - 30} 360 30 re f Q ` : "")],
  ])("keeps sparse rows apart when its rows alone are %s", async (_name, mark) => {
    const rows = [...FIRST, ["", "Fire", ""], ["R-4", "", ""]];
    const marks = rows.map((_, at) => mark(700 - at * 30)).join("");
    const { text: served, tableReport } = await paged(marks + table(rows, false), table([["R-5", "", "Cy"]], false));
    expect(served).toContain(`${START}| R-2 | Flood | Bo |\n|  | Fire |  |\n| R-4 |  |  |\n| R-5 |  | Cy |`);
    expect(tableReport.gaps).toEqual([]);
  });

  it("keeps its rows when lines only set off its header and its total", async () => {
    const rules = [700, 670, 610, 580].map((y) => `50 ${y} m 410 ${y} l S `).join("");
    const rows = [HEADER, ["A", "Fire", "Ann"], ["B", "Flood", "Bo"], ["Total", "2", "2"]];
    expect((await readPages([rules + table(rows, false)])).text).toContain("| A | Fire | Ann |\n| B | Flood | Bo |");
  });

  it("is not seen in clauses whose numbers hang before them", async () => {
    const clauses = text("5.1") + text("Review", 90) + text("(a)", 50, 688) + text("yearly", 90, 688);
    expect((await readPages([clauses])).text).toBe("5.1 Review\n(a) yearly");
  });

  it("mends a row that a page break cuts", async () => {
    const { text: served, tableReport } = await paged(table(FIRST), table([["", "in the cellar", ""]]));
    expect(served).toContain(`${START}| R-2 | Flood in the cellar | Bo |\n\n`);
    expect(tableReport).toMatchObject({ gaps: [], unowned: { count: 0 } });
  });

  it("takes a form field for its cell's value, and a crossed-out owner for none", async () => {
    const annotations = "<< /Subtype /Widget /FT /Tx /T (owner) /V (Bo) /Rect [292 612 408 638] >>";
    const page = `${table([...FIRST.slice(0, 2), ["R-2", "Flood", ""]])} 294 661 m 312 661 l S`;
    const { text: served, tableReport } = await readPages([page], { annotations });
    expect(served).toContain("| ~~Ann~~ |\n| R-2 | Flood | Bo |");
    expect(tableReport.unowned.first).toEqual([{ where: expect.stringContaining("R-1") }]);
  });

  it("is not checked when its spacing leaves its rows in doubt", async () => {
    const { tableReport } = await paged(table([...FIRST, ["", "and fire", "Cy"]], false));
    expect(tableReport.ran).toEqual([]);
    expect(tableReport.gaps[0].reason).toContain("the table on page 1 could not be read");
  });
});

it("keeps a raised figure apart from the number before it", async () => {
  const raised = "BT /F 6 Tf 92 704 Td (12) Tj ET ";
  expect(await readPages([text("Over 10") + raised + text("rows", 105)])).toMatchObject({
    text: "Over 10^12 rows",
    notices: [],
  });
});

it("makes one row of a header with merged cells", async () => {
  const box = (words, x, y, width, height) =>
    `${x} ${y - height} ${width} ${height} re S ${text(words, x + 4, y - 12)}`;
  const header =
    box("ID", 50, 760, 120, 60) +
    box("Plan", 170, 760, 240, 30) +
    box("Owner", 170, 730, 120, 30) +
    box("Due", 290, 730, 120, 30);
  const read = await readPages([header + table([["R1", "IT", "2020-01-31"]])]);
  expect(read.text).toBe("| ID | Plan / Owner | Plan / Due |\n| --- | --- | --- |\n| R1 | IT | 2020-01-31 |");
  expect(read.notices).toEqual([]);
});
