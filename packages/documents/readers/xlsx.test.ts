import { describe, expect, it } from "vitest";
import { DXF, relations, rule, workbook } from "../../../test/support/compliance/workbook.ts";
import { Notices } from "../notices.ts";
import { read } from "../read.ts";
import { inspectTables } from "../tables/inspect.ts";
import { readXlsx } from "./xlsx.ts";

const readSheet = (sheet, options?) => read({ bytes: workbook({ Risks: sheet }, options), filename: "a.xlsx" }, {});
const lines = (text: string) => text.split("\n").filter((line) => line && !/^(## |\| ---)/.test(line));
const told = ({ notices }) => notices.map(({ code, excerpt }) => [code, excerpt]);
const unowned = ({ tableReport }) => tableReport.unowned.first.map(({ where }) => where.split(" ")[1]);
const struck = (value) => ({ value, struck: true });
const SENTENCE = "Two of the critical findings are still open.";
const HEADER = ["ID", "Risk", "Owner", "Score"];

async function served(cell, { after = "", ...options } = {}) {
  const result = await readSheet(
    {
      rows: [
        ["Name", "Value"],
        ["Closed", cell],
      ],
      after,
    },
    options,
  );
  return { cell: lines(result.text)[1].replace(/^\| Closed \| | \|$/g, ""), told: told(result) };
}

describe("a workbook's cell", () => {
  it.each([
    [1.5, "[h]:mm", "36:00"],
    [3, 46, "72:00:00"],
    [0.75, 18, "6:00 PM"],
    [0.3333, 9, "33%"],
    [-1234.5, '"£"#,##0.00;("£"#,##0.00)', "(£1,234.50)"],
    [1234.5, "#,##0.00 [$€-407]", "1,234.50 €"],
    [7, '"R-"000', "R-007"],
    [5.1, "0.00", "5.10"],
    [123_456_789_012, 0, "123456789012"],
    ["x", '"Ref "@', "Ref x"],
    [46_054.4, "dd/mm/yy", "2026-02-01"],
    [46_054.5, 'd mmm yyyy h:mm "UTC"', "2026-02-01T12:00:00 UTC"],
    [46_054, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2026-02-01"],
    [46_054, 31, "2026-02-01"],
    [46_054, "mmm-yy", "2026-02"],
    [46_054, "dddd", "Sunday"],
    [40_180, "yy\\.m\\.d;@", "10.1.2"],
    [0, 'dd/mm/yyyy;;"none"', "none"],
    [0, "0;-0;", ""],
    [true, 0, "TRUE"],
    ["a_x000D_b", 0, "a b"],
  ])("shows %s under the format %s as %s", async (value, format, cell) => {
    expect(await served({ value, format })).toEqual({ cell, told: [] });
  });

  it("counts dates from 1904 where the workbook does, but not durations", async () => {
    expect((await served({ value: 44_592, format: 14 }, { from1904: true })).cell).toBe("2026-02-01");
    expect((await served({ value: 1.5, format: "[h]:mm" }, { from1904: true })).cell).toBe("36:00");
  });

  it("is found by its place if it has no address", async () => {
    const row = (...values) => `<row>${values.map((value) => `<c t="str"><v>${value}</v></c>`).join("")}</row>`;
    const parts = {
      "xl/worksheets/sheet0.xml": `<worksheet><sheetData>${row("a", "b")}${row("c", "d")}</sheetData></worksheet>`,
    };
    expect(lines((await readSheet([], { parts })).text)).toEqual(["| a | b |", "| c | d |"]);
  });

  it.each([
    [struck(365), "", "~~365~~"],
    [
      {
        runs: [
          ["365", true],
          ["90", false],
        ],
      },
      "",
      "~~365~~90",
    ],
    [{ runs: [["365", false]], struck: true }, "", "365"],
    ["~~3*4*5~~", "", "\\~\\~3\\*4\\*5\\~\\~"],
    [365, rule("B1:B9", '$A1="closed"'), "~~365~~"],
    [365, rule("B1:B9", '$A1="Open"'), "365"],
    [365, rule("B:B", "300", "struck", { operator: "greaterThan" }), "~~365~~"],
    [365, rule("B2", 'NOT(ISERROR(SEARCH("los",A2)))'), "~~365~~"],
    [365, rule("B2", "TRUE") + rule("B2", "TRUE", "red", { more: 'priority="1" stopIfTrue="1"' }), "365"],
  ])("is marked as crossed out only where it is (%#)", async (given, after, cell) => {
    expect(await served(given, { after })).toEqual({ cell, told: [] });
  });

  it.each([
    rule("B2", "B2<TODAY()"),
    rule("B2", "Other!A1=1"),
    `<conditionalFormatting sqref="B2"><cfRule type="duplicateValues" dxfId="${DXF.struck}"/></conditionalFormatting>`,
  ])("gets a notice if a rule that cannot be worked out may cross it out (%#)", async (after) => {
    expect(await served(365, { after })).toEqual({ cell: "365", told: [["maybe_crossed_out", "365"]] });
  });

  const white = { value: "High", white: true };
  it.each([
    [white, "", true],
    [white, rule("B2", '"High"', "red", { operator: "equal" }), false],
    [white, rule("B2", '"Low"', "red", { operator: "equal" }), true],
    [white, rule("B2", "TODAY()>0", "red"), false],
    ["High", rule("B2", "TRUE", "white"), true],
    [{ value: "High", format: ";;;" }, "", true],
  ])("is hidden text only if it cannot be seen (%#)", async (given, after, hidden) => {
    expect(await served(given, { after })).toEqual({ cell: "High", told: hidden ? [["hidden_text", "High"]] : [] });
  });

  it("is not hidden text in white on a table style's header", async () => {
    const parts = { "xl/tables/t.xml": '<table ref="A1:B2"><tableStyleInfo name="TableStyleMedium2"/></table>' };
    const rows = [
      [white, "b"],
      [{ value: "body", white: true }, "d"],
    ];
    expect(told(await readSheet({ rows, related: [["table", "tables/t.xml"]] }, { parts }))).toEqual([
      ["hidden_text", "body"],
    ]);
  });
});

describe("what a workbook holds outside its cells", () => {
  const shape = (words) => `<wsDr><from><col>4</col></from><sp><p><r><t>${words}</t></r></p></sp></wsDr>`;
  const rows = [HEADER, ["R1", "Fire", "Ops", 3]];

  it.each([
    [
      "drawing",
      "drawings/d.xml",
      shape("R1 is accepted"),
      'A text box, shape or picture on sheet "Risks"',
      "R1 is accepted",
    ],
    ["vmlDrawing", "drawings/d.vml", "<xml><v:textbox><div>Agreed<br></div></v:textbox></xml>", "A control", "Agreed"],
    ["oleObject", "embeddings/o.bin", "binary", 'An embedded object on sheet "Risks"', undefined],
    ["novelty", "novelty/n.xml", "<n><m>Two are open</m></n>", 'The part "xl/novelty/n.xml" on sheet', "Two are open"],
    ["", "broken.xml", "<n><m></n>", 'The part "xl/broken.xml" cannot be read', undefined],
    ["drawing", "drawings/d.xml", `<pic><cNvPr descr="${SENTENCE}"/></pic>`, "picture", SENTENCE],
    ["", "orphan.xml", "<n>Two are open</n>", 'The part "xl/orphan.xml"', "Two are open"],
  ])("is reported with its place: %s %s", async (kind, path, xml, where, excerpt) => {
    const { notices } = await readSheet(
      { rows, related: kind ? [[kind, path]] : [] },
      { parts: { [`xl/${path}`]: xml } },
    );
    expect(notices).toEqual([{ code: "text_left_out", message: expect.stringContaining(where), excerpt }]);
  });

  it("includes a chart's own labels, but neither its title, which is served, nor its copy of the cells", async () => {
    const parts = {
      "xl/drawings/d.xml": "<wsDr/>",
      "xl/drawings/_rels/d.xml.rels": relations([["chart", "../charts/c.xml"]]),
      "xl/charts/c.xml": `<chart><title>${shape("Open risks")}</title>${shape("Trend")}<numRef><f>Risks!D2</f><pt><v>3.0001</v></pt></numRef></chart>`,
    };
    const result = await readSheet({ rows, related: [["drawing", "drawings/d.xml"]] }, { parts });
    expect(told(result)).toEqual([["text_left_out", "Trend"]]);
    expect(result.text).toMatch(/\n\nChart on sheet "\w+": Open risks$/);
  });

  it("includes an unknown element and a value under a merged cell, but no footer, which is served", async () => {
    const after =
      "<headerFooter><oddFooter>&amp;L&amp;BDraft&amp;RPage &amp;P of &amp;N</oddFooter></headerFooter><new>Later</new>";
    const result = await readSheet({ rows, merged: ["B2:C2"], after });
    expect(told(result)).toEqual(["Ops", "Later"].map((words) => ["text_left_out", words]));
    expect(result.text).toMatch(/\n\nPage footer: Draft$/);
  });

  it("includes a thread of comments, once", async () => {
    const parts = {
      "xl/comments1.xml":
        '<comments><authors><author>tc={1}</author></authors><comment ref="A2" authorId="0"><t>Copy</t></comment></comments>',
      "xl/thread.xml": '<all><threadedComment ref="A2"><text>Not agreed</text></threadedComment></all>',
    };
    const related = [
      ["comments", "comments1.xml"],
      ["threadedComment", "thread.xml"],
    ];
    expect(told(await readSheet({ rows, related }, { parts }))).toEqual([["comment", "Not agreed"]]);
  });

  it("raises no notice for metadata, page numbers, unused strings or macros", async () => {
    const after = `<headerFooter><oddHeader>&amp;C&amp;"Arial,Bold"&amp;12&amp;A</oddHeader><oddFooter>Page &amp;P</oddFooter></headerFooter>
      <dataValidations><dataValidation sqref="C2"><formula1>"Ops,Legal"</formula1></dataValidation></dataValidations>`;
    const parts = { "docProps/core.xml": "<core><title>Ours</title></core>", "xl/vbaProject.bin": "Sub Auto_Open()" };
    expect(told(await readSheet({ rows, after }, { parts, unusedStrings: ["Old"] }))).toEqual([]);
  });

  it("includes a formula with no result, which keeps the checks from passing only if they need it", async () => {
    const score = await readSheet([HEADER, ["R1", "Fire", "Ops", { formula: "1+2" }]]);
    expect([told(score), score.tableReport.gaps]).toEqual([[["text_left_out", "=1+2"]], []]);
    const owner = await readSheet([HEADER, ["R1", "Fire", { formula: "People!A1" }, 3]]);
    expect(owner.tableReport.gaps).toContainEqual({ check: "owner", reason: expect.stringContaining("row 2") });
    const { tables } = readXlsx(
      workbook({
        Risks: [
          ["ID", "Lead"],
          ["R1", { formula: "People!A1" }],
        ],
      }),
      new Notices(),
    );
    expect(inspectTables(tables, { ownerColumn: "Lead" }).gaps).toMatchObject([{ check: "owner" }]);
  });
});

it("does not serve as a result the 0 that a library stored for Excel to replace", async () => {
  const zero = { formula: "1+2", value: 0 };
  const result = await readSheet([HEADER, ["R1", "Fire", "Ops", zero], ["", "", "", zero]], { recalculates: true });
  expect(lines(result.text).slice(1)).toEqual(["| R1 | Fire | Ops | =1+2 |", "|  |  |  | 0 |"]);
  expect(told(result)).toEqual([["text_left_out", "=1+2"]]);
});

describe("a sheet's tables", () => {
  it("start below a title that has a second cell, in any language", async () => {
    const rows = [
      ["Register", "", "", "", "v1"],
      ["Nr.", "Risiko", "Wer", "Wann", "Wie"],
      [1, "Feuer", "IT", "Mai", "Übung"],
    ];
    expect((await readSheet(rows)).text).toContain("\n\n| Nr. | Risiko | Wer | Wann | Wie |\n| ---");
  });

  it("give the checks no crossed-out value or row", async () => {
    const score = { formula: "Scores!A1", value: 4 };
    const result = await readSheet([HEADER, ["R1", "Fire", struck("Ops"), 3], [struck("R1"), score, "", score]]);
    expect([unowned(result), result.tableReport.repeated.count]).toEqual([["2"], 0]);
  });

  it("give the checks no unused row, but every row that formulas bring from another sheet", async () => {
    const unused = [
      { formula: "A2+1", value: 2 },
      { formula: 'IF(D3>5,"High","Low")', value: "Low" },
      "",
      { formula: "E3*2", value: 0 },
    ];
    const brought = ["R9", "Theft", 0].map((value) => ({ formula: "Data!A1", value }));
    expect(unowned(await readSheet([HEADER, [1, "Fire", "Ops", 3], unused, brought]))).toEqual(["4"]);
  });

  it("give the checks no row of which the template holds only the id", async () => {
    const ready = (row) => [
      `R${row}`,
      { formula: `IF(D${row}>5,"High","Low")`, value: "Low" },
      "",
      { formula: `E${row}*2`, value: 0 },
    ];
    expect(unowned(await readSheet([HEADER, ["R1", "Fire", "", 3], ready(3), ready(4)]))).toEqual(["2"]);
  });

  it("keep a merged owner for each of its rows, and join a header of two rows", async () => {
    const rows = [
      ["ID", "Risk", "Treatment", "", "Risk"],
      ["", "", "Action", "Cost", "Owner"],
      ["R1", "Fire", "Drill", 1, "Ops"],
      ["R2", "Flood", "Move", 2],
    ];
    const result = await readSheet({ rows, merged: ["A1:A2", "B1:B2", "C1:D1", "E3:E4"] });
    expect(lines(result.text)).toEqual([
      "| ID | Risk | Treatment / Action | Treatment / Cost | Risk / Owner |",
      "| R1 | Fire | Drill | 1 | Ops |",
      "| R2 | Flood | Move | 2 |  |",
    ]);
    expect([result.tableReport.ran, unowned(result)]).toEqual([["owner", "id"], []]);
  });

  it("join a header of two rows in which only the groups are merged", async () => {
    const rows = [
      ["Risk", "Likelihood", "", "", "Risk"],
      ["", "Low", "Medium", "High", "Owner"],
      ["Fire", "X", "", "", "Ops"],
    ];
    expect(lines((await readSheet({ rows, merged: ["B1:D1"] })).text)).toEqual([
      "| Risk | Likelihood / Low | Likelihood / Medium | Likelihood / High | Risk / Owner |",
      "| Fire | X |  |  | Ops |",
    ]);
  });

  it("each have their own header, one below another", async () => {
    const { text } = await readSheet([
      HEADER,
      ["R1", "Fire", "Ops", 3],
      [],
      ["R2", "Flood", "Ops", 1],
      [],
      ["# Actions"],
      ["ID", "Owner", "Due"],
      ["A1", "IT", "Q1"],
    ]);
    expect(text.split("\n\n").map((block) => lines(block).length)).toEqual([0, 3, 1, 2]);
    expect(text).toContain("\\# Actions\n\n| ID | Owner | Due |\n| ---");
  });

  it("are each checked when they stand side by side, and stay one across a mere spacer", async () => {
    const apart = await readSheet([
      ["ID", "Owner", "", "ID", "Action", "Owner"],
      ["R1", "Ops", "", "A1", "Drill"],
      ["", "", "", "A2", "Move", "IT"],
    ]);
    expect(lines(apart.text).slice(0, 3)).toEqual(["| ID | Owner |", "| R1 | Ops |", "| ID | Action | Owner |"]);
    expect(unowned(apart)).toEqual(["2"]);
    const spaced = await readSheet([
      ["ID", "Risk", "", "Owner", "Score"],
      ["R1", "Fire", "", "Ops", 3],
    ]);
    expect(lines(spaced.text)).toEqual(["| ID | Risk | Owner | Score |", "| R1 | Fire | Ops | 3 |"]);
  });
});

it.each([
  ["application/vnd.ms-excel.sheet.macroEnabled.12", "", "application/vnd.ms-excel.sheet.macroenabled.12"],
  ["application/octet-stream", "Risks.XLSM", "application/vnd.ms-excel.sheet.macroenabled.12"],
  ["application/vnd.ms-excel", "risks.xltm", "application/vnd.ms-excel.template.macroenabled.12"],
  [undefined, "risks.xltx", "application/vnd.openxmlformats-officedocument.spreadsheetml.template"],
])("reads %s %s as a workbook, and keeps its type", async (contentType, filename, mediaType) => {
  const bytes = workbook({ Risks: [HEADER, ["R1", "Fire", "Ops", 3]] });
  expect(await read({ bytes, contentType, filename }, {})).toMatchObject({
    mediaType,
    text: expect.stringContaining("| R1 |"),
  });
});

it("keeps a raised figure apart from the number before it, and out of the checks", async () => {
  const raised = (text, figure) =>
    `<c t="inlineStr"><is><r><t>${text}</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>${figure}</t></r></is></c>`;
  const cells = (...texts) => texts.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join("");
  const xml = `<worksheet><sheetData><row>${cells("Status", "Loss", "Due")}</row>
    <row>${cells("Open")}${raised(10, 3)}${raised("2020-01-31", 1)}</row></sheetData></worksheet>`;
  const { text, tableReport } = await readSheet([], { parts: { "xl/worksheets/sheet0.xml": xml } });
  expect(text).toContain("| Open | 10^3 | 2020-01-31^1 |");
  expect(tableReport.openByDay).toEqual({ "2020-01-31": 1 });
});
