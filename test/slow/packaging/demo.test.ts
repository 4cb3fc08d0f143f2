import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, expect, inject, it, onTestFinished } from "vitest";
import { liveProcess } from "../../../apps/cli/local/processes.ts";
import { approved, assemble, file, lastPeriod } from "../../support/compliance/filing.ts";
import { listen } from "../../support/members/hosts.ts";
import { motionsOf } from "../../support/motions/motions.ts";
import { CLI } from "../../support/product/cli.ts";
import { type Announcement, announcementOf, DEMO_ENV, demoUser } from "../../support/product/demo.ts";
import { operator } from "../../support/product/operator.ts";
import { freePort } from "../../support/product/ports.ts";
import { type Launched, launch } from "../../support/product/processes.ts";
import { startReplica } from "../../support/product/replica.ts";

const ROLES = {
  admin: ["admin"],
  author: ["author"],
  reviewer: ["reviewer"],
  reviewer2: ["author", "reviewer"],
  auditor: ["auditor"],
};

let scratch: string;
let data: string;
let port: string;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), "countersign-demo-"));
  data = join(scratch, "data");
  port = String(await freePort());
});
afterAll(() => rm(scratch, { recursive: true, force: true }));

/** In a process group of its own, as a terminal would start it. The tests share one data folder. */
function startDemo(flags = ["--json"], env = {}): Launched {
  const args = [CLI, "demo", "--data", data, "--port", port, ...flags];
  const demo = launch(process.execPath, args, { env: { ...DEMO_ENV, ...env }, detached: true });
  onTestFinished(async () => void (await demo.stop()));
  return demo;
}

async function hostOf(announcement: Announcement, user: string, tenant?: string) {
  const host = await demoUser(announcement, user, tenant).host();
  onTestFinished(() => host.close());
  return host;
}

async function sampleTitles(host): Promise<string[]> {
  const { structuredContent } = await host.callTool({
    name: "list_merged_prs",
    arguments: { repos: ["any/name"], since: "v1.0.0" },
  });
  return structuredContent.pull_requests.map(({ title }) => title);
}

const SIX_SAMPLES = Array(6).fill(expect.stringMatching(/^\[Sample\] /));

async function postgresPid(): Promise<number> {
  return Number.parseInt(await readFile(join(data, "postgres/postmaster.pid"), "utf8"), 10);
}

it("prints one line of JSON, and has two tenants whose members can sign in and whose documents are current", async () => {
  const demo = startDemo();
  const announcement = await announcementOf(demo);
  const url = `http://127.0.0.1:${port}`;
  expect(announcement).toMatchObject({ url, pid: demo.child.pid });
  expect(announcement.env).toEqual({
    OUTBOUND_ALLOW: "127.0.0.0/8,::1",
    DATABASE_URL: expect.any(String),
    PUBLIC_URL: url,
    SECRET_KEY: expect.any(String),
  });
  expect(await operator(["keys", "storage", "status"], announcement.ownerEnv)).toMatchObject({ newest: 1 });
  expect(Object.keys(announcement.tenants)).toEqual(["acme", "globex"]);

  for (const [tenant, { mcp, users }] of Object.entries(announcement.tenants)) {
    expect(mcp).toBe(`${url}/t/${tenant}/mcp`);
    expect(Object.keys(users)).toEqual(Object.keys(ROLES));
    for (const [user, roles] of Object.entries(ROLES)) {
      expect(await demoUser(announcement, user, tenant).get("/me")).toMatchObject({ roles });
    }
    const host = await hostOf(announcement, "author", tenant);
    const documents = (await host.listResources()).resources.filter(({ uri }) => uri.includes("://documents/"));
    expect(documents).toHaveLength(9);
    for (const { uri } of documents) expect((await host.readResource({ uri })).contents[0].text).not.toContain("{{");
    expect((await assemble(host, { period: lastPeriod() })).findings).toEqual([]);
    expect((await demoUser(announcement, "auditor", tenant).get("/filings")).items).toEqual([]);
    const { items: kits } = await demoUser(announcement, "admin", tenant).get("/kits");
    expect(kits.filter(({ enabled }) => !enabled)).toEqual([]);
    expect((await demoUser(announcement, "auditor", tenant).get("/approvals")).items).toEqual([]);
    expect((await demoUser(announcement, "auditor", tenant).get("/motions")).items).toMatchObject(
      ["quarterly-pack", "renewal-risk"].map((name) => ({ name, state: "off", author: { email: users.author.email } })),
    );
    // Past the threshold, these would give way to the generic tools.
    expect((await host.listTools()).tools.map(({ name }) => name)).toContain("crm_find_opportunity");
    expect(await sampleTitles(await hostOf(announcement, "auditor", tenant))).toEqual(SIX_SAMPLES);
    expect((await host.readResource({ uri: "tracker://issues/2" })).contents[0].text).toContain("[Sample]");
    const notes = await host.callTool({ name: "search_notes", arguments: { query: "checklist" } });
    expect(notes.content[0].text).toContain("[Sample] Release checklist");
  }

  expect(await demo.stop()).toBe(0);
  expect(demo.stdout().trim().split("\n")).toHaveLength(1);
});

it("runs both example motions to their end once a reviewer has turned them on", async () => {
  const announcement = await announcementOf(startDemo());
  const [author, reviewer] = ["author", "reviewer"].map((user) => demoUser(announcement, user, "globex"));
  const { command, start, reaches } = motionsOf({ tenant: { author } });
  for (const name of ["renewal-risk", "quarterly-pack"]) {
    await reviewer.decide((await command("enable_motion", { name, version: 1 })).approvalId, "approve");
    expect(await command("enable_motion", { name, version: 1 })).toEqual({ name, state: "on" });
  }

  const { output, steps, modelCalls } = await reaches(await start("renewal-risk"), "done");
  for (const list of ["at_risk", "ambiguous", "opportunities_with_no_domain", "unmatched_incidents"])
    expect(output[list].length, list).toBeGreaterThan(0);
  expect(steps.at(-1)).toMatchObject({ path: "verdict", state: "skipped", note: expect.stringContaining("no model") });
  expect(modelCalls).toBe(0);

  const pack = await reaches(await start("quarterly-pack"), "waiting");
  expect((await author.get("/filings")).items).toEqual([]);
  await reviewer.decide(pack.steps.at(-1).approvalId, "approve");
  const { filing_id: id, period } = (await reaches(pack.id, "done")).output;
  expect((await author.get("/filings")).items).toMatchObject([{ id, period }]);

  const change = { values: { name: "Kept through a restart" } };
  await reviewer.decide((await command("crm_create_opportunity", change)).approvalId, "approve");
  expect(await command("crm_create_opportunity", change)).toEqual({ id: expect.any(String) });
});

it("keeps a filing and its sign-ins through Ctrl-C, a closed terminal and kill -9", async () => {
  let demo = startDemo();
  const first = await announcementOf(demo);
  const host = await hostOf(first, "author");
  const reviewer = demoUser(first, "reviewer");
  const { filing_id: id } = (await file(host, await approved(host, reviewer))).structuredContent;

  for (const signal of ["SIGINT", "SIGHUP", "SIGKILL"]) {
    const postgres = await postgresPid();
    process.kill(-demo.child.pid, signal);
    expect(await demo.ended).toBe(signal === "SIGKILL" ? signal : 0);
    if (signal !== "SIGKILL") expect(liveProcess(postgres), `Postgres after ${signal}`).toBeUndefined();

    demo = startDemo();
    expect(await announcementOf(demo)).toEqual({ ...first, pid: demo.child.pid });
    // The reviewer's token dates from the first start.
    expect((await reviewer.get("/filings")).items, `after ${signal}`).toMatchObject([{ id }]);
  }
  const search = { fields: ["name"], where: [{ field: "name", op: "contains", value: "restart" }] };
  expect(
    (await demoUser(first, "author", "globex").api("POST", "/commands/crm_find_opportunity", search)).body,
  ).toEqual({
    records: [{ name: "Kept through a restart" }],
  });
});

it.each([
  ["with Redis", () => ({ REDIS_URL: inject("redisUrl") })],
  ["without Redis", () => ({})],
])("lets a second replica join with its env, %s", async (_name, env) => {
  const announcement = await announcementOf(startDemo(["--json"], env()));
  const replica = await startReplica(announcement.env);
  onTestFinished(async () => void (await replica.stop()));
  const author = demoUser(announcement, "author");
  onTestFinished(() => author.leave());

  const uri = "compliance://documents/access-review";
  const host = await author.host({ base: replica.url });
  const heard = await listen(host, { resourceSubscriptions: [uri] });
  const text = `# Reviewed for the replica on port ${replica.port}`;
  await author.upload("access-review", text);
  await expect.poll(() => heard.updated).toEqual([uri]);
  expect((await host.readResource({ uri })).contents).toMatchObject([{ text }]);
  expect(await sampleTitles(host)).toEqual(SIX_SAMPLES);
});

it("turns the kits on in an older folder, moves its samples off taken ports, and publishes to one", async () => {
  const older = startDemo();
  const admin = demoUser(await announcementOf(older), "admin");
  expect((await admin.api("PUT", "/kits/release-notes", { enabled: false })).status).toBe(200);
  await older.stop();
  const { kits: _kits, ...state } = JSON.parse(await readFile(join(data, "demo.json"), "utf8"));
  await writeFile(join(data, "demo.json"), JSON.stringify(state));
  for (const taken of [state.githubPort, state.standInPort]) {
    const squatter = createServer().listen(taken, "127.0.0.1");
    onTestFinished(() => void squatter.close());
  }

  const author = demoUser(await announcementOf(startDemo()), "author");
  const publish = () =>
    author.api("POST", "/commands/publish_release_notes", { repo: "a/b", tag: "v2", body: "Notes" });
  await author.decide((await publish()).body.approvalId, "approve");
  const release = await (await fetch((await publish()).body.html_url)).json();
  expect(release).toMatchObject({ body: "Notes", note: expect.stringContaining("A sample release") });
  expect((await author.api("POST", "/commands/desk_find_incident", { limit: 2 })).body.records).toHaveLength(2);
});

it("tells a person the URL, the sign-ins and what to try", async () => {
  const demo = startDemo([]);
  await expect.poll(demo.stdout, { timeout: 90_000 }).toContain("Ctrl-C");
  expect(demo.stdout()).toContain(`http://127.0.0.1:${port}/t/acme/mcp`);
  expect(demo.stdout()).toMatch(/author@acme\.example +\w{16}/);
  expect(demo.stdout().match(/^ +\d\. /gm)).toHaveLength(3);
});

it("refuses a folder that a running demo uses, and leaves that demo alone", async () => {
  const announcement = await announcementOf(startDemo());
  const second = startDemo(["--port", String(await freePort())]);
  expect(await second.ended).toBe(1);
  expect(second.stderr()).toContain(`${data} is in use by process ${announcement.pid}`);
  expect((await fetch(`${announcement.url}/readyz`)).status).toBe(200);
});

it("says that its port is taken, and leaves no Postgres behind", async () => {
  const squatter = createServer().listen(Number(port), "127.0.0.1");
  onTestFinished(() => void squatter.close());
  const demo = startDemo();
  expect(await demo.ended).toBe(1);
  expect(demo.stderr()).toContain(`Port ${port} is in use`);
  expect(existsSync(join(data, "postgres/postmaster.pid"))).toBe(false);
});

it("starts from npm with a folder relative to the user's, and stops when npm is told to", async () => {
  const args = ["--prefix", resolve("."), "--silent", "start", "--", "--data", "data", "--port", port, "--json"];
  const npm = launch("npm", args, { cwd: scratch, env: DEMO_ENV });
  onTestFinished(async () => void (await npm.stop()));
  const { pid } = await announcementOf(npm);
  const postgres = await postgresPid();

  await npm.stop("SIGTERM");
  expect([liveProcess(pid), liveProcess(postgres)]).toEqual([undefined, undefined]);
});

it("assembles the example pack with every claim cited, and finds an invented figure", async () => {
  const host = await hostOf(await announcementOf(startDemo()), "author", "globex");
  const codesOf = async (input) =>
    (await assemble(host, input)).findings.map(({ code }) => code).filter((code) => /cit|figure/.test(code));
  expect(await codesOf(JSON.parse(await readFile("examples/pack.json", "utf8")))).toEqual([]);
  expect(await codesOf({ narrative: "All 40 risks are closed." })).toEqual(["figure_unsupported", "uncited"]);
});
