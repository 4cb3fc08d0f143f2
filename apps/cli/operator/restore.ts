import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { loseOpenRequests } from "#approvals";
import { OPERATOR, TENANT_URI } from "#core";
import { connected, Database, migrate, openPool, runtimeLogin, SCHEMAS, sql } from "#db";
import { MIGRATIONS_DIRECTORY, readMigrationConfig } from "#gateway";
import { allTenantIds, receiptKeysOf } from "#identity";
import { append, Ledger, openBus, type SignHook } from "#ledger";
import { stopAllMotions } from "#motions";
import { NotificationPlanner } from "#notifications";
import { endSessions as endUpstreamSessions } from "#providers";
import { BACKUP_HEADER } from "./backup.ts";
import { type Answer, asOwner, type Output, print, warnings } from "./operate.ts";
import { PSQL_FLAGS, runTool } from "./postgres-tools.ts";

// A failure destroys the last stream of the pipeline, which makes its reader throw.
const unpack = (file: string): AsyncIterable<Buffer> => pipeline(createReadStream(file), createGunzip(), () => {});

/** Reads it to the end first: gzip's checksum comes after the script's COMMIT. */
async function checkBackup(file: string): Promise<void> {
  let start = "";
  try {
    for await (const chunk of unpack(file)) start ||= chunk.toString();
  } catch (error) {
    throw new Error(
      `Nothing was restored. ${file} cannot be read as a whole backup: ${(error as Error).message}. Give the gzipped file as countersign backup wrote it. For a dump of pg_dump's, use pg_restore and then countersign after-restore.`,
    );
  }
  if (!start.startsWith(`${BACKUP_HEADER},`))
    throw new Error(`Nothing was restored. ${file} was not made by countersign backup, or by a later version of it.`);
}

async function isEmpty(db: Database): Promise<boolean> {
  return !(await db.directory.maybeOne(sql`select oid from pg_namespace where nspname = any(${SCHEMAS})`));
}

/** A restore needs no SECRET_KEY. Without it, a request that becomes unknown gets its first receipt when it is resolved. */
function signing(db: Database): SignHook | undefined {
  const { SECRET_KEY, SECRET_KEY_PREVIOUS } = process.env;
  return SECRET_KEY ? receiptKeysOf(db, SECRET_KEY, SECRET_KEY_PREVIOUS).forWrites(warnings()) : undefined;
}

/** Stops all that was pending in the backup, because it may have happened since. */
async function stopWhatWasUnderWay(db: Database): Promise<Answer> {
  const planner = new NotificationPlanner(Boolean(process.env.SMTP_URL));
  const ledger = new Ledger(db, openBus(undefined, warnings()), (tx, entry) => planner.onEntry(tx, entry), signing(db));
  const total = { tenants: 0, requests: 0, motions: 0, runs: 0 };
  for (const tenantId of await allTenantIds(db.directory)) {
    await ledger.write(tenantId, async (tx) => {
      await append(tx, OPERATOR, { type: "tenant.restored", subject: TENANT_URI });
      total.requests += await loseOpenRequests(tx, OPERATOR);
      await endUpstreamSessions(tx);
      const { motions, runs } = await stopAllMotions(tx, OPERATOR);
      total.motions += motions;
      total.runs += runs;
      total.tenants += 1;
    });
  }
  return [
    total,
    `In ${total.tenants} tenant(s), ${total.requests} open request(s) are now unknown, ${total.motions} motion(s) are paused ` +
      `and ${total.runs} run(s) are cancelled. Replicas can start. Reviewers must resolve the requests.`,
  ];
}

/**
 * A tenant's writes rely on row-level security, which the owner may bypass. The database is the owner's, since
 * DATABASE_URL may still name the one that is in use.
 */
async function asReplica<T>(ownerUrl: string, runtimeUrl: string, task: (db: Database) => Promise<T>): Promise<T> {
  const { userAtOwnerAddress } = await connected(ownerUrl, (owner) => runtimeLogin(owner, runtimeUrl));
  const [username, password] = [encodeURIComponent(userAtOwnerAddress), new URL(runtimeUrl).password];
  const db = new Database(Object.assign(new URL(ownerUrl), { username, password }).href, warnings(), 2, openPool);
  try {
    const bound = sql`select row_security_active('tenant.ledger_heads') as bound`;
    if ((await db.directory.one<{ bound: boolean }>(bound)).bound) return await task(db);
    throw new Error("The role of DATABASE_URL bypasses row-level security. Name one that does not.");
  } finally {
    await db.close();
  }
}

/** No replica can start on the database until the last step, so an interrupted run is safe to repeat. */
async function makeServable(db: Database, ownerUrl: string, runtimeUrl: string, nothingLost = false): Promise<Answer> {
  await migrate({ ownerUrl, directory: MIGRATIONS_DIRECTORY });
  await db.directory.run(sql`delete from directory.home`);
  await migrate({ ownerUrl, runtimeUrl, directory: MIGRATIONS_DIRECTORY });
  const answer: Answer = nothingLost
    ? [{ nothingLost }, "Requests and motions are left as they were. Replicas can start."]
    : await asReplica(ownerUrl, runtimeUrl, stopWhatWasUnderWay);
  await db.directory.run(sql`call directory.settle()`);
  return answer;
}

type RestoreOptions = Output & { nothingLost?: boolean };

export async function restore(file: string, options: RestoreOptions): Promise<void> {
  const { MIGRATION_DATABASE_URL: ownerUrl, DATABASE_URL: runtimeUrl } = readMigrationConfig(process.env);
  const answer = await asOwner(ownerUrl, async (db) => {
    if (!(await isEmpty(db))) {
      throw new Error(
        "Nothing was restored: the database of MIGRATION_DATABASE_URL is not empty. Restore into a new one, before any migration.",
      );
    }
    await checkBackup(file);
    for await (const _printed of runTool("psql", ownerUrl, PSQL_FLAGS, unpack(file)));
    if (await isEmpty(db)) throw new Error(`Nothing was restored. ${file} ends before its COMMIT.`);
    return makeServable(db, ownerUrl, runtimeUrl, options.nothingLost).catch((error: Error) => {
      throw new Error(
        `The data is loaded, but cannot be served yet: ${error.message}\nThen run: countersign after-restore`,
      );
    });
  });
  print(options, answer);
}

export async function afterRestore(options: RestoreOptions): Promise<void> {
  const { MIGRATION_DATABASE_URL: ownerUrl, DATABASE_URL: runtimeUrl } = readMigrationConfig(process.env);
  const answer = await asOwner(ownerUrl, async (db) => {
    if (await isEmpty(db)) throw new Error("The database of MIGRATION_DATABASE_URL is empty. Restore into it first.");
    return makeServable(db, ownerUrl, runtimeUrl, options.nothingLost);
  });
  print(options, answer);
}
