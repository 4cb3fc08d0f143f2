import { existsSync } from "node:fs";
import { chmod, chown, copyFile, cp, mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Account, postgresAccount } from "../../../apps/cli/local/account.ts";
import { type Cluster, startCluster } from "../../../apps/cli/local/cluster.ts";
import { liveProcess } from "../../../apps/cli/local/processes.ts";
import { findPostgres } from "../../../apps/cli/local/programs.ts";
import { type Launched, launch } from "../../support/product/processes.ts";

// Holds a cluster as the demo does, and uses it once more after the signal to stop.
const HOLDER = `
  import pg from "pg";
  import { startCluster } from "../../../apps/cli/local/cluster.ts";
  startCluster(process.argv[2]).then((cluster) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, async () => {
      const client = new pg.Client(cluster.ownerUrl);
      await client.connect();
      await client.end();
      await cluster.stop();
    });
    console.log(JSON.stringify(cluster));
  });`;

let scratch: string;
let node: string;

beforeAll(async () => {
  await findPostgres();
  scratch = await mkdtemp(join(tmpdir(), "countersign-cluster-"));
  await chmod(scratch, 0o755);
  // Another user may not be able to reach the checkout, or a Node that is installed in root's home.
  node = postgresAccount() ? join(scratch, "node") : process.execPath;
  if (node !== process.execPath) await copyFile(process.execPath, node);
  const outfile = join(scratch, "holder.cjs");
  await build({
    stdin: { contents: HOLDER, resolveDir: import.meta.dirname },
    bundle: true,
    platform: "node",
    outfile,
  });
  await chmod(outfile, 0o644);
});
afterAll(() => rm(scratch, { recursive: true, force: true }));

async function query(url: string, text: string): Promise<unknown[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

async function postmasterPid(dir: string): Promise<number> {
  return Number.parseInt(await readFile(join(dir, "postgres/postmaster.pid"), "utf8"), 10);
}

async function privateFolder(account?: Account): Promise<string> {
  const dir = await mkdtemp(join(scratch, "private-"));
  if (account) await chown(dir, account.uid, account.gid);
  return dir;
}

const users: [string, Account | undefined][] = postgresAccount()
  ? [
      ["root", undefined],
      ["an ordinary user", postgresAccount()],
    ]
  : [["an ordinary user", undefined]];

describe.each(users)("started by %s", (_user, account) => {
  function hold(dir: string): Launched {
    const holder = launch(node, [join(scratch, "holder.cjs"), dir], { ...account, cwd: "/", detached: true });
    onTestFinished(async () => void (await holder.stop()));
    return holder;
  }

  async function ready(dir: string): Promise<Omit<Cluster, "stop"> & { holder: Launched }> {
    const holder = hold(dir);
    return { holder, ...JSON.parse(await holder.firstLine()) };
  }

  test("it is private, and leaves the folders above it closed", async () => {
    const home = await privateFolder(account);
    const dir = join(home, "my data");
    const { superuserUrl, ownerUrl } = await ready(dir);

    expect(
      await query(
        superuserUrl,
        `select current_setting('server_encoding') as encoding, current_setting('listen_addresses') as addresses,
           current_setting('unix_socket_directories') as sockets`,
      ),
    ).toEqual([{ encoding: "UTF8", addresses: "127.0.0.1", sockets: "" }]);
    expect(
      await query(
        ownerUrl,
        `select rolname, rolsuper, rolcreaterole from pg_database join pg_roles on pg_roles.oid = datdba
         where datname = current_database()`,
      ),
    ).toEqual([{ rolname: "countersign_owner", rolsuper: false, rolcreaterole: true }]);
    await expect(query(superuserUrl.replace(/:\w+@/, ":guess@"), "select")).rejects.toThrow(/password authentication/);
    expect((await stat(join(dir, "postgres.json"))).mode & 0o777).toBe(0o600);
    expect((await stat(home)).mode & 0o777).toBe(0o700);
    expect((await stat(join(dir, "postgres/postmaster.pid"))).uid).not.toBe(0);
  });

  test("it keeps its data and address through Ctrl-C and through every kind of kill -9", async () => {
    const dir = await privateFolder(account);
    let cluster = await ready(dir);
    const { ownerUrl } = cluster;
    await query(ownerUrl, "create table kept as select 1 as value");

    process.kill(-Number(cluster.holder.child.pid), "SIGINT");
    expect(await cluster.holder.ended).toBe(0);
    expect(cluster.holder.stdout().trim().split("\n")).toHaveLength(1);
    expect(existsSync(join(dir, "postgres/postmaster.pid"))).toBe(false);

    cluster = await ready(dir);
    for (const victims of [["holder"], ["postgres"], ["holder", "postgres"]]) {
      const postmaster = await postmasterPid(dir);
      if (victims.includes("postgres")) process.kill(postmaster, "SIGKILL");
      await cluster.holder.stop(victims.includes("holder") ? "SIGKILL" : "SIGTERM");
      cluster = await ready(dir);
      expect(liveProcess(postmaster), `after killing ${victims}`).toBeUndefined();
      expect(await query(ownerUrl, "table kept"), `after killing ${victims}`).toEqual([{ value: 1 }]);
    }
  });

  test("it starts after kill -9 in the middle of the first initdb", async () => {
    const dir = await privateFolder(account);
    const first = hold(dir);
    const isHalfMade = async (): Promise<boolean> =>
      (await readdir(dir)).some((name) => existsSync(join(dir, name, "data/PG_VERSION")));
    await expect.poll(isHalfMade, { interval: 5 }).toBe(true);
    await first.stop("SIGKILL");
    expect(existsSync(join(dir, "postgres"))).toBe(false);

    const { ownerUrl } = await ready(dir);
    expect(await query(ownerUrl, "select 1 as value")).toEqual([{ value: 1 }]);
  });

  test("a second start is refused and disturbs nothing", async () => {
    const dir = await privateFolder(account);
    const { holder, ownerUrl } = await ready(dir);
    const postmaster = await postmasterPid(dir);

    await expect(ready(dir)).rejects.toThrow(`${dir} is in use by process ${holder.child.pid}`);
    expect(await postmasterPid(dir)).toBe(postmaster);
    expect(await query(ownerUrl, "select 1 as value")).toEqual([{ value: 1 }]);
  });
});

async function started(dir: string): Promise<Cluster> {
  const cluster = await startCluster(dir);
  onTestFinished(cluster.stop);
  return cluster;
}

test("of several starts at once, one gets the folder", async () => {
  const dir = await privateFolder();
  const outcomes = await Promise.allSettled([started(dir), started(dir), started(dir)]);
  expect(outcomes.map((outcome) => outcome.status).sort()).toEqual(["fulfilled", "rejected", "rejected"]);
});

test("it moves when its port is taken, and spares a process that has inherited its old pid", async () => {
  const dir = await privateFolder();
  const first = await started(dir);
  await first.stop();
  const squatter = createServer().listen(Number(new URL(first.ownerUrl).port), "127.0.0.1");
  onTestFinished(() => void squatter.close());
  const bystander = launch(node, ["-e", "setInterval(() => {}, 1000)"], { ...postgresAccount(), cwd: "/" });
  onTestFinished(async () => void (await bystander.stop()));
  await writeFile(join(dir, "postgres/postmaster.pid"), `${bystander.child.pid}\n`);

  const second = await started(dir);
  expect(second.ownerUrl).not.toBe(first.ownerUrl);
  expect(await query(second.ownerUrl, "select 1 as value")).toEqual([{ value: 1 }]);
  expect(liveProcess(Number(bystander.child.pid))).toBeDefined();
});

test("a copy of a running cluster's folder starts beside it", async () => {
  const [dir, copy] = [await privateFolder(), join(await privateFolder(), "copy")];
  const original = await started(dir);
  await query(original.superuserUrl, "checkpoint");
  await cp(dir, copy, { recursive: true });

  for (const { ownerUrl } of [await started(copy), original]) {
    expect(await query(ownerUrl, "select 1 as value")).toEqual([{ value: 1 }]);
  }
});

test("data whose passwords are lost is refused and left alone", async () => {
  const dir = await privateFolder();
  await mkdir(join(dir, "postgres"));
  await expect(startCluster(dir)).rejects.toThrow(/postgres\.json should hold the cluster's passwords/);
  expect(await readdir(dir)).toEqual(["postgres"]);
});
