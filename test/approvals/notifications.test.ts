import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, it } from "vitest";
import { approved, ask, assemble, file } from "../support/compliance/filing.ts";
import { Browser } from "../support/members/browser.ts";
import { claimsOf } from "../support/members/oauth.ts";
import { Person } from "../support/members/person.ts";
import { motionsOf } from "../support/motions/motions.ts";
import { Product } from "../support/product/product.ts";
import { startMailbox } from "../support/upstreams/mail.ts";
import { startReceiver } from "../support/upstreams/receiver.ts";

const product = new Product();
let mailbox;
let receiver;
let acme;
let host;
let webhook;

beforeAll(async () => {
  [mailbox, receiver] = await Promise.all([startMailbox(), startReceiver()]);
  await product.start({ env: { ...mailbox.env, OUTBOUND_ALLOW: "127.0.0.1" } });
  acme = await product.tenant();
  await product.sql("update directory.tenants set name = 'Acme <!channel>'");
  host = await acme.author.host();
  await addChannel("slack", `${receiver.url}/slack/secret-path`);
  webhook = await addChannel("webhook", `${receiver.url}/webhook`);
});

afterAll(async () => {
  receiver.stop();
  await product.stop();
  await mailbox.stop();
});

const addChannel = async (kind, url) => (await acme.admin.api("POST", "/notifications/channels", { kind, url })).body;
const sentTo = (path, about) =>
  receiver.requests.filter((request) => request.path.startsWith(path) && request.body.includes(about));
const events = (about) =>
  sentTo("/webhook", about).map(({ body, headers }) => new Webhook(webhook.secret).verify(body, headers));
const typesOf = (id) => events(id).map(({ type }) => type);
const mails = (id) =>
  mailbox.messages
    .filter(({ text }) => text.includes(id))
    .map(({ to, subject }) => `${to[0].split("@")[0]}: ${subject.split("] ")[1]}`)
    .sort();
const runJobsNow = (id) =>
  product.sql("update graphile_worker._private_jobs set run_at = now() where payload ->> 'id' like $1", [`%${id}%`]);

it("tells each party of a request that is opened, approved and filed, with a link and no content", async () => {
  const draft = await approved(host, acme.reviewer, { narrative: "confidential-words" });
  await file(host, draft);
  const id = draft.approvalId;
  await expect.poll(() => typesOf(id)).toEqual(["request.opened", "request.approved", "filing.filed"]);
  await expect
    .poll(() => mails(id))
    .toEqual([
      "author: A compliance pack was filed",
      "author: A request was approved",
      "reviewer2: A request needs a review",
      "reviewer: A compliance pack was filed",
      "reviewer: A request needs a review",
    ]);
  const { reviewUrl } = await acme.author.get(`/approvals/${id}`);
  expect(events(id)[0].data).toEqual({ tenant: acme.slug, approvalId: id, url: reviewUrl });
  await expect.poll(() => sentTo("/slack", id)).toHaveLength(3);
  expect(JSON.parse(sentTo("/slack", id)[0].body).text).toBe(
    `Acme &lt;!channel&gt;: A request needs a review. <${reviewUrl}|Open it in Countersign>`,
  );
  expect(JSON.stringify([mailbox.messages, receiver.requests])).not.toContain("confidential");
});

it("sends a signed checkpoint that covers each filing", async () => {
  const { seq } = (await acme.auditor.get("/ledger?type=filing.filed")).items.at(-1);
  await expect.poll(() => events("ledger.checkpoint").at(-1)?.data.seq).toBeGreaterThanOrEqual(seq);
  const { checkpoint, hash } = events("ledger.checkpoint").at(-1).data;
  expect(claimsOf(checkpoint)).toMatchObject({ hash });
  expect((await acme.auditor.api("POST", "/ledger/verification", { checkpoints: [checkpoint] })).body.ok).toBe(true);
});

it("tells of a request that is about to expire, is rejected or becomes void, and not of the reason", async () => {
  const [rejected, voided] = [await ask(host, await assemble(host)), await ask(host, await assemble(host))];
  await acme.reviewer.decide(rejected, "reject", { comment: "confidential-words" });
  const [{ hours }] = await product.sql(
    "select round(extract(epoch from min(run_at) - now()) / 3600)::int as hours from graphile_worker._private_jobs where payload ->> 'id' = $1",
    [voided],
  );
  expect(hours).toBe(6 * 24);
  for (const id of [rejected, voided]) await runJobsNow(id);
  await expect.poll(() => typesOf(voided)).toContain("request.expiring");
  await acme.author.upload("risk-register", "Changed");
  await expect.poll(() => typesOf(voided)).toEqual(["request.opened", "request.expiring", "request.void"]);
  expect(typesOf(rejected)).toEqual(["request.opened", "request.rejected"]);
  await expect.poll(() => mails(voided)).toHaveLength(8);
  expect(mails(rejected)).toContain("author: A request was rejected");
  expect(JSON.stringify([mailbox.messages, receiver.requests])).not.toContain("confidential");
});

it("a failing mail server or webhook delays no request, and loses no notification", async () => {
  const held = [];
  const working = receiver.answer;
  mailbox.failing = true;
  receiver.answer = (_request, response) => held.push(response);
  const id = await ask(host, await assemble(host));
  await expect.poll(() => [held.length > 0, mailbox.refused > 0]).toEqual([true, true]);
  // The receiver is still holding its request open.
  expect((await acme.reviewer.decide(id, "approve")).body.state).toBe("approved");

  receiver.answer = (_request, response) => response.writeHead(503).end();
  for (const response of held) response.writeHead(503).end();
  const errors = async () => (await acme.admin.get("/notifications")).channels.map(({ lastError }) => lastError);
  await expect.poll(errors).toEqual(Array(2).fill("The receiver answered 503."));
  const [failed] = sentTo("/webhook", id);
  receiver.requests.length = 0;
  [mailbox.failing, receiver.answer] = [false, working];

  await expect.poll(() => new Set(typesOf(id))).toEqual(new Set(["request.opened", "request.approved"]));
  expect(sentTo("/webhook", id).map(({ headers }) => headers["webhook-id"])).toContain(failed.headers["webhook-id"]);
  await expect.poll(() => mails(id)).toHaveLength(3);
  await expect.poll(errors).toEqual([null, null]);
});

it("takes over the jobs of a replica that died holding them", async () => {
  const id = await ask(host, await assemble(host));
  await expect.poll(() => typesOf(id)).toEqual(["request.opened"]);
  await product.sql(
    "update graphile_worker._private_jobs set run_at = now(), locked_by = 'dead', locked_at = now() - interval '3 min' where payload ->> 'id' = $1",
    [id],
  );
  await product.addReplica();
  await expect.poll(() => typesOf(id)).toContain("request.expiring");
});

it("tests a channel, reaches no private address that is not allowed, and never shows a channel's URL", async () => {
  const test = async (base?) =>
    (await acme.admin.api("POST", `/notifications/channels/${webhook.id}/test`, undefined, { base })).body;
  expect(await test()).toEqual({ ok: true });
  const closed = await product.addReplica({ OUTBOUND_ALLOW: "" });
  expect(await test(closed.url)).toEqual({ ok: false, error: expect.stringContaining("OUTBOUND_ALLOW") });
  await closed.stop();
  const stored = await Promise.all([
    product.sql("select * from tenant.channels"),
    acme.admin.get("/notifications"),
    acme.admin.get("/ledger?type=channel"),
  ]);
  expect(JSON.stringify(stored) + product.replicas[0].log()).not.toMatch(/secret-path|whsec_/);
  expect((await acme.author.api("POST", "/notifications/channels", { kind: "slack", url: receiver.url })).status).toBe(
    403,
  );
  expect((await addChannel("slack", "file:///etc/passwd")).code).toBe("invalid_input");
});

it("mails a link that sets a new password, and says the same of an address with no account", async () => {
  const member = await acme.add("forgetful", ["author"]);
  await member.get("/me");
  const forgot = (email) => new Browser().open(`${product.origin}/forgot-password`, { email });
  expect((await forgot(member.email)).html).toBe((await forgot("nobody@example.com")).html);
  const mail = () => mailbox.messages.find(({ subject }) => subject.includes("password"));
  await expect.poll(mail).toMatchObject({ to: [member.email] });
  expect((await member.api("GET", "/me")).status).toBe(200);

  const password = "a new and long password";
  await new Browser().open(/http\S+/.exec(mail().text)[0], { password });
  expect((await member.api("GET", "/me")).status).toBe(401);
  expect((await new Person(product.origin, acme.slug, member.email, password).get("/me")).email).toBe(member.email);
  const statuses = [];
  for (const _ of [1, 2, 3]) statuses.push((await forgot("nobody@example.com")).status);
  expect(statuses).toEqual([200, 200, 429]);
});

it("tells a motion's author and the channels of a failure, once for a row of them, and of a pause", async () => {
  const { admin, author, reviewer } = acme;
  await admin.api("PUT", "/kits/motions", { enabled: true });
  const { command, commit, start, reaches } = motionsOf({ tenant: acme });
  const which = await commit({ name: "nightly", steps: [], output: "= trigger.input.private_word" });
  await reviewer.decide((await command("enable_motion", which)).approvalId, "approve");
  await command("enable_motion", which);
  await addChannel("webhook", `${receiver.url}/motions`);
  const first = (await reaches(await start("nightly"), "failed")).id;
  await reaches(await start("nightly"), "failed");
  await expect.poll(() => mails(`/runs/${first}`)).toEqual(["author: A run of a motion failed"]);

  await admin.api(
    "DELETE",
    `/members/${(await admin.get("/members")).items.find(({ email }) => email === author.email).id}`,
  );
  const told = () => sentTo("/motions", "nightly").map(({ body }) => JSON.parse(body));
  const home = `${product.origin}/t/${acme.slug}`;
  await expect
    .poll(() => told().map(({ type, data }) => [type, data]))
    .toEqual([
      ["motion.failed", { tenant: acme.slug, motion: "nightly", runId: first, url: `${home}/runs/${first}` }],
      ["motion.paused", { tenant: acme.slug, motion: "nightly", url: `${home}/motions/nightly` }],
    ]);
});

it("quotes a summary in the mail to a channel that shows them, and in no member's", async () => {
  const { admin, author } = await product.tenant();
  await admin.api("POST", "/notifications/channels", {
    kind: "email",
    address: "desk@acme.example",
    showSummary: true,
  });
  const theirs = await author.host();
  const id = await ask(theirs, await assemble(theirs));
  const { summary } = await author.get(`/approvals/${id}`);
  expect(summary).toMatch(/^period: "\d{4}-Q\d"/);
  await expect.poll(() => mails(id)).toHaveLength(3);
  const showing = mailbox.messages.filter(({ text }) => text.includes(id) && text.includes("> period: "));
  expect(showing.map(({ to }) => to[0])).toEqual(["desk@acme.example"]);
});
