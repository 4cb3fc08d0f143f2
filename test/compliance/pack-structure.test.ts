import { beforeAll, describe, expect, it } from "vitest";
import { DOCX, docx, XLSX, xlsx } from "../support/compliance/files.ts";
import { ask, assemble, file, onContent } from "../support/compliance/filing.ts";
import { refusalOf } from "../support/members/hosts.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
const SLUG = "risk-register";
const CSV = "text/csv";
let acme;
let host;
let standard;

beforeAll(async () => {
  acme = await product.tenant({ cast: { author: ["author"], reviewer: ["reviewer"] } });
  host = await acme.author.host();
  standard = await acme.author.get("/structure");
});

const put = (structure, by = acme.admin) => by.api("PUT", "/structure", structure);
const withRisks = (change) => ({
  ...standard,
  documents: standard.documents.map((document) => (document.slug === SLUG ? { ...document, ...change } : document)),
});
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

async function findings(content?, type = CSV) {
  if (content) expect((await acme.author.upload(SLUG, content, { type })).status).toBe(200);
  return onContent((await assemble(host)).findings).map(
    ({ code, message }) => `${code} ${message.replace("Risk register: ", "")}`,
  );
}

describe("checks on tables", () => {
  const rows = [
    ["Risk ID", "Risk", "RISK OWNER", "Status", "Due date"],
    ["R-1", "Flood", "TBD", "Open", "2999-01-01"],
    ["r-1", "Fire", "IT", "Closed", "2020-01-01"],
    ["R-3", "Theft", "IT", "Not completed", "2020-01-31"],
  ];
  const titled = [["Risks, third quarter"], [], ...rows];
  const lines = (table, separator) => table.map((row) => row.join(separator)).join("\r\n");
  const objects = rows.slice(1).map(([id, , owner, status, dueDate]) => ({ id, owner, status, dueDate }));

  it("find nothing in the sample documents", async () => {
    expect(await findings()).toEqual([]);
  });

  it.each([
    ["CSV with semicolons", lines(titled, ";"), CSV, "row 4"],
    ["CSV with tabs", lines(titled, "\t"), CSV, "row 4"],
    ["XLSX", xlsx({ Q3: titled }), XLSX, 'row 4 of sheet "Q3"'],
    ["DOCX", docx([{ table: rows }]), DOCX, "row 2 of table 1"],
    [
      "HTML",
      `<table>${rows.map((row) => `<tr><td>${row.join("<td>")}`).join("")}</table>`,
      "text/html",
      "row 2 of table 1",
    ],
    [
      "Markdown",
      lines([rows[0].map((name) => `**${name}**`), Array(5).fill("---"), ...rows.slice(1)], " | "),
      "text/markdown",
      "line 3",
    ],
    ["JSON", JSON.stringify({ risks: objects }), "application/json", 'item 1 of "risks"'],
  ])("name the rows in %s", async (_name, content, type, place) => {
    expect(await findings(content, type)).toEqual([
      `owner_missing ${place} (R-1) has no owner.`,
      expect.stringContaining(`repeats the id r-1 from ${place}.`),
      expect.stringMatching(/^item_overdue .*\(R-3\).* 2020-01-31/),
    ]);
  });

  it.each([
    ["an id of another register", "employee_id,control_id,course\nE1,C1,a\nE1,C1,b", CSV],
    ["a role called Owner", "user,role,mfa\nroot,Owner,on\nci,,off", CSV],
    [
      "totals, notes and a repeated header",
      "id,owner,score\nR1,IT,2\nid,owner,score\nR2,IT,2\nTotal,,4\nDraft only,,",
      CSV,
    ],
    ["an item that is due today", `id,status,due\nR1,open,${daysAgo(0)}`, CSV],
    [
      "an owner in merged cells",
      xlsx({
        A: {
          rows: [
            ["Id", "Risk", "Owner"],
            ["R1", "a", "IT"],
            ["R2", "b"],
          ],
          merged: ["C2:C3"],
        },
      }),
      XLSX,
    ],
  ])("raise no alarm on %s", async (_name, content, type) => {
    expect(await findings(content, type)).toEqual([]);
  });

  it("name ten rows and count the rest", async () => {
    const found = await findings(
      `id,status,due\n${Array.from({ length: 25 }, (_, n) => `R${n},open,3 Feb 2020`).join("\n")}`,
    );
    expect(found).toHaveLength(11);
    expect(found[10]).toBe("item_overdue 15 more items are overdue.");
  });

  it("say what they could not read", async () => {
    expect(await findings('id,status,due\nR1,open,soon\nR2,"open,2020-01-01')).toEqual([
      ...Array(2).fill(expect.stringMatching(/^not_checked .* row 3/)),
      expect.stringMatching(/^date_unreadable row 2 .*"soon"/),
      expect.stringMatching(/^not_checked due dates/),
    ]);
  });

  it("guess no date, unless the column or the tenant settles it", async () => {
    const register = "id,status,due\nR1,open,01/02/2020\n";
    expect(await findings(`${register}R2,done,13/02/2020`)).toEqual([
      expect.stringMatching(/^item_overdue .*2020-02-01/),
    ]);
    expect(await findings(register)).toEqual([
      expect.stringMatching(/^date_ambiguous row 2 .*2020-02-01 or 2020-01-02/),
    ]);
    await put(withRisks({ checks: { dateOrder: "month-first" } }));
    expect(await findings()).toEqual([expect.stringMatching(/^item_overdue .*2020-01-02/)]);
  });

  it("use the tenant's columns and deadline, and say when a column is not there", async () => {
    const checks = {
      ownerColumn: "Eigner",
      statusColumn: "Stand",
      openedColumn: "Eröffnet",
      closeWithinDays: 30,
      closedStatuses: ["erledigt"],
    };
    await put(withRisks({ checks }));
    expect(
      await findings(`stand;eröffnet\noffen;${daysAgo(31)}\noffen;${daysAgo(30)}\nErledigt;${daysAgo(90)}`),
    ).toEqual([
      'not_checked owners were not checked where no table has the column "Eigner".',
      `item_overdue row 2 is overdue: it is open, and was due on ${daysAgo(1)}.`,
    ]);
  });
});

describe("the structure", () => {
  it.each([
    [{ slug: "incident-log" }, "already the slug"],
    [{ slug: "Risks/2026" }, "lower-case"],
    [{ title: "1. SUMMARY" }, "already the title"],
    [{ title: "findings" }, "reserved"],
    [{ reviewDays: 0 }, "reviewDays"],
    [{ checks: { owner: "x" } }, "owner"],
  ])("refuses %j", async (change, cause) => {
    expect((await put(withRisks(change))).body).toMatchObject({
      code: "invalid_input",
      detail: expect.stringContaining(cause),
    });
  });

  it("is the admin's to change", async () => {
    expect((await put(standard, acme.author)).body.code).toBe("policy_denied");
  });

  it("voids requests to file when it changes, and keeps a dropped document's versions", async () => {
    await put(standard);
    const draft = await assemble(host);
    const request = `/approvals/${await ask(host, draft)}`;
    await put(standard);
    expect((await acme.author.get(request)).state).toBe("pending");

    const next = { opening: ["Overview"], closing: [], documents: standard.documents.slice(0, 1) };
    expect((await put(next)).body).toEqual(next);
    expect((await acme.author.get(request)).state).toBe("void");
    expect(refusalOf(await file(host, draft)).code).toBe("subject_changed");
    expect((await acme.author.upload(SLUG, "x")).status).toBe(404);
    expect((await acme.author.api("GET", `/documents/${SLUG}/content?version=1`)).status).toBe(200);
    const { text } = (await host.readResource({ uri: (await assemble(host)).uri })).contents[0];
    expect(text.match(/(?<=^## ).*/gm)).toEqual(["Documents", "Findings", "Sources"]);
    expect((await acme.admin.get("/ledger/verification")).ok).toBe(true);
  });

  it("needs an approval to be loosened under dual control", async () => {
    await put(standard);
    expect((await acme.admin.api("PUT", "/dual-control", { enabled: true })).status).toBe(200);
    for (const change of [{ reviewDays: 93 }, { checks: { ownerColumn: "Risk" } }, { slug: "risks" }]) {
      expect((await put(withRisks(change))).body.code).toBe("approval_required");
    }
    expect((await put(withRisks({ reviewDays: 30 }))).status).toBe(200);
  });
});
