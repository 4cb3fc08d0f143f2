import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { migrate } from "../../packages/db/migrate.ts";
import { createDatabase, MIGRATIONS, query } from "../support/services/database.ts";

const TENANT = "'00000000-0000-4000-8000-000000000001'";
const released = mkdtempSync(join(tmpdir(), "migrations-"));
let database;
const sql = (text: string) => query(database.superuserUrl, text);

beforeAll(async () => {
  database = await createDatabase({ migrated: false });
  const { ownerUrl } = database;
  cpSync(MIGRATIONS, released, { recursive: true, filter: (path) => path === MIGRATIONS || basename(path) < "0021" });
  await migrate({ ownerUrl, directory: released });
  // The replica role turns off foreign keys, so that the rows need no members.
  await sql(`
    set session_replication_role = replica;
    insert into directory.tenants (id, slug, name) values (${TENANT}, 'acme', 'Acme');
    insert into tenant.channels (tenant_id, id, kind, host, sealed, created_at)
      select ${TENANT}, gen_random_uuid(), 'slack', 'chat.example', '', now() from generate_series(1, 2);
    insert into tenant.notes (tenant_id, id, author_id, version, title, text, everyone, readers, updated_at, words)
      values (${TENANT}, gen_random_uuid(), gen_random_uuid(), 1, 'Plan', 'Ask HR/IT—soon.', false, '{}', now(), '');
    insert into tenant.document_versions (tenant_id, slug, version, ledger_seq, sha256, media_type, size, bytes, text,
        text_type, text_sha256, empty, notices, table_report, as_of, uploaded_at)
      select ${TENANT}, slug, version, seq, '', '', 0, '', '', '', '', false, '[]', '{}', now(), now()
      from (values ('pay', 1, 1), ('pay', 2, 11), ('moved', 1, 2), ('kept', 1, 3)) given (slug, version, seq);
    insert into tenant.ledger (tenant_id, seq, at, type, actor, subject, data, prev, hash)
      select ${TENANT}, seq, now(), 'library.removed', '{}', 'countersign://offer/library/' || slug, '{}', seq, seq
      from (values ('pay', 9), ('moved', 10)) given (slug, seq);
    insert into tenant.approvals (tenant_id, id, state, command, permission, requester_id, client, title, request,
        definition, digest, input_digest, rule_name, rule, eligible, watches, created_at, expires_at, closed_at, ledger_seq)
      values (${TENANT}, ${TENANT}, 'expired', 'bank_pay', 'write', ${TENANT}, '{}', '', '{}', '{}', '', '', '', '{}',
        '{}', '{}', now(), now(), now(), 1);
    insert into tenant.access_log values (${TENANT}, now(), ${TENANT}, 'cli', 'run approved', ${TENANT}, 'ok');
    insert into tenant.pack_structures values (${TENANT}, 1, '{"documents": [{"slug": "moved"}]}', 12)`);
  await migrate({ ownerUrl, directory: MIGRATIONS });
});

afterAll(async () => {
  rmSync(released, { recursive: true });
  await database.drop();
});

it("names the channels of 0.1.0 apart", async () => {
  expect(await sql("select name from tenant.channels order by name")).toEqual([
    { name: "chat.example" },
    { name: "chat.example (2)" },
  ]);
});

it("names the command of an approved run in its access log", async () => {
  expect(await sql(`select target from tenant.access_log where approval_id = ${TENANT}`)).toEqual([
    { target: "bank_pay" },
  ]);
});

it("indexes the spellings of its notes", async () => {
  expect(await sql("select tsvector_to_array(spellings) as words from tenant.notes")).toEqual([
    { words: ["ask", "hr", "it", "plan", "soon"] },
  ]);
});

it("withdraws what it deleted from the library, unless the pack has taken that over", async () => {
  expect(await sql("select slug, through_version from tenant.document_removals")).toEqual([
    { slug: "pay", through_version: 1 },
  ]);
});
