import { describe, expect, it } from "vitest";
import { readCsv } from "../readers/csv.ts";
import { headerOf } from "./header.ts";
import { inspectTables } from "./inspect.ts";
import { isClosedStatus } from "./statuses.ts";

const tablesOf = (...csv: string[]) => csv.flatMap((text) => readCsv(text).tables);
const inspect = (...csv: string[]) => inspectTables(tablesOf(...csv), {});
const counts = ({ unowned, repeated, open, gaps, unreadable }) => ({
  unowned: unowned.count,
  repeated: repeated.count,
  open: open.length,
  troubles: gaps.length + unreadable.count,
});
const passedOver = (report, check) => report.passedOver[check].first.map(({ where }) => where);

const HEADER = "Risk ID,Status,Action,Owner,Due date\n";
const ROWS = "R1,Open,Train,IT,2020-01-31\nR2,Closed,Patch,IT,2020-01-31\nR1,Open,Test,,2099-01-31\n";
const CLEAN = `${HEADER}R1,Open,Train,IT,2099-01-31\n`;

describe("a register gives the same findings with", () => {
  it.each([
    ["one plain header", HEADER + ROWS],
    ["groups above its names", `Risk ID,Status,Treatment,,\n,,Action,Owner,Due date\n${ROWS}`],
    ["a group's name in each of its cells", `Risk ID,Status,Plan,Plan,Plan\n,,Action,Owner,Due date\n${ROWS}`],
    ["groups over every column", `Title\nIdentity,,Plan,,\n${HEADER}${ROWS}`],
    ["three rows of header", `Risk ID,Status,Plan,,\n,,Action,Follow-up,\n,,,Owner,Due date\n${ROWS}`],
    ["names that run over two rows", `Risk,Current,Next,Risk,Target\nID,status,step,owner,date\n${ROWS}`],
    ["a row of units", `${HEADER}-,(open/closed),text,,YYYY-MM-DD\n${ROWS}`],
    ["a row of guidance", `${HEADER}A unique number,Select from the list,What is to be done?,,Enter a date\n${ROWS}`],
    ["units in words of its own", `Risk ID,Status,Cost,Owner,Due date\n,list,£'000,,\n${ROWS.replace("Train", "12")}`],
    ["an owner to be confirmed", HEADER + ROWS.replace(",,", ",To be confirmed,")],
    ["a numbered section's title", `${HEADER}A.5,,Organisation,,\nA.5.1,Closed,Write,IT,2020-01-31\n${ROWS}`],
    ["a sign-off and a count below", `${HEADER}${ROWS}Prepared by: IT,,Checked by: HR,,\nOpen items,2,,,\n`],
    ["unused rows", `${HEADER}${ROWS},0,0,,#N/A\n[ID],Choose an item.,<description>,[Owner name],dd/mm/yyyy\n`],
    ["rows numbered in advance", `${HEADER}${ROWS}R3,,0,,\nR4,,0,,\n`],
    ["a legend below", `${HEADER}${ROWS}\nStatus key,Meaning\nOpen,Not yet treated\n`],
    ["a total and a footnote", `${HEADER}${ROWS}Total risk score,,12,,\n(*),,Estimated,,\n`],
    ["other names", `Risk ID #,Status,Action,Owner,Target date to address risk\n${ROWS}`],
    ["its id last", (HEADER + ROWS).replace(/^([^,]*),(.*)$/gm, "$2,$1")],
    ["a prompt for an owner", HEADER + ROWS.replace(",,", ",Click or tap here to enter text.,")],
    ["periods for dates", HEADER + ROWS.replace("2020-01-31", "Q1 2020").replace("2099-01-31", "March 2099")],
  ])("%s", (_, csv) => expect(counts(inspect(csv))).toEqual({ unowned: 1, repeated: 1, open: 2, troubles: 0 }));
});

it("joins a header's rows into names, and takes no item for a part of it", () => {
  const named = (csv) => headerOf(tablesOf(csv)[0].rows.filter(({ cells }) => cells.join(""))).names;
  expect(named("ID,Score,,Owner\n,Before,After,\nR1,4,2,IT")).toEqual([
    "ID",
    "Score / Before",
    "Score / After",
    "Owner",
  ]);
  expect(named("ID,Risk,,Owner\nA,Fire,note,IT")).toEqual(["ID", "Risk", "", "Owner"]);
});

it("lets a reference to another table repeat", () => {
  for (const header of ["Risk,Control ID", "Threat code,Control ID"])
    expect(inspect(`${header},Owner\na,C1,IT\nb,C1,IT\nc,C2,IT`).repeated.count, header).toBe(0);
  expect(inspect("Asset ID,Risk ID,Risk\nA1,R1,a\nA1,R2,b\nA1,R2,c\nA1,R3,d").repeated.first).toMatchObject([
    { id: "R2" },
  ]);
});

it("tells a closed status from one that only begins like it", () => {
  const open = [
    "Approved - not started",
    "Accepted, planned",
    "Fixed (not yet deployed)",
    "Approved for implementation",
  ];
  const closed = [
    "Approved",
    "Closed - not reproducible",
    "Completed as planned",
    "Risk accepted - not fixed",
    "✔ Done",
  ];
  expect([...open, "Closed, reopened", "Completed 20%", ...closed].filter(isClosedStatus)).toEqual(closed);
});

it.each([
  ["is named Total", "Vendor,Owner,Status\nAcme,IT,Open\nTotal,,Open\nTotal,,2", 1],
  ["begins as a total does", "Risk,A,B,C,Owner,Due\nFire,1,2,3,IT,2099-01-01\nTotal loss of power,,,,,2020-01-01", 1],
  ["asks questions", "ID,Question,Follow-up,Owner\nQ1,Is MFA on?,Who checks it?,\nQ2,Are logs kept?,Where?,IT", 1],
  ["is a later question", "Question,Follow-up,Owner\nIs MFA on?,Who checks it?,IT\nAre logs kept?,Where?,", 1],
  ["ends a table of two columns", "ID,Owner\nR1,IT\nR2,\nR3,", 2],
  ["has only an id with a space", `${HEADER}R 1,,,,\nR 2,Open,Train,IT,2099-01-31`, 1],
  ["is in a narrow table above", `ID,Owner\nA1,\n\n${CLEAN}`, 1],
  ["follows a header in another order", `${CLEAN}Risk ID,Status,Owner,Action,Due date\nR2,Open,,Test,2099-01-31`, 1],
])("checks an item that %s", (_, csv, unowned) => expect(inspect(csv).unowned.count).toBe(unowned));

describe("what a check did not judge", () => {
  it("is nothing in a whole register", () => {
    const report = inspect(CLEAN);
    expect(Object.values(report.passedOver).map(({ count }) => count)).toEqual([0, 0, 0]);
  });

  it("is named, whether a table or a row", () => {
    const report = inspect(
      `${CLEAN},Open,Test,IT,TBD\n,,A loose remark,,\n`,
      "Risiko,Zuständig,Frist\nFeuer,,2020-01-01",
    );
    const [loose, foreign] = ["row 4, which has one cell", "the table from row 2, which has no column for this"];
    expect(passedOver(report, "owner")).toEqual([loose, foreign]);
    expect(passedOver(report, "id")).toEqual([loose, "row 3, which has no id", foreign]);
    expect(passedOver(report, "due")).toEqual([loose, "row 3, which is open and has no date", foreign]);
    expect(report.gaps).toEqual([]);
  });

  it("includes a first row that may be guidance or an item", () => {
    const report = inspect("Control,Test,Owner\nUnique user ids,Select a sample of users,\nLogs,Read them,IT");
    expect(passedOver(report, "owner")).toEqual(["row 2, which reads as guidance"]);
  });

  it("includes a note among the items, and all of a table that runs sideways", () => {
    expect(passedOver(inspect(`${CLEAN}Open items,1,,,`), "owner")).toEqual(["row 3, which reads as a note"]);
    expect(inspect("ID,R1,R1\nOwner,IT,\nStatus,Open,Open").ran).toEqual([]);
  });

  it("is said once for tables that have the same fault", () => {
    const table = { rows: [], fault: "page 1 has no borders" };
    expect(inspectTables([table, table], {}).gaps).toHaveLength(3);
  });

  it("is a warning where a second register lacks a column", () => {
    expect(inspect(CLEAN, "ID,Lead,Due\nA1,,2020-01-01").gaps.map(({ check }) => check)).toEqual(["owner", "due"]);
  });

  it("includes a table that stands above the register", () => {
    const report = inspect(`Action,Owner,Note\nPatch,,soon\nTrain,IT,later\n\n${CLEAN}`);
    expect(report.unowned.first).toEqual([{ where: "row 2" }]);
  });
});
