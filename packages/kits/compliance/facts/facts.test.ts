import { createHash } from "node:crypto";
import { encode } from "gpt-tokenizer/encoding/cl100k_base";
import { describe, expect, it } from "vitest";
import { readTrends } from "#api";
import { read } from "../../../documents/read.ts";
import { readCsv } from "../../../documents/readers/csv.ts";
import { inspectTables } from "../../../documents/tables/inspect.ts";
import { DEFAULT_STRUCTURE } from "../structure.ts";
import { tableVerdicts } from "../table-findings.ts";
import { decisionsIn } from "./actions.ts";
import { writeBrief } from "./brief.ts";
import { factsOf } from "./facts.ts";
import { figuresIn } from "./figures.ts";
import { printFacts } from "./print.ts";

const TODAY = "2026-11-15";
const reportOf = (csv: string) => inspectTables(readCsv(csv).tables, {});

function worked(now: string[], before?: string[], decisions: string[] = []) {
  const slugOf = (index: number) => `supplier-and-risk-register-${index}`;
  const documents = now.map((_, at) => ({
    slug: slugOf(at),
    title: `Register ${at}`,
    current: { version: 2, sha256: "b" },
  }));
  const inspected = new Map(now.map((csv, at) => [slugOf(at), { report: reportOf(csv) }]));
  const baseline = before && {
    id: "f",
    period: "2026-Q2",
    day: "2026-07-02",
    decisions,
    sources: before.map((_, at) => ({ slug: slugOf(at), version: 1, sha256: "a" })),
    reports: new Map(before.map((csv, at) => [slugOf(at), reportOf(csv)])),
  };
  const past = { baseline, earlier: baseline ? [baseline] : [] };
  return { documents, inspected, past, facts: factsOf(documents, inspected, past, "2026-Q3", TODAY) };
}
const printed = (now: string, before?: string) =>
  printFacts(worked([now], before ? [before] : undefined).facts).join("\n\n");

const HEADER = "ID,Severity,Status,Opened,Due,Closed\n";
const BEFORE = `${HEADER}R1,High,Open,2026-01-05,2026-06-01,\nR2,Low,Open,2026-04-01,2026-09-30,\nR9,Low,Open,2026-04-01,2027-01-01,\n`;
const NOW = `${HEADER}R3,high,open,2026-07-01,2026-10-01,\nR2,Low,Open,2026-04-01,2026-09-30,\nR1,High,Closed,2026-01-05,2026-06-01,2026-09-30\n`;

it("counts a register, and compares it with the filed one by id", () => {
  const text = printed(NOW, BEFORE);
  for (const row of [
    "Rows | 3",
    "By status | open: 2, Closed: 1",
    "By severity | high: 2, Low: 1",
    "Opened in 2026-Q3 | 1",
    "Closed in 2026-Q3 | 1",
    "Overdue | 1",
    "Since the 2026-Q2 filing | 1 added (R3), 1 changed (R1), 1 removed (R9)",
  ])
    expect(text).toContain(`| ${row} |`);
  const [, info, content] = /```(\w+)\n(.*)```/s.exec(text);
  expect(readTrends(info, content).find(({ title }) => title === "Open").points).toEqual([
    { label: "2026-Q2", value: 3 },
    { label: "2026-Q3", value: 2 },
  ]);
  expect(figuresIn(worked([NOW]).facts).sort()).toEqual(["1", "2", "2026-10-01", "2026-Q3", "3"]);
});

it("sees no change in rows and columns that only moved", () => {
  expect(printed("#,Status,ID\n1,Closed,B\n2,Open,A\n", "#,ID,Status\n1,A,Open\n2,B,Closed\n")).toContain(
    "0 added, 0 changed, 0 removed",
  );
});

it.each([
  ["no such columns", "ID,Owner,Note\nR1,Al,x\n"],
  ["dates that cannot be read", `${HEADER}R1,Low,Open,soon,soon,\nR2,Low,Closed,01/08/2026,,\n`],
  ["a row that cannot be read", `${HEADER}R1,Low,Open,2020-01-01,2099-01-01,\nR2,Low,Open,a,b,c,d,e\n`],
])("gives no zero for a register with %s", (_, csv) => {
  expect(printed(csv)).not.toContain("| 0 |");
  expect(printed(csv)).toMatch(/Not worked out:.*opened in 2026-Q3.*closed in 2026-Q3.*overdue.*no earlier filing/);
});

it("tells a Markdown file's registers apart, and takes a policy's other tables for none", async () => {
  const tables = ["Term | Meaning", "Version | Status", "ID | Status", "Vendor | Country"].map(
    (names) => `| ${names} |\n|-|-|\n| a1 | b |\n`,
  );
  const { tableReport } = await read({ bytes: Buffer.from(tables.join("\n")), contentType: "text/markdown" }, {});
  expect(tableReport.registers.map(({ name }) => name)).toEqual(["the table from line 11", "the table from line 15"]);
});

describe("controls that are not implemented", () => {
  const verdict = (csv: string) => tableVerdicts("Controls", reportOf(csv), TODAY)["No control missing"];
  it.each([
    "Ref,Name,Status\nA1,Keys,Not Implemented\nA2,Logs,Implemented\n",
    "control_id,name,status\nA1,Keys,not_implemented\nA2,Logs,implemented\n",
    "Control ID,Name,Status\nA1,Keys,Planned\nA2,Logs,Effective\n",
    "ID,Name,Implemented?\nA1,Keys,No\nA2,Logs,Yes\n",
    "ID,Status,Implementation\nA1,Approved,Not yet implemented\nA2,Approved,Implemented\n",
    "Control ID,Implemented,Partially Implemented,Planned\nA1,,,X\nA2,X,,\n",
  ])("are found in %j", (csv) => {
    expect(verdict(csv)).toMatchObject([
      { severity: "warning", message: "Controls: 1 control is not implemented: row 2 (A1)." },
    ]);
    expect(printed(csv)).toContain("| Controls not implemented | 1 |");
  });

  it("are not looked for in a list of actions, and a blank status does not pass", () => {
    expect(verdict("ID,Action,Status\nA1,Train,Planned\nA2,Patch,Implemented\n")).toBe("not checked");
    expect(verdict("Control ID,Name,Status\nA1,Keys,\nA2,Logs,Implemented\n")).toBe("partly checked");
  });
});

it("takes a pack's decisions without their citations, and not the actions that it had carried over", () => {
  const pack =
    "# P\n\n## Decisions of the last review\n\n> Old\n\n## Decisions\n\n> Buy keys.[^a]\n> ## Soon\n\n## Sources\n\n> No\n";
  expect(decisionsIn(pack)).toEqual(["> Buy keys.\n> ## Soon"]);
});

it.each([
  ["English", (n: number) => `Waiting for supplier ${n}`],
  ["Japanese", (n: number) => `対応中・承認待ち${n}`],
  ["hashes", (n: number) => createHash("sha256").update(String(n)).digest("base64")],
])("keeps the brief of 50 untidy registers in %s under 8,000 tokens, and says what it cut", (_, words) => {
  const csv = (salt: number) =>
    `ID,Severity,Status,Owner,Due\n${Array.from({ length: 30 }, (_, n) => `${words(n + salt)},${words(n % 4)},${words(n % 9)},,${n % 3 ? "2026-01-01" : words(n)}`).join("\n")}`;
  const all = worked(Array(50).fill(csv(0)), Array(50).fill(csv(7)), Array(200).fill(`> ${words(1)}`));
  const findings = all.documents.flatMap(({ slug, title }) =>
    Object.values(tableVerdicts(title, all.inspected.get(slug).report, TODAY))
      .flatMap((verdict) => (typeof verdict === "string" ? [] : verdict))
      .map((finding) => ({ ...finding, document: slug })),
  );
  const brief = writeBrief({ ...all, findings, today: TODAY, structure: DEFAULT_STRUCTURE });
  expect(findings.length).toBeGreaterThan(1_000);
  expect(encode(brief).length).toBeLessThan(8_000);
  expect(brief.match(/: rows 30; /g)).toHaveLength(50);
  expect(brief).toContain("Cut to fit: the details of");
  expect(brief).toMatch(/Cut to fit: \d+ of \d+ lines/);
  for (const kept of [
    "rows 30",
    "owner_missing",
    "item_overdue",
    "version 1 to 2",
    "\n- supplier-and-risk-register-49\n",
  ])
    expect(brief).toContain(kept);
});
