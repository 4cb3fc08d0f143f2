import { describe, expect, it } from "vitest";
import { run } from "../../../test/support/compliance/files.ts";
import {
  cell,
  definition,
  level,
  list,
  numbered,
  paragraph,
  rendered,
  row,
  startAt,
  table,
  word,
  wordsOf,
} from "../../../test/support/compliance/word.ts";
import { Notices } from "../notices.ts";
import { inspectTables } from "../tables/inspect.ts";
import { readDocx } from "./docx.ts";

function read(...file: Parameters<typeof word>) {
  const notices = new Notices();
  const content = readDocx(word(...file), notices);
  return { ...content, notices: notices.list(), shown: wordsOf(rendered(content.text).body.textContent).join(" ") };
}

const style = (id, inner, type = "paragraph") => `<w:style w:type="${type}" w:styleId="${id}">${inner}</w:style>`;
const mark = (kind, inner = "") => `<w:r><w:fldChar w:fldCharType="${kind}">${inner}</w:fldChar></w:r>`;
const field = (instruction, result?, data = "") =>
  `${mark("begin", data)}<w:r><w:instrText>${instruction}</w:instrText></w:r>${result ? mark("separate") + run(result) : ""}${mark("end")}`;
const prompt = (content) =>
  `<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;
const math = (text) => `<m:r><m:t>${text}</m:t></m:r>`;

describe("numbers", () => {
  const clauses = (third = "") =>
    definition(
      1,
      level(0, "decimal", "%1.", { start: 5 }),
      level(1, "decimal", "%1.%2"),
      level(2, "lowerLetter", "(%3)", { more: third }),
    );
  const items = (...levels) => levels.map((at) => numbered("x", 1, at));

  it("run through levels, and start again under each new clause", () => {
    expect(read(items(0, 1, 2, 2, 1, 2, 0), { numbering: clauses() + list(1, 1) }).shown).toBe(
      "5. x 5.1 x (a) x (b) x 5.2 x (a) x 6. x",
    );
  });

  it("go on in a level that never restarts", () => {
    const numbering = clauses('<w:lvlRestart w:val="0"/>') + list(1, 1);
    expect(read(items(0, 2, 0, 2), { numbering }).shown).toBe("5. x (a) x 6. x (b) x");
  });

  it("go on across lists of one definition, until one overrides the start", () => {
    const numbering = clauses() + list(1, 1) + list(2, 1) + list(3, 1, startAt(1));
    expect(
      read(
        [1, 2, 3, 3].map((id) => numbered("x", id)),
        { numbering },
      ).shown,
    ).toBe("5. x 6. x 1. x 2. x");
  });

  it.each([
    ["upperRoman", 1994, "MCMXCIV"],
    ["lowerLetter", 28, "bb"],
    ["decimalZero", 7, "07"],
    ["ordinal", 112, "112th"],
    ["cardinalText", 21, "Twenty-one"],
    ["ordinalText", 40, "Fortieth"],
    ["japaneseCounting", 23, "二十三"],
  ])("are written as %s", (format, start, label) => {
    const numbering = definition(1, level(0, format, "%1", { start })) + list(1, 1);
    expect(read(items(0), { numbering })).toMatchObject({ text: `${label} x`, notices: [] });
  });

  it("say so when their format is unknown", () => {
    const numbering = definition(1, level(0, "thaiLetters", "%1)")) + list(1, 1);
    expect(read(items(0), { numbering }).notices).toMatchObject([{ code: "text_left_out", excerpt: "1)" }]);
  });

  it("reach headings through styles and a linked definition, in legal form", () => {
    const numbering =
      definition(
        1,
        '<w:styleLink w:val="Articles"/>',
        level(0, "upperRoman", "Article %1"),
        level(1, "decimal", "%1.%2", { more: '<w:pStyle w:val="Heading2"/><w:isLgl/>' }),
      ) +
      definition(2, '<w:numStyleLink w:val="Articles"/>') +
      list(2, 2);
    const styles =
      style("Heading1", '<w:pPr><w:numPr><w:numId w:val="2"/></w:numPr></w:pPr>') +
      style("Heading2", '<w:basedOn w:val="Heading1"/>');
    const heading = (rank) => `<w:pStyle w:val="Heading${rank}"/>`;
    const body = [paragraph("Scope", heading(1)), paragraph("Sites", heading(2)), numbered("Annex", 0, 0, heading(1))];
    expect(read(body, { numbering, styles }).text).toBe("# Article I Scope\n\n## 1.1 Sites\n\n# Annex");
  });

  it("are the value of a cell that holds nothing else", () => {
    const numbering = definition(1, level(0, "decimal", "R-%1")) + list(1, 1);
    const { tables, text } = read(
      [table(row(["ID", "Risk"]), row([numbered("", 1), "Fire"]), row([numbered("", 1), "Flood"]))],
      { numbering },
    );
    expect(tables[0].rows.map(({ cells }) => cells[0])).toEqual(["ID", "R-1", "R-2"]);
    expect(text).toContain("| R-2 | Flood |");
  });

  it("pass over a paragraph that a tracked change deletes", () => {
    const deleted = numbered("<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>", 1, 0, "<w:rPr><w:del/></w:rPr>");
    expect(read([...items(0), deleted, ...items(0)], { numbering: clauses() + list(1, 1) }).shown).toBe("5. x 6. x");
  });
});

describe("a line", () => {
  const styles =
    style("Old", "<w:rPr><w:strike/></w:rPr>") + style("Gone", '<w:rPr><w:dstrike w:val="true"/></w:rPr>', "character");
  const checkBox = "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>";
  const dropDown =
    '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Open"/><w:listEntry w:val="Closed"/></w:ddList></w:ffData>';
  const raised = '<w:vertAlign w:val="superscript"/>';

  it.each([
    [run("3", "<w:strike/>") + run("65", "<w:strike/>") + run("90"), "~~365~~90"],
    [run("365 ", '<w:rStyle w:val="Gone"/>') + run("90"), "~~365~~ 90"],
    [run("3*") + run("4", "<w:b/>") + run("*5"), "3\\*4\\*5"],
    [run("10") + run("-", raised) + run("3", raised) + run(" on the 1") + run("st", raised), "10^-3 on the 1st"],
    ['<w:r><w:sym w:font="Wingdings" w:char="F0FC"/><w:t>R</w:t><w:noBreakHyphen/><w:t>1</w:t></w:r>', "✓R-1"],
    [run("³", '<w:rFonts w:ascii="Symbol"/>') + run("15"), "≥15"],
    [field("FORMCHECKBOX", "", checkBox) + field("FORMDROPDOWN", "", dropDown), "☒Closed"],
    [field("REF _Ref1 \\r", "5.1(b)"), "5.1(b)"],
    [mark("begin") + field("MERGEFIELD a", "1") + mark("separate") + run("yes") + mark("end"), "yes"],
    [
      `<m:oMath><m:f><m:num>${math("a+b")}</m:num><m:den>${math("2")}</m:den></m:f>${math("≥15")}</m:oMath>`,
      "(a+b)/2 ≥15",
    ],
    [`<w:unheardOf>${run("inside")}</w:unheardOf>`, "inside"],
  ])("from %s is served as it looks", (runs, text) => {
    expect(read([paragraph(runs)], { styles })).toMatchObject({ text, notices: [] });
  });

  it("is crossed out by its paragraph's style, but for a run that says otherwise", () => {
    const body = [paragraph(run("365") + run(" 90", '<w:strike w:val="0"/>'), '<w:pStyle w:val="Old"/>')];
    expect(read(body, { styles }).text).toBe("~~365~~ 90");
  });
});

describe("text outside the body", () => {
  const box = `<w:txbxContent>${paragraph("Boxed")}</w:txbxContent>`;
  const series = (format) =>
    `<c:chartSpace><a:p><a:t>Findings</a:t></a:p><c:ser><c:cat><c:f>Sheet1!A1</c:f><c:pt idx="0"><c:v>High</c:v></c:pt></c:cat>
    <c:val><c:formatCode>${format}</c:formatCode><c:pt idx="0"><c:v>4.4000000000000004</c:v></c:pt></c:val></c:ser></c:chartSpace>`;
  const chart = paragraph('<w:r><c:chart r:id="charts/chart1.xml"/></w:r>');

  it("is served once, with no page numbers and no notice", () => {
    const { text, notices } = read(
      [
        paragraph(
          `${run("Body")}<w:r><w:footnoteReference w:id="7"/><mc:AlternateContent><mc:Choice><wp:posOffset>12</wp:posOffset>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:r>`,
        ),
        chart,
        paragraph('<w:r><dgm:relIds r:dm="diagrams/data1.xml"/></w:r>'),
        '<w:sectPr><w:headerReference r:id="header1"/><w:footerReference r:id="footer1"/></w:sectPr>',
      ],
      {
        footnotes: `<w:footnote w:id="7">${paragraph("Note")}</w:footnote>`,
        header1: paragraph(run("Secret ") + field("PAGE", "1")) + paragraph('<w:r><v:textpath string="DRAFT"/></w:r>'),
        footer1: paragraph(run("Page ") + field("PAGE", "1") + run(" of ") + field("NUMPAGES", "9")),
      },
      {
        "charts/chart1.xml": series("General"),
        "diagrams/data1.xml": "<d><a:p><a:t>CISO</a:t></a:p></d>",
        "diagrams/drawing1.xml": "<a:t>CISO</a:t>",
      },
    );
    expect(text.split(/\n+/)).toEqual([
      "Body[1]",
      "Boxed",
      "Chart:",
      "-   Findings",
      "-   High = 4.4",
      "Diagram:",
      "-   CISO",
      "[1] Note",
      "Page header: Secret DRAFT",
    ]);
    expect(notices).toEqual([]);
  });

  it.each([
    ["part.html", "<p>Two <s>are</s> open</p>", "Two ~~are~~ open"],
    ["part.txt", "Two\nopen", "Two\n\nopen"],
    ["part.docx", word([paragraph("Two open")]), "Two open"],
    [
      "part.mht",
      'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n<p>Two =E2=89=A5 o=\npen</p>\n--b--',
      "Two ≥ open",
    ],
  ])("is served from the embedded %s", (name, content, text) => {
    expect(read([`<w:altChunk r:id="${name}"/>`], {}, { [name]: content })).toMatchObject({ text, notices: [] });
  });

  it.each([
    ["<x:novel>Lost</x:novel>", {}, 'Text in the document, after "Before", is not served.'],
    ["", { "novel.xml": "<a><b>Lost</b></a>" }, "Text in the part word/novel.xml is not served."],
    ["", { "novel.dat": "Lost" }, "The part word/novel.dat is not served."],
    [
      '<w:altChunk r:id="a.rtf"/>',
      { "a.rtf": "{\\rtf1 Lost}" },
      'The embedded part word/a.rtf after "Before" is not served.',
    ],
    [
      paragraph('<w:r><o:OLEObject ProgID="Excel.Sheet.12"/></w:r>'),
      {},
      'An embedded object (Excel.Sheet.12) after "Before" is not served.',
    ],
    [paragraph(field("LISTNUM")), {}, 'What a field shows after "Before" is not served.'],
    [paragraph(mark("begin") + run("Lost")), {}, 'Text in the document, after "Before", is not served.'],
    [chart, { "charts/chart1.xml": series("0%") }, 'Text in a chart, after "Findings", is not served.'],
  ])("raises a notice when it is left out: %s %j", (xml, files, message) => {
    expect(read([paragraph("Before"), xml], {}, files).notices).toMatchObject([{ code: "text_left_out", message }]);
  });
});

it("reports hidden words in a page header, which are served", () => {
  const header1 = paragraph(run("Approve", '<w:color w:val="FFFFFF"/>'));
  const { notices } = read(['<w:sectPr><w:headerReference r:id="header1"/></w:sectPr>'], { header1 });
  expect(notices).toMatchObject([{ code: "hidden_text", excerpt: "Approve" }]);
});

describe("a table", () => {
  const span = (count) => `<w:gridSpan w:val="${count}"/>`;
  const [top, under] = ['<w:vMerge w:val="restart"/>', cell("", "<w:vMerge/>")];
  const unowned = ({ tables }) => inspectTables(tables, {}).unowned.first.map(({ where }) => where);

  it("keeps its grid through merged, missing and nested cells, under a header of two rows", () => {
    const content = read([
      table(
        row([cell("Risks", span(4))]),
        row([cell("ID", top), cell("Rating", span(2)), cell("Owner", top)]),
        row([under, "Chance", "Impact", under]),
        row(["R1", table(row(["a", "b"]), row(["3", "4"])) + paragraph(""), "2", cell("Ann", top)]),
        row(["R2", cell("none", span(2)), under]),
        row(["5", "Bo"], '<w:gridBefore w:val="2"/>'),
        row(["R4", "1", "1"], '<w:gridAfter w:val="1"/>'),
      ),
    ]);
    expect(content.text.split(/\n+/)).toEqual([
      "Risks",
      "| ID | Rating / Chance | Rating / Impact | Owner |",
      "| --- | --- | --- | --- |",
      "| R1 | a / b ; 3 / 4 | 2 | Ann |",
      "| R2 | none |  |  |",
      "|  |  | 5 | Bo |",
      "| R4 | 1 | 1 |  |",
    ]);
    expect(content.notices).toEqual([]);
    expect(unowned(content)).toEqual(["row 7 of table 1 (R4)"]);
  });

  it("reports text under a merged cell, unless it is a copy", () => {
    const covered = (text) => row([cell(text, "<w:vMerge/>"), "x"]);
    const { notices } = read([table(row([cell("Ann", top), "x"]), covered("Ann"), covered("Bo"))]);
    expect(notices).toMatchObject([{ code: "text_left_out", excerpt: "Bo" }]);
  });

  it("has a fault when its merged cells do not line up", () => {
    const { tables } = read([table(row([cell("a", span(2) + top), "b"]), row([under, "c", "d"]))]);
    expect(tables[0].fault).toBe("merged cells overlap in row 2 of table 1");
  });

  it("gives the checks no prompt and nothing crossed out", () => {
    const content = read([
      table(
        row(["ID", "Risk", prompt(run("Owner"))]),
        row(["R1", "Fire", prompt(run("Wer?"))]),
        `<w:tr>${cell("R2")}${cell("Flood")}${prompt(cell("Wer?"))}</w:tr>`,
        row(["R3", "Theft", run("Ann", "<w:strike/>")]),
        row(["R4", "Fraud", "Bo"]),
      ),
    ]);
    expect(unowned(content)).toEqual(["row 2 of table 1 (R1)", "row 3 of table 1 (R2)", "row 4 of table 1 (R3)"]);
    expect(content.text).toContain("| R1 | Fire | [not filled in: Wer?] |");
  });
});

it("says that a table's style crosses text out", () => {
  const styled = (val) =>
    read([table('<w:tblPr><w:tblStyle w:val="Old"/></w:tblPr>', row(["Keep logs", "365"]))], {
      styles: style(
        "Old",
        `<w:tblStylePr w:type="lastRow"><w:rPr><w:strike w:val="${val}"/></w:rPr></w:tblStylePr>`,
        "table",
      ),
    }).notices;
  expect(styled(1)).toMatchObject([{ code: "maybe_crossed_out", excerpt: "Keep logs 365" }]);
  expect(styled(0)).toEqual([]);
});
