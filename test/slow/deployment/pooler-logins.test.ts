import { afterAll, beforeAll, expect, it } from "vitest";
import { findPgBouncer, startPgBouncer } from "../../support/deployment/pgbouncer.ts";
import { runCli } from "../../support/product/cli.ts";
import { createDatabase, query } from "../../support/services/database.ts";

let database;
let bouncer;

/** As Supavisor wants it. PgBouncer has no such names, so an alias of the database gives it the role. */
function withProject(url: string) {
  const { username } = new URL(url);
  return Object.assign(new URL(url), { username: `${username}.project`, pathname: username }).href;
}
const migrate = (MIGRATION_DATABASE_URL: string, DATABASE_URL: string) =>
  runCli(["migrate"], { MIGRATION_DATABASE_URL, DATABASE_URL });
const pooled = (url: string) => bouncer.through(withProject(url));
const dottedRoles = () => query(database.superuserUrl, "select rolname from pg_roles where rolname like '%.project'");

// The first run on a machine may have to install it.
beforeAll(async () => void (await findPgBouncer()), 600_000);
beforeAll(async () => {
  database = await createDatabase();
  const urls = [database.ownerUrl, database.runtimeUrl];
  const aliases = urls
    .map((url) => new URL(url))
    .map(({ username, password, pathname }) => [
      username,
      `dbname=${pathname.slice(1)} user=${username} password=${password}`,
    ]);
  bouncer = await startPgBouncer(urls.map(withProject), { server_login_retry: 1 }, {}, Object.fromEntries(aliases));
});
afterAll(async () => {
  await bouncer?.stop();
  await database?.drop();
});

it("grants to the role behind a pooler's user name, whichever way the owner connects", async () => {
  for (const ownerUrl of [pooled(database.ownerUrl), database.ownerUrl]) {
    expect(await migrate(ownerUrl, pooled(database.runtimeUrl))).toMatchObject({ code: 0, stderr: "" });
    expect(await query(pooled(database.runtimeUrl), "select from tenant.members")).toEqual([]);
    expect(await dottedRoles()).toEqual([]);
    await query(database.ownerUrl, `revoke all on tenant.members from ${database.role}`);
  }
});

it("refuses the owner under another name, and a name that it cannot tell", async () => {
  expect((await migrate(database.ownerUrl, pooled(database.ownerUrl))).stderr).toContain("must name another role");
  const unknown = Object.assign(new URL(pooled(database.runtimeUrl)), { username: "new.project" }).href;
  expect((await migrate(database.ownerUrl, unknown)).stderr).toContain("Make the role yourself");
  expect(await dottedRoles()).toEqual([]);
});
