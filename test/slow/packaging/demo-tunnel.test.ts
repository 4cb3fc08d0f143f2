import { mkdtemp, rm } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Agent, fetch as fetchThrough } from "undici";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { Browser } from "../../support/members/browser.ts";
import { authorization, register } from "../../support/members/oauth.ts";
import { CLI, runCli } from "../../support/product/cli.ts";
import { type Announcement, announcementOf, DEMO_ENV, demoUser } from "../../support/product/demo.ts";
import { freePort } from "../../support/product/ports.ts";
import { type Launched, launch } from "../../support/product/processes.ts";
import { query } from "../../support/services/database.ts";

const ORIGIN = "https://demo.example";
let scratch: string;
let port: number;
let demo: Launched;
let announcement: Announcement;
let visitor = "203.0.113.1";

/** Stands for the tunnel: whatever the URL, the request goes in plain HTTP to the demo's port. */
const dispatcher = new Agent({
  connect(_options, done) {
    const socket = connect(port, "127.0.0.1", () => done(null, socket));
  },
});

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), "countersign-tunnel-"));
  port = await freePort();
  const flags = ["--data", join(scratch, "data"), "--port", String(port), "--public-url", `${ORIGIN}/`, "--json"];
  const env = { ...DEMO_ENV, HOST: "0.0.0.0", OUTBOUND_ALLOW: "127.0.0.0/8" };
  demo = launch(process.execPath, [CLI, "demo", ...flags], { env });
  announcement = await announcementOf(demo);
  vi.stubGlobal("fetch", (url, init = {}) =>
    fetchThrough(url, { ...init, dispatcher, headers: { ...init.headers, "x-forwarded-for": visitor } }),
  );
});
afterAll(async () => {
  vi.unstubAllGlobals();
  await dispatcher.destroy();
  await demo.stop();
  await rm(scratch, { recursive: true, force: true });
});

it.each(["http://demo.example", "https://demo.example/mcp"])("refuses --public-url %s", async (url) => {
  const refused = await runCli(["demo", "--data", join(scratch, "unused"), "--public-url", url]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("https address with no path") });
});

it("stays on loopback, says what is exposed, and signs members in at the public address", async () => {
  await expect.poll(demo.stderr).toContain("anyone on the internet");
  expect(demo.stderr()).toContain(`listens on http://127.0.0.1:${port} alone`);
  expect((await demoUser(announcement, "author").get("/me")).tenant.mcp).toBe(`${ORIGIN}/t/acme/mcp`);
});

it("shows no password on a page", async () => {
  const signIn = authorization(ORIGIN, { client_id: "countersign-cli", resource: `${ORIGIN}/api`, tenant: "acme" });
  for (const url of [ORIGIN, `${ORIGIN}/t/acme`, signIn.url]) {
    const { status, html } = await new Browser().open(url);
    expect(status).toBe(200);
    for (const { password } of Object.values(announcement.tenants.acme.users)) expect(html).not.toContain(password);
  }
});

it("lets no webhook reach loopback, whatever the environment says", async () => {
  const admin = demoUser(announcement, "admin");
  const channel = { kind: "webhook", url: `http://127.0.0.1:${port}/healthz` };
  const { id } = (await admin.api("POST", "/notifications/channels", channel)).body;
  const { body } = await admin.api("POST", `/notifications/channels/${id}/test`);
  expect(body).toMatchObject({ ok: false, error: expect.stringContaining("OUTBOUND_ALLOW") });
  expect(announcement.env.OUTBOUND_ALLOW).toBe("");
});

it("throttles one visitor of the tunnel without the others", async () => {
  visitor = "203.0.113.2";
  await register(ORIGIN);
  await query(announcement.env.DATABASE_URL, "update directory.throttles set count = 1000000");
  expect((await register(ORIGIN)).status).toBe(429);
  visitor = "203.0.113.3";
  expect((await register(ORIGIN)).status).toBe(201);
});
