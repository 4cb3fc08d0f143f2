import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { parse, stringify } from "yaml";
import { MAX_TEST_MAILS_PER_MAILBOX } from "#core";
import { ask, assemble } from "../support/compliance/filing.ts";
import { Browser } from "../support/members/browser.ts";
import {
  accessibilityFaults,
  button,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  useConsole,
} from "../support/members/console.ts";
import { runCli, startCli } from "../support/product/cli.ts";
import { Product } from "../support/product/product.ts";
import { startMailbox } from "../support/upstreams/mail.ts";
import { startReceiver } from "../support/upstreams/receiver.ts";

const product = new Product();
const open = useConsole();
const scratch = mkdtempSync(join(tmpdir(), "countersign-mail-"));
let mailbox;
let receiver;
let acme;

beforeAll(async () => {
  [mailbox, receiver] = await Promise.all([startMailbox(), startReceiver()]);
  await product.start({ env: { ...mailbox.env, OUTBOUND_ALLOW: "127.0.0.1" } });
  acme = await product.tenant({ cast: { author: ["author"], reviewer: ["reviewer"] } });
});

afterAll(async () => {
  receiver.stop();
  await product.stop();
  await mailbox.stop();
  rmSync(scratch, { recursive: true });
});

const add = async (channel, admin = acme.admin) => (await admin.api("POST", "/notifications/channels", channel)).body;
const status = (admin = acme.admin) => admin.get("/notifications");
const mailsTo = (address: string) => mailbox.messages.filter(({ to }) => to.includes(address));
const newAdmin = async () => (await product.tenant({ documents: false, cast: {} })).admin;

it("lets an admin add a mailbox, name it and test it, and shows a 550 until mail works again", async () => {
  const page = await open(`${product.origin}/t/${acme.slug}/settings/notifications`);
  await signInAs(page, acme.admin);
  await sees(page, "Not tried yet");
  await button(page, "Mail me a test").click();
  await sees(page, "The mail server took the test");
  expect(mailsTo(acme.admin.email)).toMatchObject([{ subject: expect.stringContaining("Mail works") }]);

  await button(page, "Add a channel").click();
  await page.getByLabel("Kind").selectOption("email");
  await page.getByLabel("Address").fill("desk@example.com");
  await button(page, "Add").click();
  await button(page, "Done").click();
  await button(page, "Rename: desk@example.com").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Compliance desk");
  await button(page, "Save").click();

  mailbox.unknown.add("desk@example.com");
  await button(page, "Send a test: Compliance desk").click();
  await page.getByText("Failing", { exact: true }).waitFor();
  await page.getByRole("row", { name: /Compliance desk.*desk@example\.com.*refused the recipient \(550\)/ }).waitFor();
  expect(await page.getByText("The mail server took the test").count()).toBe(0);
  await page.setViewportSize(PHONE.viewport);
  expect([await accessibilityFaults(page), await overflowsSideways(page)]).toEqual([[], false]);

  mailbox.unknown.clear();
  await button(page, "Send a test: Compliance desk").click();
  await page.getByText("Working", { exact: true }).waitFor();
  await sees(page, "An earlier mail was not sent");
  expect(mailsTo("desk@example.com")).toHaveLength(1);
});

it("mails a channel each request's link and no content, and shows a notification that the server refused", async () => {
  const host = await acme.author.host();
  const id = await ask(host, await assemble(host, { narrative: "confidential-words" }));
  await expect.poll(() => mailsTo("desk@example.com").at(-1).text).toContain(`/approvals/${id}`);
  await expect.poll(() => mailsTo(acme.reviewer.email)).toHaveLength(1);
  expect(JSON.stringify(mailbox.messages)).not.toContain("confidential");

  mailbox.unknown.add(acme.author.email);
  await acme.reviewer.decide(id, "reject", { comment: "No." });
  await expect
    .poll(async () => (await status()).mail.lastFailure)
    .toMatchObject({ recipient: acme.author.email, error: expect.stringContaining("550") });
  expect((await status(await newAdmin())).mail).toEqual({ state: "untried", lastSentAt: null, lastFailure: null });
});

it("gives no two channels one name or one mailbox, and lets only admins change or test them", async () => {
  const admin = await newAdmin();
  const { host } = new URL(receiver.url);
  const first = await add({ kind: "slack", url: `${receiver.url}/a` }, admin);
  await add({ kind: "slack", url: `${receiver.url}/b` }, admin);
  await add({ kind: "email", address: "audit@example.com", name: "Audit" }, admin);
  expect((await status(admin)).channels.map(({ name }) => name)).toEqual([host, `${host} (2)`, "Audit"]);

  const refused = [
    await add({ kind: "slack", url: receiver.url, name: "Audit" }, admin),
    (await admin.api("PATCH", `/notifications/channels/${first.id}`, { name: "Audit" })).body,
    await add({ kind: "email", address: "Audit@example.com" }, admin),
    await add({ kind: "email", url: receiver.url }, admin),
    await add({ kind: "slack", address: "audit@example.com" }, admin),
    await add({ kind: "email", address: "a@example.com\r\nBcc: b@example.com" }, admin),
  ];
  expect(refused.map(({ code }) => code)).toEqual([...Array(3).fill("conflict"), ...Array(3).fill("invalid_input")]);
  expect(refused[0].faults).toEqual([{ field: "name", message: "Another channel has this name. Choose another." }]);

  const path = `/notifications/channels/${(await status()).channels[0].id}`;
  expect((await acme.author.api("PATCH", path, { name: "Mine" })).status).toBe(403);
  expect((await acme.author.api("POST", "/notifications/email/test")).status).toBe(403);
  expect((await admin.api("PATCH", path, { name: "Theirs" })).status).toBe(404);
});

it("limits the tests that one mailbox gets, from however many tenants and under whatever tag", async () => {
  const [one, other] = [await newAdmin(), await newAdmin()];
  const testerOf = async (admin, address: string) => {
    const { id } = await add({ kind: "email", address }, admin);
    return () => admin.api("POST", `/notifications/channels/${id}/test`);
  };
  const test = await testerOf(one, "busy@example.com");
  await Promise.all(Array.from({ length: MAX_TEST_MAILS_PER_MAILBOX }, test));
  expect(mailsTo("busy@example.com")).toHaveLength(MAX_TEST_MAILS_PER_MAILBOX);
  expect((await (await testerOf(other, "busy+tag@example.com"))()).status).toBe(429);
});

it("looks after channels from the command line and the set-up file", async () => {
  const { slug, admin } = await product.tenant({ documents: false, cast: {} });
  const env = { XDG_CONFIG_HOME: scratch, ROOM: `${receiver.url}/secret-path` };
  const cli = (...args: string[]) => runCli(args, env);
  const login = startCli(["login", `${product.origin}/t/${slug}`, "--no-browser"], env);
  const url = await vi.waitUntil(() => /http\S+\/authorize\?\S+(?=\n)/.exec(login.stderr)?.[0], { timeout: 60_000 });
  await fetch(await new Browser().authorize(new URL(url), admin));
  expect(await login.exited).toBe(0);

  mailbox.unknown.add("gone@example.com");
  await cli("notifications", "add", "email", "gone@example.com");
  await cli("notifications", "rename", "gone@example.com", "Desk");
  expect(await cli("notifications", "test", "Desk")).toMatchObject({ code: 1, stdout: expect.stringContaining("550") });
  expect((await cli("notifications", "list")).stdout).toMatch(/failing.*Desk +email +gone@example\.com/s);

  const file = join(scratch, "set-up.yaml");
  const channels = {
    Audit: { kind: "email", address: "gone@example.com" },
    Room: { kind: "slack", url: `\${env:ROOM}` },
  };
  writeFileSync(file, stringify({ version: 1, channels }));
  const apply = async () => JSON.parse((await cli("config", "apply", file, "--json")).stdout).changes;
  expect(await apply()).toMatchObject([
    { action: "change", status: "applied" },
    { action: "add", status: "applied" },
  ]);
  expect(await apply()).toEqual([]);
  await cli("config", "export", file);
  expect(parse(readFileSync(file, "utf8")).channels).toEqual({
    ...channels,
    Room: { kind: "slack", url: `\${env:CHANNEL_ROOM_URL}` },
  });
  await cli("notifications", "remove", "Room");
  expect((await status(admin)).channels.map(({ name }) => name)).toEqual(["Audit"]);
});

it("reminds a document's owner once before it is due, and the admins if the owner has left", async () => {
  const { admin, stays, leaves } = await product.tenant({
    documents: false,
    cast: { stays: ["author"], leaves: ["author"] },
  });
  const owners = { soon: stays, later: stays, orphan: leaves, last: stays };
  const documents = Object.entries(owners).map(([slug, { email }]) => ({
    slug,
    title: slug,
    reviewDays: 100,
    owner: email,
  }));
  await admin.api("PUT", "/structure", { opening: ["Summary"], documents, closing: [] });
  const upload = (slug, age) =>
    admin.upload(slug, "Text", {
      query: `?asOf=${new Date(Date.now() - age * 86_400_000).toISOString().slice(0, 10)}`,
    });
  for (const [slug, age] of Object.entries({ soon: 87, later: 84, orphan: 99 })) await upload(slug, age);
  await admin.api("DELETE", `/members/${(await leaves.get("/me")).id}`);
  const reminded = ({ email }) =>
    mailsTo(email).flatMap(({ subject }) => /due for review: (.*)/.exec(subject)?.[1] ?? []);
  async function hourPasses(until) {
    await product.sql("select graphile_worker.add_job('hourly')");
    await vi.waitUntil(until, { timeout: 30_000 });
  }
  await hourPasses(() => reminded(stays).length > 0 && reminded(admin).length > 0);
  await upload("last", 95);
  await hourPasses(() => reminded(stays).includes("last"));
  expect([stays, admin, leaves].map(reminded)).toEqual([["soon", "last"], ["orphan"], []]);
});
