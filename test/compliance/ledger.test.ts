import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decodeJwt } from "jose";
import Papa from "papaparse";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { verifyBundle } from "../../apps/cli/verify/verify.ts";
import { download, receiptKeys, rechain } from "../support/compliance/bundle.ts";
import { approved, file } from "../support/compliance/filing.ts";
import { runCli } from "../support/product/cli.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
const folder = mkdtempSync(join(tmpdir(), "countersign-ledger-"));
let acme, filingId, all;

afterAll(() => rmSync(folder, { recursive: true }));

async function listed(query = "") {
  const entries = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await acme.auditor.get(`/ledger?limit=200&${query}&cursor=${cursor}`);
    entries.push(...page.items);
    cursor = page.nextCursor;
  }
  return entries;
}

async function exported(query = "") {
  const { bytes, headers } = await acme.auditor.api("GET", `/ledger/export?${query}`);
  expect(headers.get("content-type")).toContain("text/csv");
  return Papa.parse(bytes.toString(), { header: true, skipEmptyLines: true }).data;
}

/** Replaces the ledger with a consistent chain of these entries, as the database's owner could. */
async function rewrite(entries) {
  rechain(entries);
  const { seq, hash } = entries.at(-1);
  const rows = JSON.stringify(entries.map((entry) => ({ ...entry, tenant_id: acme.id })));
  await product.sql("delete from tenant.ledger where tenant_id = $1", [acme.id]);
  await product.sql("insert into tenant.ledger select * from json_populate_recordset(null::tenant.ledger, $1)", [rows]);
  await product.sql("update tenant.ledger_heads set seq = $2, hash = $3 where tenant_id = $1", [acme.id, seq, hash]);
}

beforeAll(async () => {
  acme = await product.tenant({ cast: { reviewer: ["reviewer"], auditor: ["auditor"] } });
  const host = await acme.admin.host();
  filingId = (await file(host, await approved(host, acme.reviewer))).structuredContent.filing_id;
  // More than two batches, at the edges of a day, and with text that a spreadsheet would run.
  all = await listed();
  const times = [
    "2020-03-01T23:59:59.999Z",
    "2020-03-02T00:00:00.000Z",
    "2020-03-02T23:59:59.999Z",
    "2020-03-03T00:00:00.000Z",
  ];
  for (let index = 0; index < 2_100; index += 1) {
    const change = { type: "filler.added", actor: { client: '=1+1\n"x",' }, subject: " @SUM(A1)", data: { index } };
    all.push({ tenant: acme.id, seq: all.length + 1, at: times[index % 4], ...change });
  }
  await rewrite(all);
});

describe("the ledger's list and its CSV", () => {
  it("take the same filters", async () => {
    const reviewer = await acme.reviewer.id();
    const subject = `compliance://filings/${filingId}`;
    for (const [query, matches] of [
      ["", () => true],
      ["type=approval", ({ type }) => type.startsWith("approval.")],
      ["type=approval.decided", ({ type }) => type === "approval.decided"],
      [`member=${reviewer}`, ({ actor }) => actor.member === reviewer],
      [`subject=${subject}&type=filing`, (entry) => entry.subject === subject],
      ["from=2020-03-02&to=2020-03-02", ({ at }) => at.startsWith("2020-03-02")],
      ["q=DECID+appro", ({ type }) => type === "approval.decided"],
      ["order=desc", () => true],
    ]) {
      const expected = all.filter(matches).map(({ hash }) => hash);
      if (query === "order=desc") expected.reverse();
      expect(expected).not.toEqual([]);
      expect((await listed(query)).map(({ hash }) => hash)).toEqual(expected);
      expect((await exported(query)).map(({ hash }) => hash)).toEqual(expected);
    }
    expect([await listed("type=appro"), await exported("type=%25"), await listed("q=%25")]).toEqual([[], [], []]);
  });

  it("refuse bad filters, and members who may not audit", async () => {
    for (const path of ["/ledger", "/ledger/export"]) {
      for (const query of ["from=2026-02-30", "member=me", "order=up", "subject=%00", "q=%00"]) {
        expect((await acme.auditor.api("GET", `${path}?${query}`)).status, query).toBe(400);
      }
    }
    for (const path of ["/ledger", "/ledger/export", "/ledger/checkpoint", "/ledger/people"]) {
      expect((await acme.reviewer.api("GET", path)).status).toBe(403);
    }
    expect((await acme.reviewer.api("POST", "/ledger/verification", { checkpoints: [] })).status).toBe(403);
  });

  it("give a spreadsheet no formula", async () => {
    const [row] = await exported("type=filler");
    expect(row).toMatchObject({ client: `'=1+1\n"x",`, subject: "' @SUM(A1)", data: '{"index":0}' });
  });
});

describe("a checkpoint", () => {
  const against = (...checkpoints) => acme.auditor.api("POST", "/ledger/verification", { checkpoints });

  it("is refused if it is forged, or another tenant's", async () => {
    const { admin } = await product.tenant({ documents: false, cast: {} });
    const foreign = (await admin.get("/ledger/checkpoint")).checkpoint;
    const own = (await acme.auditor.get("/ledger/checkpoint")).checkpoint;
    const spliced = [...own.split(".").slice(0, 2), foreign.split(".")[2]].join(".");
    for (const checkpoint of [foreign, spliced, "nonsense"]) {
      expect((await against(own, checkpoint)).body).toMatchObject({
        status: 400,
        detail: expect.stringContaining("checkpoints.1"),
      });
    }
  });

  it("catches an owner who rewrites an entry, or drops the last, and recomputes the chain and its head", async () => {
    const { checkpoint, seq, hash, root } = await acme.auditor.get("/ledger/checkpoint");
    expect(decodeJwt(checkpoint)).toEqual({
      tenant: acme.id,
      seq,
      hash: all.at(-1).hash,
      root,
      at: expect.any(String),
    });
    const [kept, zip] = [join(folder, "kept.jws"), join(folder, "bundle.zip")];
    writeFileSync(kept, checkpoint);
    const login = {
      email: acme.auditor.email,
      accessToken: await acme.auditor.apiToken(),
      refreshToken: "unused",
      expiresAt: "2999-01-01T00:00:00Z",
    };
    mkdirSync(join(folder, "countersign"));
    writeFileSync(
      join(folder, "countersign/credentials.json"),
      JSON.stringify({ origin: product.origin, tenant: acme.slug, login }),
    );
    const byCli = () => runCli(["ledger", "verify", "--checkpoint", kept], { XDG_CONFIG_HOME: folder });
    const offline = async (checkpoints) => {
      writeFileSync(zip, (await download(acme.auditor, filingId)).bytes);
      return (await verifyBundle(zip, await receiptKeys(product.origin), checkpoints)).ok;
    };
    expect(await byCli()).toMatchObject({ code: 0, stdout: expect.stringContaining(hash) });
    expect(await offline([{ file: kept, jws: checkpoint }])).toBe(true);

    await rewrite(all.slice(0, -1));
    expect(await acme.auditor.get("/ledger/verification")).toMatchObject({ ok: true });
    expect((await against(checkpoint)).body).toMatchObject({ ok: false, failure: { seq } });

    all.at(-5).actor = { system: "operator" };
    await rewrite(all);
    expect(await acme.auditor.get("/ledger/verification")).toMatchObject({ ok: true, entries: seq });
    expect(await byCli()).toMatchObject({ code: 1, stdout: expect.stringContaining("rewritten") });
    expect([await offline([]), await offline([{ file: kept, jws: checkpoint }])]).toEqual([true, false]);

    // An entry from before the filing is pinned by the receipt, with no checkpoint kept.
    all[0].actor = { system: "system" };
    await rewrite(all);
    expect(await offline([])).toBe(false);
  });
});
