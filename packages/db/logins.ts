import pg from "pg";

/** Runs work on a connection of its own. */
export async function connected<T>(url: string, work: (client: pg.Client) => Promise<T>): Promise<T> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  // A lost connection also fails the query that is waiting, which is where it is reported.
  client.on("error", () => {});
  await client.connect();
  return work(client).finally(() => client.end());
}

async function roleOn(client: pg.Client): Promise<string> {
  return (await client.query("select current_user as role")).rows[0].role;
}

export interface RuntimeLogin {
  role: string;
  /** The name under which that role signs in at the owner's address. */
  userAtOwnerAddress: string;
}

/** Some poolers read a user name such as `role.project` or `role@server` as a role and a place. */
export async function runtimeLogin(owner: pg.Client, runtimeUrl: string): Promise<RuntimeLogin> {
  const { user = "", host, port } = new pg.Client(runtimeUrl);
  const ownerRole = await roleOn(owner);
  const place = owner.user?.startsWith(ownerRole) ? owner.user.slice(ownerRole.length) : "";

  async function findRole(): Promise<string> {
    if (!/[.@]/.test(user)) return user;
    if (place && user.endsWith(place)) return user.slice(0, -place.length);
    const signedIn = await connected(runtimeUrl, roleOn).catch(() => undefined);
    if (signedIn) return signedIn;
    const exists = (await owner.query("select from pg_roles where rolname = $1", [user])).rowCount;
    if (exists || (host === owner.host && port === owner.port)) return user;
    throw new Error(
      `DATABASE_URL cannot sign in as "${user}", and a pooler may read that name as a role and a project. Make the role yourself, or give both URLs the same address.`,
    );
  }

  const role = await findRole();
  if (role === ownerRole) {
    throw new Error("DATABASE_URL must name another role than MIGRATION_DATABASE_URL: the service may own nothing.");
  }
  return { role, userAtOwnerAddress: role + place };
}
