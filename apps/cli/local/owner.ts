import pg from "pg";

export const DATABASE = "countersign";
export const OWNER_ROLE = "countersign_owner";

/** Creates whichever is missing of the role that runs migrations and its database. */
export async function ensureOwner(superuserUrl: string, ownerPassword: string): Promise<void> {
  const url = new URL(superuserUrl);
  url.pathname = "/postgres";
  const client = new pg.Client({ connectionString: url.href, ssl: false });
  // A lost connection also fails the query that is waiting, which is where it is reported.
  client.on("error", () => {});
  await client.connect();
  try {
    const role = await client.query("select from pg_roles where rolname = $1", [OWNER_ROLE]);
    if (role.rowCount === 0) {
      await client.query(`create role ${OWNER_ROLE} login createrole password ${pg.escapeLiteral(ownerPassword)}`);
    }
    const database = await client.query("select from pg_database where datname = $1", [DATABASE]);
    if (database.rowCount === 0) await client.query(`create database ${DATABASE} owner ${OWNER_ROLE}`);
  } finally {
    await client.end();
  }
}
