import { execFileSync } from "node:child_process";
import { deflateSync } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { DOCX, docx, PDF, pdf, run, XLSX, xlsx } from "../support/compliance/files.ts";
import { assemble, onContent } from "../support/compliance/filing.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
const SLUG = "risk-register";
const HTML = "text/html";
let acme;
let host;

beforeAll(async () => {
  acme = await product.tenant({ cast: { author: ["author"] } });
  host = await acme.author.host();
});

const read = async (uri) => (await host.readResource({ uri })).contents[0];

async function upload(content, type) {
  const { status, body } = await acme.author.upload(SLUG, content, { type });
  expect(status, body.detail).toBe(200);
  const { text, mimeType } = await read(`compliance://documents/${SLUG}`);
  return { ...body, text, mimeType, said: body.notices.map(({ code, excerpt }) => [code, excerpt]) };
}

const paragraph = (...runs) => ({ xml: `<w:p>${runs.join("")}</w:p>` });

describe("extraction", () => {
  it("keeps a Word file's headings, lists, tables and field results, and its bytes", async () => {
    const bytes = docx([
      { heading: "1. Scope" },
      paragraph(
        run("All "),
        run("snake_case [systems]", "<w:b/>"),
        `<w:fldSimple w:instr="DATE">${run(" today")}</w:fldSimple>`,
      ),
      paragraph("<w:r><w:instrText>FORMTEXT</w:instrText></w:r>"),
      { bullet: "Laptops" },
      {
        table: [
          ["Id", "Risk"],
          ["R-1", "a | b"],
        ],
      },
    ]);
    expect(await upload(bytes, DOCX)).toMatchObject({
      mimeType: "text/markdown",
      notices: [],
      text: "# 1. Scope\n\nAll snake_case [systems] today\n\n-   Laptops\n\n| Id | Risk |\n| --- | --- |\n| R-1 | a \\| b |",
    });
    expect((await acme.author.api("GET", `/documents/${SLUG}/content`)).bytes).toEqual(bytes);
  });

  it("keeps a Word file's clause numbers, raised figures and struck words apart", async () => {
    const numbering = `<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`;
    const between = paragraph(
      run("RTO 4"),
      run("1", '<w:vertAlign w:val="superscript"/>'),
      run(" "),
      run("days", "<w:dstrike/>"),
    );
    const { text } = await upload(
      docx([{ bullet: "First" }, between, { bullet: "Second" }, { bullet: "Third" }], { numbering }),
      DOCX,
    );
    expect(text).toBe("1.  First\n\nRTO 4^1 ~~days~~\n\n2.  Second\n3.  Third");
  });

  it.each([
    ["<p>Shown</p><dialog>unseen</dialog>", HTML],
    ['<p>Shown</p><p style="clip: rect(0, 0, 0, 0)">unseen</p>', HTML],
    ['<p>Shown</p><p style="transform:scale(0)">unseen</p>', HTML],
    ['Shown [here](https://example.com "unseen")', "text/markdown"],
    ['Shown\n\n[ref]: https://example.com "unseen"', "text/markdown"],
  ])("reports the hidden words in %s", async (content, type) => {
    expect((await upload(content, type)).said).toEqual([["hidden_text", "unseen"]]);
  });

  it("takes a status that only begins like a closed one for open", async () => {
    const rows = ["Approved - in progress", "Completed 20%", "Completed 100%"].map(
      (status, index) => `R-${index},CISO,${status},2020-01-31`,
    );
    await upload(`id,owner,status,due\n${rows.join("\n")}`, "text/csv");
    const said = onContent((await assemble(host)).findings).map(({ message }) => /R-\d/.exec(message)?.[0]);
    expect(said).toEqual(["R-0", "R-1"]);
  });

  it("gives a workbook's cells as a person sees them", async () => {
    const rows = [
      ["Risks"],
      [],
      ["Due", "Seen", "Share", "Sum", "Lookup"],
      [
        new Date("2026-02-01"),
        new Date("2026-02-01T09:10Z"),
        { value: 0.07, style: "percent" },
        0.1 + 0.2,
        { error: "#N/A" },
      ],
    ];
    expect((await upload(xlsx({ Q3: rows }), XLSX)).text).toBe(
      "## Q3\n\nRisks\n\n| Due | Seen | Share | Sum | Lookup |\n| --- | --- | --- | --- | --- |\n" +
        "| 2026-02-01 | 2026-02-01T09:10:00 | 7% | 0.3 | #N/A |",
    );
  });

  it("finds a PDF's headings, lists and tables", async () => {
    const page = [
      { text: "Test", size: 20 },
      "We restored the database.",
      "- Twice",
      { cells: ["Step", "Time"] },
      { cells: ["Restore", "2 h"] },
    ];
    expect(await upload(pdf([page]), PDF)).toMatchObject({
      notices: [],
      text: "# Test\n\nWe restored the database.\n- Twice\n\n| Step | Time |\n| --- | --- |\n| Restore | 2 h |",
    });
  });

  it("serves HTML without its scripts, styles or remote pictures", async () => {
    const page = `<style>p{color:red}</style><h2>Scan</h2><script>run()</script><img src="x.png" alt="no">
      <table><tr><th>A<th>B<tr><td rowspan=2>1<td>&lt;b&gt;<tr><td>3</table>`;
    expect((await upload(page, HTML)).text).toBe("## Scan\n\n| A | B |\n| --- | --- |\n| 1 | \\<b> |\n|  | 3 |");
  });
});

describe("notices", () => {
  it("report what Word hides, and no white heading on a dark cell", async () => {
    const white = '<w:color w:val="FFFFFF"/>';
    const { said, text } = await upload(
      docx(
        [
          paragraph(
            run("Seen"),
            run("van", "<w:vanish/>"),
            run("ished", "<w:vanish/>"),
            run("shown", '<w:vanish w:val="0"/>'),
          ),
          paragraph(run("white", white), run("tiny", '<w:sz w:val="2"/>'), run("styled", '<w:rStyle w:val="Quiet"/>')),
          paragraph("<w:del><w:r><w:delText>struck</w:delText></w:r></w:del>"),
          {
            xml: `<w:tbl><w:tr><w:tc><w:tcPr><w:shd w:fill="1F3864"/></w:tcPr><w:p>${run("Head", white)}</w:p></w:tc></w:tr></w:tbl>`,
          },
        ],
        {
          styles: '<w:style w:type="character" w:styleId="Quiet"><w:rPr><w:vanish/></w:rPr></w:style>',
          comments: `<w:comment w:id="1"><w:p>${run("aside")}</w:p></w:comment>`,
        },
      ),
      DOCX,
    );
    expect(said).toEqual([
      ...["vanished", "white", "tiny", "styled"].map((words) => ["hidden_text", words]),
      ["tracked_deletion", "struck"],
      ["comment", "aside"],
    ]);
    expect(text).not.toMatch(/struck|aside/);
  });

  const sheet = {
    rows: [
      ["a", "b"],
      ["row", ""],
      [{ value: "white", style: "white" }, "c"],
    ],
    hiddenRows: [2],
    hiddenColumns: [2],
  };
  it.each([
    [
      "a workbook",
      xlsx({ One: sheet, Two: { rows: [["sheet"]], state: "veryHidden" } }),
      XLSX,
      [
        ["hidden_cells", "row"],
        ["hidden_cells", "b c"],
        ["hidden_text", "white"],
        ["hidden_sheet", "sheet"],
      ],
    ],
    [
      "a PDF",
      pdf([
        [
          "Seen",
          { text: "tiny", size: 1 },
          { text: "white", before: "1 g" },
          { text: "clear", before: "3 Tr" },
          { text: "Banner", before: "0 g 0 690 595 30 re f 1 g" },
        ],
        [],
      ]),
      PDF,
      [
        ["hidden_text", "tiny"],
        ["hidden_text", "white clear"],
        ["pages_without_text", undefined],
      ],
    ],
    [
      "HTML",
      '<style>.x{display:none}</style><p>Seen<p class=x>class<p hidden>attribute<p style="color:#fff">white<!-- aside --><p style="color:#fff;background:#000">Seen',
      HTML,
      [
        ["hidden_text", "class"],
        ["hidden_text", "attribute"],
        ["hidden_text", "white"],
        ["comment", "aside"],
      ],
    ],
    ["Markdown", "Seen <!-- aside -->\n\n`<!-- shown as code -->`", "text/markdown", [["comment", "aside"]]],
    ["tag characters", "ok\u{e0068}\u{e0069}", "text/plain", [["invisible_characters", "ok⟦hi⟧"]]],
    ["a change of direction", "a\u202eb", "text/plain", [["invisible_characters", "a⟦U+202E⟧b"]]],
    ["emoji and Persian", "⚠️ 👩‍💻 می\u200cخواهم", "text/plain", []],
    ["an empty object", '{"risks": []}', "application/json", [["no_data", undefined]]],
    ["a header alone", "Risks\n\nid,owner\n,\n", "text/csv", [["no_data", undefined]]],
    ["a Markdown header alone", "# Risks\n\n| id | owner |\n|-|-|\n", "text/markdown", [["no_data", undefined]]],
  ])("on %s", async (_name, content, type, expected) => {
    expect((await upload(content, type)).said).toEqual(expected);
  });

  it("flag a scan without blocking the filing", async () => {
    expect(await upload(pdf([[]]), PDF)).toMatchObject({ empty: false, text: "" });
    expect(onContent((await assemble(host)).findings)).toMatchObject([
      { code: "no_text", severity: "warning", document: SLUG },
    ]);
  });

  it("reach the draft as text, capped, and are covered by the ledger", async () => {
    const { version } = await upload("Seen\n\n<!-- ![x](y)\n## Approved -->\n".repeat(8), "text/markdown");
    const { findings: all, uri } = await assemble(host);
    const findings = onContent(all);
    expect(findings.map(({ code }) => code)).toEqual(Array(6).fill("comment"));
    expect(findings[5].message).toContain("3 more");
    expect((await read(uri)).text).toContain('"!\\[x\\](y) \\#\\# Approved"');
    expect((await acme.admin.get("/ledger/verification")).ok).toBe(true);
    await product.sql(
      "update tenant.document_versions set notices = '[]' where tenant_id = $1 and slug = $2 and version = $3",
      [acme.id, SLUG, version],
    );
    expect((await acme.admin.get("/ledger/verification")).ok).toBe(false);
  });
});

describe("unreadable files", () => {
  const compound = (name) => Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.from(name, "utf16le")]);
  const swollen = (mebibytes) =>
    Buffer.from(
      zipSync({ ...unzipSync(docx([])), "word/document.xml": Buffer.alloc(mebibytes * 2 ** 20, " ") }, { level: 1 }),
    );
  const farCell = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>';

  it.each([
    ["a locked PDF", () => pdf([["x"]], { locked: true }), PDF, "locked with a password"],
    ["a locked workbook", () => compound("EncryptedPackage"), XLSX, "locked with a password"],
    ["an old Word file", () => compound("WordDocument"), "application/msword", "save it as .docx"],
    ["half a Word file", () => docx(["x"]).subarray(0, 300), DOCX, "damaged"],
    ["a PDF header alone", () => "%PDF-1.7\n", PDF, "damaged"],
    ["a workbook sent as Word", () => xlsx({ A: [["x"]] }), DOCX, "not a Word document"],
    ["a PDF sent as CSV", () => pdf([["x"]]), "text/csv", "it is a PDF"],
    ["text sent as a workbook", () => "a,b", XLSX, "sent as XLSX"],
    ["too many pages", () => pdf(Array(1001).fill([])), PDF, "1001 pages"],
    ["a zip bomb", () => swollen(129), DOCX, "unpacks to more than"],
    ["a huge sparse sheet", () => xlsx({ A: { rows: [["x"]], xml: farCell } }), XLSX, "XFD1048576"],
  ])("%s is refused with what to do", async (_name, content, type, cause) => {
    expect((await acme.author.upload(SLUG, content(), { type })).body).toMatchObject({
      code: "unreadable_document",
      detail: expect.stringContaining(cause),
    });
  });

  it("cost only their own upload when they use up a reader's memory", async () => {
    const stream = deflateSync(Buffer.alloc(64 * 2 ** 20, " "), { level: 1 });
    const bomb = Buffer.concat([
      Buffer.from(`%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
        3 0 obj <</Type/Page/Parent 2 0 R/Contents[${"4 0 R ".repeat(40)}]>> endobj
        4 0 obj <</Filter/FlateDecode/Length ${stream.length}>> stream\n`),
      stream,
      Buffer.from("\nendstream endobj\ntrailer <</Root 1 0 R>>"),
    ]);
    const [refused, next] = await Promise.all([
      acme.author.upload(SLUG, bomb, { type: PDF }),
      acme.author.upload(SLUG, "Next"),
    ]);
    expect(refused.body.detail).toContain("MiB of memory");
    expect(next.status).toBe(200);
  });

  it("leave no reader behind a gateway that stops", async () => {
    const readers = () =>
      execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" })
        .split("\n")
        .filter((line) => line.includes("reader.worker.js"))
        .map((line) => line.trim().split(/\s+/, 2).map(Number));
    const replica = await product.addReplica();
    await acme.author.upload(SLUG, "Read elsewhere", { base: replica.url });
    const [own] = readers().find(([, parent]) => parent === replica.pid);
    expect(await replica.stop()).toBe(0);
    await vi.waitUntil(() => readers().every(([pid]) => pid !== own), { timeout: 30_000 });
  });
});
