import { randomUUID } from "node:crypto";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { createDatabase, MIGRATIONS, query } from "../../test/support/services/database.ts";
import { checkBoundary } from "./boundary.ts";
import { Database } from "./database.ts";
import { migrate } from "./migrate.ts";
import { sql } from "./sql.ts";

const log = pino({ level: "silent" });
const [ours, theirs] = [randomUUID(), randomUUID()];
let database;
let db: Database;

const addMember = (id: string, email: string) => sql`
  insert into tenant.members (id, kind, email, name, roles, joined_at) values (${id}, 'person', ${email}, 'n', '{}', now())`;
const emails = async (queries) =>
  (await queries.all(sql`select email from tenant.members order by email`)).map(({ email }) => email);

beforeAll(async () => {
  database = await createDatabase();
  // One connection, so that whatever a transaction leaves behind meets the next.
  db = new Database(database.runtimeUrl, log, 1);
  for (const id of [ours, theirs]) {
    await db.directory.run(sql`insert into directory.tenants (id, slug, name) values (${id}, ${id}, 'n')`);
    await db.withTenant(id, "write", (tx) => tx.run(addMember(id, id === ours ? "ours" : "theirs")));
  }
});

afterAll(async () => {
  await db.close();
  await database.drop();
});

describe("a tenant's transaction, as the runtime role", () => {
  it("sees its tenant, and leaves no setting on the connection", async () => {
    expect(await db.withTenant(ours, "read", emails)).toEqual(["ours"]);
    expect(await emails(db.directory)).toEqual([]);
    await expect(db.directory.run(addMember(randomUUID(), "nobody's"))).rejects.toThrow("row-level security");
    expect(await db.withTenant(theirs, "read", emails)).toEqual(["theirs"]);
  });

  it("cannot be used after it ended", async () => {
    const kept = await db.withTenant(ours, "read", async (tx) => tx);
    await db.withTenant(theirs, "read", () => expect(emails(kept)).rejects.toThrow("has ended"));
  });

  it("fails when an error was swallowed", async () => {
    const swallowing = db.withTenant(ours, "write", async (tx) => {
      await tx.run(addMember(randomUUID(), "lost"));
      await tx.run(sql`select 1 / 0`).catch(() => {});
    });
    await expect(swallowing).rejects.toThrow("rolled back");
    expect(await db.withTenant(ours, "read", emails)).toEqual(["ours"]);
  });

  it("does not reuse a connection whose rollback failed", async () => {
    const dying = db.withTenant(ours, "write", (tx) => tx.run(sql`select pg_terminate_backend(pg_backend_pid())`));
    await expect(dying).rejects.toThrow("terminating connection");
    expect(await db.withTenant(theirs, "read", emails)).toEqual(["theirs"]);
  });

  it("cannot write, update or refer to another tenant's rows", async () => {
    const write = (statement) => db.withTenant(ours, "write", (tx) => tx.one(statement));
    await expect(write(sql`insert into tenant.ledger_heads values (${theirs}, 0, '') returning seq`)).rejects.toThrow(
      "row-level security",
    );
    await expect(
      write(sql`update tenant.members set roles = '{admin}' where id = ${theirs} returning id`),
    ).rejects.toThrow("gave none");
    const reference = sql`
      insert into tenant.invitations (id, email, roles, secret_hash, invited_by, expires_at)
      values (${randomUUID()}, 'e', '{}', 'h', ${theirs}, now()) returning id`;
    await expect(write(reference)).rejects.toThrow("foreign key");
  });

  it("is not widened by a later permissive policy", async () => {
    await query(database.ownerUrl, "create policy careless on tenant.members using (true)");
    expect(await db.withTenant(ours, "read", emails)).toEqual(["ours"]);
  });

  it("takes nothing but an id for a tenant", async () => {
    await expect(db.withTenant("'; select 1; --", "read", emails)).rejects.toThrow("tenant id");
  });
});

describe("the check at start", () => {
  it("passes a migrated database, also after migrating again", async () => {
    expect(await migrate({ ...database, directory: MIGRATIONS })).toEqual([]);
    await expect(checkBoundary(db, MIGRATIONS)).resolves.toBeUndefined();
  });

  it.each([
    ["alter role $ROLE bypassrls", "alter role $ROLE nobypassrls", "BYPASSRLS"],
    ["alter role $ROLE superuser", "alter role $ROLE nosuperuser", "superuser"],
    ["grant countersign_owner to $ROLE", "revoke countersign_owner from $ROLE", "owner of"],
    [
      "alter table tenant.drafts no force row level security",
      "alter table tenant.drafts force row level security",
      "tenant.drafts does not force",
    ],
    ["create table tenant.extra (tenant_id uuid)", "drop table tenant.extra", "tenant.extra has no restrictive"],
    [
      "alter policy own_tenant on tenant.drafts using (true)",
      "alter policy own_tenant on tenant.drafts using (tenant_id = tenant.current_id())",
      "tenant.drafts has no restrictive",
    ],
    [
      "create view tenant.leak as select * from tenant.members",
      "drop view tenant.leak",
      "tenant.leak is not security_invoker",
    ],
    [
      "create function tenant.leak() returns int security definer return 1",
      "drop function tenant.leak",
      "SECURITY DEFINER",
    ],
    ["create unique index leak on tenant.members (email)", "drop index tenant.leak", "does not begin with the tenant"],
    [
      "grant truncate on tenant.members to $ROLE",
      "revoke truncate on tenant.members from $ROLE",
      "may truncate tenant.members",
    ],
    [
      "grant delete on tenant.filings to $ROLE",
      "revoke delete on tenant.filings from $ROLE",
      "delete rows of tenant.filings",
    ],
  ])("refuses after: %s", async (fault, repair, message) => {
    await query(database.superuserUrl, fault.replace("$ROLE", database.role));
    const outcome = await checkBoundary(db, MIGRATIONS).catch((error) => error.message);
    await query(database.superuserUrl, repair.replace("$ROLE", database.role));
    expect(outcome).toContain(message);
  });
});

it("fails a migration whose backfill would touch nothing, and refuses to serve without it", async () => {
  const directory = await mkdtemp(join(tmpdir(), "countersign-migrations-"));
  await cp(MIGRATIONS, directory, { recursive: true });
  const write = (text: string) => writeFile(join(directory, "9999_backfill.sql"), `-- Up Migration\n${text}`);
  const backfill = "update tenant.members set name = 'filled';";
  await write(backfill);
  await expect(migrate({ ...database, directory })).rejects.toThrow("row-level security");
  await expect(checkBoundary(db, directory)).rejects.toThrow("countersign migrate");

  await write(
    `alter table tenant.members no force row level security; ${backfill} alter table tenant.members force row level security;`,
  );
  await migrate({ ...database, directory });
  expect(await query(database.superuserUrl, "select name from tenant.members")).toEqual([
    { name: "filled" },
    { name: "filled" },
  ]);
  await rm(directory, { recursive: true });
});
