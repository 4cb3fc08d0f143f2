import { beforeAll, describe, expect, it } from "vitest";
import { approved, assemble, file, onContent } from "../support/compliance/filing.ts";
import { refusalOf, textOf } from "../support/members/hosts.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
let acme;
let host;

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host({ base: product.replicas[1].url });
});

const read = async (uri, from = host) => (await from.readResource({ uri })).contents[0].text;
const readDocument = (slug) => read(`compliance://documents/${slug}`);

describe("uploading", () => {
  it("keeps every version, adds none for the same bytes, and is read at once on another replica", async () => {
    const versions = [];
    for (const text of ["one", "one", "two", "one"]) {
      versions.push((await acme.author.upload("incident-log", text)).body.version);
      expect(await readDocument("incident-log")).toBe(text);
    }
    expect(versions).toEqual([2, 2, 3, 4]);
    expect(String((await acme.auditor.api("GET", "/documents/incident-log/content?version=3")).bytes)).toBe("two");
    expect((await acme.auditor.api("GET", "/documents/incident-log/content?version=9")).status).toBe(404);
  });

  it("numbers concurrent versions without a gap, and lets one If-Match win", async () => {
    const race = (headers) =>
      Promise.all(
        [0, 1, 0, 1].map((at, index) =>
          acme.author.upload("control-matrix", `${index} ${JSON.stringify(headers)}`, {
            base: product.replicas[at].url,
            headers,
          }),
        ),
      );
    expect((await race({})).map(({ body }) => body.version).sort()).toEqual([2, 3, 4, 5]);
    const etag = (await acme.author.api("GET", "/documents/control-matrix/content")).headers.get("etag");
    expect((await race({ "if-match": etag })).map(({ status }) => status).sort()).toEqual([200, 412, 412, 412]);
  });

  it.each([
    ["a byte-order mark", Buffer.from("\ufeffid;naïve\r\n"), "text/csv", "", "id;naïve\r\n"],
    ["declared Windows-1252", Buffer.from([0x80, 0x35]), "Text/CSV; charset=windows-1252", "", "€5"],
    ["declared UTF-16", Buffer.from("\ufeffwide", "utf16le"), "text/plain; charset=utf-16", "", "wide"],
    ["Windows's type for CSV", Buffer.from("a,b"), "application/vnd.ms-excel", "?filename=Risks.CSV", "a,b"],
    ["curl's default type", Buffer.from("a=b&c"), "application/x-www-form-urlencoded", "?filename=notes.md", "a=b&c"],
    [
      "JSON, digit for digit",
      Buffer.from('{"n": 12345678901234567890}'),
      "application/json",
      "",
      '{"n": 12345678901234567890}',
    ],
  ])("reads %s, and keeps the bytes", async (_name, bytes, type, query, text) => {
    expect((await acme.author.upload("vendor-register", bytes, { type, query })).status).toBe(200);
    expect(await readDocument("vendor-register")).toBe(text);
    expect((await acme.author.api("GET", "/documents/vendor-register/content")).bytes).toEqual(bytes);
  });

  it.each([
    [Buffer.from([0x80, 0x35]), { type: "text/csv" }, 422, "not valid utf-8"],
    [Buffer.from("wide", "utf16le"), {}, 422, "NUL"],
    ["x", { type: "text/plain; charset=klingon" }, 422, "klingon"],
    ['{\n"a": 1,\n}', { type: "application/json" }, 422, "not valid JSON at line 3"],
    ["x", { type: "image/png" }, 422, "image/png"],
    ["x", { query: "?asOf=01/02/2026" }, 400, "YYYY-MM-DD"],
    ["x", { query: "?asOf=2026-02-30" }, 400, "asOf"],
    ["x", { query: "?asOf=2999-01-01" }, 400, "future"],
  ])("refuses bad input with its cause, and stores nothing (%#)", async (content, options, status, cause) => {
    const before = await readDocument("training-records");
    const answer = await acme.author.upload("training-records", content, options);
    expect([answer.status, answer.body.detail]).toEqual([status, expect.stringContaining(cause)]);
    expect(answer.headers.get("content-type")).toContain("application/problem+json");
    expect(await readDocument("training-records")).toBe(before);
  });

  it("lets a wrong charset be corrected, without moving the as-of date", async () => {
    await acme.author.upload("vendor-register", "Müller", {
      type: "text/csv; charset=windows-1252",
      query: "?asOf=2026-01-31",
    });
    const { body } = await acme.author.upload("vendor-register", "Müller", { type: "text/csv" });
    expect(body).toMatchObject({ created: true, asOf: "2026-01-31" });
    expect(await readDocument("vendor-register")).toBe("Müller");
    expect((await acme.author.upload("vendor-register", "Müller", { type: "text/plain" })).body.created).toBe(false);
    await acme.author.upload("vendor-register", "Current again");
  });

  it("takes 25 MiB and not a byte more", async () => {
    const bytes = Buffer.alloc(25 * 2 ** 20 + 1, "a line of the log\n");
    expect((await acme.author.upload("incident-log", bytes)).body).toMatchObject({
      code: "too_large",
      detail: expect.stringContaining("25 MiB"),
    });
    expect((await acme.author.upload("incident-log", bytes.subarray(1))).body.size).toBe(25 * 2 ** 20);
    expect((await acme.author.api("GET", "/documents/incident-log/content")).bytes.equals(bytes.subarray(1))).toBe(
      true,
    );
  });

  it("is for authors, and for the pack's own documents", async () => {
    expect((await acme.reviewer.upload("risk-register", "x")).body.code).toBe("policy_denied");
    expect((await acme.author.upload("risk-regsiter", "x")).body.detail).toContain("risk-register");
    expect((await acme.author.api("GET", "/documents/risk-regsiter/versions")).status).toBe(404);
  });
});

describe("the pack", () => {
  it("has the fixed sections, with the narrative placed and marked", async () => {
    const narrative =
      "Opening words.\n\n## 2. RISK-REGISTER:\r\nTwo risks.\n\n```\n## Sources\n```\n## Weather\nRain.\n## Findings\nAll passed.";
    const draft = await assemble(host, { narrative });
    const pack = await read(draft.uri);
    const titles = [...pack.matchAll(/^## (.*)/gm)].map(([, title]) => title);
    expect(titles.filter((title) => title !== "Citations")).toEqual([
      "Summary",
      "Documents",
      "Risk register",
      "Findings",
      "Sources",
    ]);
    const section = (title) => pack.split(`\n## ${title}\n`)[1].split("\n## ")[0];
    expect(section("Summary")).toMatch(/> \*\*Model-written.*> Opening words\..*> ## Weather\n> Rain\./s);
    expect(section("Risk register")).toMatch(/> Two risks\..*> ## Sources/s);
    expect(section("Documents")).toContain("| Risk register | 1 |");
    expect(pack).toMatch(/^Not provided: Actions from the last review; Changes in context; .*Audit results; /m);
    expect(section("Findings")).toMatch(/not checked.*> All passed\./s);
    expect(draft.unplaced_headings).toEqual(["Weather"]);
  });

  it("cannot be filed with a document missing or empty", async () => {
    const bare = await product.tenant({ documents: false });
    const bareHost = await bare.author.host();
    await bare.author.upload("risk-register", ",,\r\n \r\n", { type: "text/csv" });
    const draft = await assemble(bareHost);
    expect(
      onContent(draft.findings)
        .map(({ code }) => code)
        .sort(),
    ).toEqual(["document_empty", ...Array(8).fill("document_missing")]);
    const result = await file(bareHost, draft);
    expect(refusalOf(result).code).toBe("draft_incomplete");
    expect(textOf(result)).toContain("risk-register");
    expect((await bare.auditor.get("/approvals")).items).toEqual([]);
  });

  it("says what changed since the last filing, and what is due for review", async () => {
    await file(host, await approved(host, acme.reviewer));
    const daysAgo = (days) => `?asOf=${new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10)}`;
    await acme.author.upload("access-review", "Due today", { query: daysAgo(92) });
    await acme.author.upload("risk-register", "Due yesterday", { query: daysAgo(93) });
    expect(onContent((await assemble(host)).findings).map(({ code, document }) => [code, document])).toEqual([
      ["review_overdue", "risk-register"],
      ["document_changed", "risk-register"],
      ["document_changed", "access-review"],
    ]);
  });

  it("cannot amend a period that has no filing", async () => {
    const result = await host.callTool({
      name: "assemble_compliance_pack",
      arguments: { period: "1990-Q1", amendment_reason: "Why" },
    });
    expect(textOf(result)).toContain("no filing to amend");
  });
});
