import pg from "pg";
import { beforeAll, describe, expect, it } from "vitest";
import { approved, file, filingsOf } from "../../support/compliance/filing.ts";
import { useOwnProduct } from "../../support/product/product.ts";
import { query } from "../../support/services/database.ts";

// The numbers are those of the list in docs/approvals.md.
const product = useOwnProduct();
let acme;
let host;

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
  await file(host, await approved(host, acme.reviewer));
});

describe("kill -9 in the middle of a filing", () => {
  // A trigger holds the transaction at one statement while the test kills the replica.
  const steps = [
    ["spending the approval", "trigger hold after update of state on tenant.approvals for each row", false],
    [
      "its ledger entry",
      "trigger hold after insert on tenant.ledger for each row when (new.type = 'approval.done')",
      false,
    ],
    ["the filing", "trigger hold after insert on tenant.filings for each row", false],
    [
      "its ledger entry",
      "trigger hold after insert on tenant.ledger for each row when (new.type = 'filing.filed')",
      false,
    ],
    ["the stored result", "trigger hold after update of result on tenant.approvals for each row", false],
    ["the head", "trigger hold after update on tenant.ledger_heads for each row", false],
    [
      "the commit was sent",
      "constraint trigger hold after insert on tenant.filings initially deferred for each row",
      true,
    ],
  ];

  it.each(steps)("after %s leaves all or nothing", async (_step, trigger, commits) => {
    const draft = await approved(host, acme.reviewer);
    const victim = await product.addReplica();
    const doomedHost = await acme.author.host({ base: victim.url });
    const holder = new pg.Client(product.database.superuserUrl);
    await holder.connect();
    await holder.query(`
      create function hold() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock(1); return null; end';
      create ${trigger} execute function hold()`);
    await holder.query("select pg_advisory_lock(1)");

    const call = file(doomedHost, draft).catch((error) => error);
    const held = () =>
      product.sql("select 1 from pg_stat_activity where wait_event = 'advisory' and datname = current_database()");
    await expect.poll(held).toHaveLength(1);
    await victim.stop("SIGKILL");
    expect(await call).toBeInstanceOf(Error);
    await holder.query("select pg_advisory_unlock(1)");
    // Waits for the orphaned transaction to end.
    await holder.query("drop function hold cascade");
    await holder.end();

    const [left] = await product.sql(
      `select (select count(*)::int from tenant.filings where approval_id = $1) as filings,
        (select state from tenant.approvals where id = $1),
        (select count(*)::int from tenant.ledger where data ->> 'approval' = $1::text
          or (type = 'approval.done' and subject like '%' || $1::text)) as entries`,
      [draft.approvalId],
    );
    expect(left).toEqual(
      commits ? { filings: 1, state: "done", entries: 2 } : { filings: 0, state: "approved", entries: 0 },
    );
    expect((await file(host, draft)).structuredContent.digest).toBe(draft.digest);
    expect(await filingsOf(acme.auditor, draft.period)).toHaveLength(1);
    expect((await acme.auditor.get("/ledger/verification")).ok).toBe(true);
  });
});

describe("records", () => {
  it.each(["filings", "drafts", "document_versions", "document_readings", "document_reviews", "decisions", "ledger"])(
    "the runtime role cannot update, delete or truncate %s",
    async (table) => {
      for (const statement of [
        `update tenant.${table} set tenant_id = tenant_id`,
        `delete from tenant.${table}`,
        `truncate tenant.${table}`,
      ]) {
        await expect(query(product.database.runtimeUrl, statement)).rejects.toThrow("permission denied");
      }
    },
  );

  // It may delete access records once they are old, which the test of retention covers.
  it("nor update or truncate the access log", async () => {
    for (const statement of ["update tenant.access_log set at = now()", "truncate tenant.access_log"])
      await expect(query(product.database.runtimeUrl, statement)).rejects.toThrow("permission denied");
  });

  it("nor rewrite what a request asked for", async () => {
    for (const column of ["request", "digest", "eligible", "rule", "created_at"]) {
      const statement = `update tenant.approvals set ${column} = ${column}`;
      await expect(query(product.database.runtimeUrl, statement)).rejects.toThrow("permission denied");
    }
  });

  const changes = [
    ["filings", "period = '1999-Q1'"],
    ["filings", "filed_at = filed_at - interval '1 day'"],
    ["drafts", "content = content || ' '"],
    ["drafts", "findings = '[{}]'"],
    ["document_versions", "bytes = 'forged'"],
    ["document_versions", "text = 'forged'"],
    ["document_versions", "as_of = '2001-01-01'"],
    ["decisions", "name = 'Someone else'"],
    ["decisions", "decision = 'reject'"],
    ["ledger", "type = 'forged'"],
    ["ledger", "at = at - interval '1 day'"],
    ["ledger", "actor = '{}'"],
  ];

  /** Tampers with one row as the database's owner, verifies, and puts the row back. */
  async function verifyTampered(table: string, pick: string, statement: string, restore: string) {
    const seq = table === "ledger" ? "seq" : "ledger_seq";
    const [{ row, at }] = await product.sql(
      `select to_jsonb(t) as row, ${seq}::int as at from tenant.${table} t order by ${seq} ${pick} limit 1`,
    );
    const asOwner = `select set_config('countersign.tenant', '${acme.id}', false); ${statement} where ${seq} = ${at}`;
    await query(product.database.ownerUrl, asOwner);
    const verification = await acme.auditor.get("/ledger/verification");
    await product.sql(
      restore
        .replace("$ROW", `jsonb_populate_record(null::tenant.${table}, $1)`)
        .replace("$WHERE", `where ${seq} = ${at}`),
      [row],
    );
    expect((await acme.auditor.get("/ledger/verification")).ok).toBe(true);
    expect(verification).toMatchObject({
      ok: false,
      failure: { seq: at, reason: expect.stringContaining(`ntry ${at}`) },
    });
  }

  it.each(changes)("verification names the entry when the owner sets %s.%s", (table, change) => {
    const [column] = change.split(" ");
    const restore = `update tenant.${table} set ${column} = ($ROW).${column} $WHERE`;
    return verifyTampered(table, "asc", `update tenant.${table} set ${change}`, restore);
  });

  it.each([
    ["ledger", "asc"],
    ["ledger", "desc"],
    ["decisions", "asc"],
    ["document_versions", "desc"],
  ])("and when the owner deletes a row of %s (%s)", (table, pick) =>
    verifyTampered(table, pick, `delete from tenant.${table}`, `insert into tenant.${table} select * from $ROW`),
  );

  it("and when the owner adds a row that no entry vouches for", async () => {
    const forged = `'{"version": 99, "ledger_seq": 99999}'`;
    await product.sql(
      `insert into tenant.document_versions select (jsonb_populate_record(v, ${forged})).* from tenant.document_versions v limit 1`,
    );
    expect((await acme.auditor.get("/ledger/verification")).failure.seq).toBe(99_999);
    await product.sql("delete from tenant.document_versions where version = 99");
  });
});

it("keeps content out of the ledger, and shows the ledger only to auditors and admins", async () => {
  await acme.author.upload("incident-log", "confidential-words", { query: "?filename=confidential-words.md" });
  await approved(host, acme.reviewer, { narrative: "confidential-words" });
  const entries = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await acme.auditor.get(`/ledger?limit=7&cursor=${cursor}`);
    entries.push(...page.items);
    cursor = page.nextCursor;
  }
  expect(entries.map(({ seq }) => seq)).toEqual(entries.map((_, index) => index + 1));
  expect(entries).toHaveLength((await acme.admin.get("/ledger/verification")).entries);
  expect(JSON.stringify(entries)).not.toMatch(/confidential|@/);
  expect((await acme.reviewer.api("GET", "/ledger")).body.code).toBe("policy_denied");
});

it("notes reads and refusals in the access log", async () => {
  await host.readResource({ uri: "compliance://structure" });
  await acme.auditor.api("POST", "/commands/assemble_compliance_pack", { period: "2026-Q1" });
  await expect
    .poll(() => product.sql("select action, target, outcome from tenant.access_log"))
    .toEqual(
      expect.arrayContaining([
        { action: "read", target: "compliance://structure", outcome: "ok" },
        { action: "command", target: "assemble_compliance_pack", outcome: "policy_denied" },
      ]),
    );
});
