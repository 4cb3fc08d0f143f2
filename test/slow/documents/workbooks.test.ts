import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { read } from "../../../packages/documents/read.ts";
import { saveAs } from "../../support/compliance/libreoffice.ts";
import { rowsInPage, rowsServed, rowsShown } from "../../support/compliance/shown-cells.ts";
import { rule, workbook } from "../../support/compliance/workbook.ts";

const SEED = 20_261;
const WORKBOOKS = 8;
// LibreOffice keeps a truth value as a number with this format.
const TRUTH = '"TRUE";"TRUE";"FALSE"';

const formatted = (values, ...formats) => fc.record({ value: values, format: fc.constantFrom(...formats) });
const steps = (min, max, perUnit) => fc.integer({ min, max }).map((count) => count / perUnit);

const words = fc
  .array(
    fc.constantFrom(
      ..."days MFA 365 共有 3*4*5 a_b _x_ **b** `c` ~~d~~ <b> &amp; [e](f) ![g](h) C:\\ \\* a|b \\| >90 # 1. (note) é.".split(
        " ",
      ),
    ),
    { minLength: 1, maxLength: 3 },
  )
  .map((chosen) => chosen.join(" "));

const value = fc.oneof(
  formatted(
    steps(0, 20_000, 1440),
    "[h]:mm",
    "[h]:mm:ss",
    "[mm]:ss",
    "h:mm",
    "hh:mm:ss",
    "h:mm AM/PM",
    '[h]" h "mm" min"',
    46,
  ),
  formatted(steps(-3000, 3000, 1000), "0%", "0.0%", 10, "0.00E+00", "General", "0.0#"),
  formatted(
    steps(-9_000_000, 9_000_000, 100),
    "#,##0.00",
    '"$"#,##0',
    "[$€-409] #,##0.00",
    "#,##0.00 [$€-407]",
    "#,##0;(#,##0)",
    '0.0,"k"',
    '_("£"* #,##0.00_);_("£"* \\(#,##0.00\\);_("£"* "-"??_);_(@_)',
  ),
  formatted(steps(-2, 120, 1), "00000", '"R-"000', '0" days"', '"Yes";"Less";"No"'),
  // Under a condition, LibreOffice and numfmt differ on a negative number's sign.
  formatted(steps(0, 120, 1), '[<10]"Low";[<50]"Medium";"High"'),
  formatted(steps(1, 40, 4), "# ?/?"),
  formatted(
    steps(960_000, 1_130_000, 24),
    14,
    15,
    22,
    "dd/mm/yyyy",
    "d mmmm yyyy",
    "mmm-yy",
    "yyyy-mm-dd hh:mm",
    "dddd",
  ),
  formatted(words, "General", "@"),
  formatted(fc.constantFrom("007", "A.5"), "@", '"Ref "@'),
  fc.record({ runs: fc.array(fc.tuple(words, fc.boolean()), { minLength: 2, maxLength: 3 }) }),
  fc.constantFrom(
    { value: true, format: TRUTH },
    { formula: "1/0" },
    { formula: "NA()" },
    { formula: "1>2", format: TRUTH },
    { formula: '"a"&"b"' },
  ),
);

const cell = fc.oneof(
  { weight: 6, arbitrary: value },
  { weight: 1, arbitrary: value.map((plain) => (plain.runs ? plain : { ...plain, struck: true })) },
  { weight: 1, arbitrary: fc.constant(null) },
);

const item = fc.tuple(
  fc.constantFrom("Open", "Closed", "Withdrawn"),
  words,
  fc.array(cell, { minLength: 4, maxLength: 4 }),
);

const generated = fc.sample(
  fc.record({ title: words, grouped: fc.boolean(), items: fc.array(item, { minLength: 40, maxLength: 40 }) }),
  { seed: SEED, numRuns: WORKBOOKS },
);

const NAMES = ["ID", "Status", "Owner", "First", "Second", "Third", "Fourth"];

function fileOf({ title, grouped, items }, index: number) {
  const header = grouped
    ? [
        [...NAMES.slice(0, 3), "Measure"],
        ["", "", "", ...NAMES.slice(3)],
      ]
    : [[], NAMES];
  const rows = items.map(([status, owner, cells], at) => [`R${at}`, status, owner, ...cells]);
  // Every tenth owner reaches down a row, and every tenth row joins its last two cells.
  const merged = rows.flatMap((cells, at) => {
    if (at % 10 === 1) cells[2] = null;
    if (at % 10 === 5) cells[6] = null;
    return at % 10 === 0 ? `C${at + 4}:C${at + 5}` : at % 10 === 5 ? `F${at + 4}:G${at + 4}` : [];
  });
  const sheet = {
    rows: [[title], ...header, ...rows],
    merged: ["A1:G1", ...(grouped ? ["A2:A3", "B2:B3", "C2:C3", "D2:G2"] : []), ...merged],
    after: `${rule("A4:A99", 'OR($B4="withdrawn",RIGHT(A4)="7")')}${rule("B4:B99", '"Closed"', "struck", { operator: "equal" })}`,
  };
  return workbook({ Risks: sheet }, { from1904: index % 4 === 3 });
}

describe("a workbook that LibreOffice saved", () => {
  let saved: Record<string, Buffer>;
  let flat: Record<string, Buffer>;
  let pages: Record<string, Buffer>;
  beforeAll(async () => {
    saved = await saveAs("xlsx", Object.fromEntries(generated.map((each, at) => [`${at}.xlsx`, fileOf(each, at)])));
    [flat, pages] = await Promise.all([saveAs("fods", saved), saveAs("html", saved)]);
  });

  it.each([...generated.keys()])("is served as LibreOffice shows it (%i)", async (index) => {
    const { text, notices } = await read({ bytes: saved[`${index}.xlsx`], filename: "risks.xlsx" }, {});
    const { grouped, items } = generated[index];
    const [title, ...shown] = rowsShown(flat[`${index}.fods`].toString()).map((cells) => cells.slice(0, NAMES.length));
    // Only the page shows conditional formats, which the first two columns have.
    const painted = rowsInPage(pages[`${index}.html`].toString()).slice(-items.length);
    const body = shown.slice(-items.length).map((cells, at) => [...painted[at].slice(0, 2), ...cells.slice(2)]);
    const [upper, lower] = shown;
    const names = grouped ? upper.map((name, at) => (lower[at] ? `${upper[3]} / ${lower[at]}` : name)) : upper;
    expect(shown).toHaveLength(items.length + (grouped ? 2 : 1));
    expect(rowsServed(text)).toEqual([[title[0]], names, ...body]);
    expect(notices).toEqual([]);
  });
});
