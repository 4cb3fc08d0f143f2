import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { handOver, postgresAccount } from "../../../apps/cli/local/account.ts";
import { findProgram } from "../../../apps/cli/local/programs.ts";
import { freePort } from "../product/ports.ts";
import { launch } from "../product/processes.ts";
import { query } from "../services/database.ts";

export function findPgBouncer(): Promise<string> {
  return findProgram({
    id: "pgbouncer",
    title: "PgBouncer",
    executables: ["pgbouncer"],
    folders: () => ["/usr/sbin"],
    packages: { apt: "pgbouncer", brew: ["pgbouncer"] },
  });
}

/** PgBouncer in transaction mode, for the logins of these URLs. `through` gives a URL that goes by way of it. */
export async function startPgBouncer(
  urls: string[],
  settings = {},
  files: Record<string, string> = {},
  aliases: Record<string, string> = {},
) {
  const logins = urls.map((url) => new URL(url));
  const [dir, port] = await Promise.all([mkdtemp(join(tmpdir(), "countersign-pgbouncer-")), freePort()]);
  const all = {
    listen_addr: "127.0.0.1",
    listen_port: port,
    unix_socket_dir: "",
    pool_mode: "transaction",
    auth_type: "scram-sha-256",
    auth_file: "users.txt",
    ...settings,
  };
  const contents = {
    ...files,
    "users.txt": logins.map(({ username, password }) => `"${username}" "${password}"\n`).join(""),
    "pgbouncer.ini": [
      "[databases]\n",
      ...Object.entries({ ...aliases, "*": "" }).map(
        ([name, target]) => `${name} = host=${logins[0].hostname} port=${logins[0].port} ${target}\n`,
      ),
      "[pgbouncer]\n",
      ...Object.entries(all).map(([name, value]) => `${name} = ${value}\n`),
    ].join(""),
  };
  for (const [name, content] of Object.entries(contents)) await writeFile(join(dir, name), content);
  // It refuses to run as root, as Postgres does.
  handOver(dir, postgresAccount());
  const bouncer = launch(await findPgBouncer(), ["pgbouncer.ini"], { cwd: dir, ...postgresAccount() });
  const through = (url: string): string => Object.assign(new URL(url), { host: `127.0.0.1:${port}` }).href;
  await vi
    .waitFor(() => query(through(urls[0]), "select"), { timeout: 30_000 })
    .catch((cause) => Promise.reject(new Error(bouncer.stderr(), { cause })));
  return { through, stop: () => bouncer.stop("SIGKILL").then(() => rm(dir, { recursive: true, force: true })) };
}
