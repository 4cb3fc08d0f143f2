import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, it } from "vitest";
import { isEditable } from "#admin";
import { OPERATIONS } from "#api";
import { BANK, useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
let admin;
let bank;
let ids;

beforeAll(async () => {
  ({ admin } = gateway.tenant);
  bank = await gateway.bank("bank", { "POST /payments": () => ({ paid: true }) }, { effects: { pay: "write" } });
  for (const kit of ["notes", "motions"]) await admin.api("PUT", `/kits/${kit}`, { enabled: true });
  ids = {
    reviewer: await gateway.tenant.reviewer.id(),
    auditor: await gateway.tenant.auditor.id(),
    channel: (await admin.api("POST", "/notifications/channels", { kind: "email", address: "desk@example.com" })).body
      .id,
    note: (await admin.api("POST", "/notes", { title: "First" })).body.id,
  };
});

const workflow = (text: string) => ({ title: "Onboard", description: "For a new vendor.", text });
const policy = (maxRows: number) => ({ rules: [{ name: "all", access: "allow", maxRows }] });
const structure = (section: string) => ({
  opening: [section],
  documents: [{ slug: "risks", title: "Risks", reviewDays: 90 }],
  closing: [],
});

/** For each route, the path and three bodies that differ. */
const EDITS = {
  "PUT /call-arguments": () => ["/call-arguments", (n) => ({ keep: false, blank: [`field${n}`] })],
  "PUT /client-policy": () => ["/client-policy", (n) => ({ allowed: ["loopback", `https://host${n}.example`] })],
  "PUT /groups/:name": () => ["/groups/finance", (n) => ({ members: [[], [ids.reviewer], [ids.auditor]][n] })],
  "PUT /kits/:name": () => ["/kits/tracker", (n) => ({ enabled: n === 1 })],
  "PUT /library/:slug": () => ["/library/pay", (n) => ({ title: `Pay ${n}` })],
  "PUT /members/:id/roles": () => [
    `/members/${ids.auditor}/roles`,
    (n) => ({ roles: [["auditor"], ["author"], ["reviewer"]][n] }),
  ],
  "PUT /model": () => ["/model", (n) => ({ provider: "compatible", model: `m${n}`, baseUrl: bank.url, apiKey: "k" })],
  "PATCH /notifications/channels/:id": () => [`/notifications/channels/${ids.channel}`, (n) => ({ name: `Desk ${n}` })],
  "PATCH /providers/:name": () => ["/providers/bank", (n) => ({ failedWhen: `status == 20${n + 2}` })],
  "PUT /providers/:name": () => [
    "/providers/other",
    (n) => ({ kind: "openapi", spec: BANK, baseUrl: bank.url, namespace: `b${n}` }),
  ],
  "PUT /providers/:name/policy": () => ["/providers/bank/policy", (n) => policy(n + 5)],
  "PUT /rules/:name": () => ["/rules/file_compliance_pack", (n) => ({ expiresInSeconds: 3600 * (n + 1) })],
  "PUT /structure": () => ["/structure", (n) => structure(`Section ${n}`)],
  "PUT /tool-sets/:name": () => ["/tool-sets/desk", (n) => ({ commands: [`bank_${n}*`] })],
  "PUT /workflows/:name": () => ["/workflows/onboard", (n) => workflow(`Step ${n}.`)],
};

describe("If-Match", () => {
  it.each(Object.keys(EDITS))("keeps %s from undoing a save that came between", async (route) => {
    const [method] = route.split(" ");
    const [path, bodyOf] = EDITS[route]();
    const save = (n: number, etag?: string) =>
      admin.api(method, path, bodyOf(n), { headers: etag && { "if-match": etag } });
    expect((await save(0)).status).toBe(200);
    const read = (await admin.api("GET", path)).headers.get("etag");
    expect((await save(1, read)).status).toBe(200);
    const theirs = await admin.api("GET", path);

    const late = await save(2, read);
    expect([late.status, late.body.code]).toEqual([412, "precondition_failed"]);
    expect((await admin.api("GET", path)).headers.get("etag")).toBe(theirs.headers.get("etag"));
    expect((await save(2, `W/${theirs.headers.get("etag")}`)).status).toBe(200);
  });

  it("is honoured by every route that replaces something which others can edit", () => {
    const replacing = Object.keys(OPERATIONS).filter((route) => /^(PUT|PATCH) /.test(route));
    // One switch, and two things that are a member's own.
    const others = ["PUT /identity-provider/passwords", "PUT /me/passkey", "PUT /connections/:provider"];
    expect(replacing.filter((route) => !isEditable(route))).toEqual(others);
  });

  it("lets one of ten saves through that all began from the same policy", async () => {
    const headers = { "if-match": (await admin.api("GET", "/providers/bank/policy")).headers.get("etag") };
    const saves = await Promise.all(
      Array.from({ length: 10 }, (_, n) =>
        admin.api("PUT", "/providers/bank/policy", policy(100 + n), {
          headers,
          base: gateway.product.replicas[n % 2].url,
        }),
      ),
    );
    expect(saves.map(({ status }) => status).sort()).toEqual([200, ...Array(9).fill(412)]);
  });

  it("does not bring back what was deleted, and If-None-Match does not replace what exists", async () => {
    const save = (headers) => admin.api("PUT", "/workflows/gone", workflow("Hello."), { headers });
    expect((await save({ "if-none-match": "*" })).status).toBe(200);
    expect((await save({ "if-none-match": "*" })).status).toBe(412);
    const etag = (await admin.api("GET", "/workflows/gone")).headers.get("etag");
    await admin.api("DELETE", "/workflows/gone");
    expect((await save({ "if-match": etag })).body).toMatchObject({ forPeople: "Someone has deleted it." });
  });

  it("gives a provider the same ETag after a check of its health", async () => {
    const etag = async () => (await admin.api("GET", "/providers/bank")).headers.get("etag");
    const before = await etag();
    await admin.api("POST", "/providers/bank/check");
    expect(await etag()).toBe(before);
  });

  it("keeps a new motion from becoming the next version of another's", async () => {
    const commit = (person, title: string, replaces: string) =>
      person.api("POST", "/commands/commit_motion", {
        source: `name: mine\ntitle: ${title}\ntrigger: manual\nsteps:\n  - id: a\n    map: "[1]"\n    to: = item\n`,
        replaces,
      });
    const first = await commit(gateway.tenant.author, "One", "");
    expect((await commit(admin, "Two", "")).status).toBe(412);
    expect((await commit(admin, "Two", first.body.digest)).body.version).toBe(2);
    expect((await commit(gateway.tenant.author, "Three", first.body.digest)).status).toBe(412);
  });
});

describe("Idempotency-Key", () => {
  const keyed = () => ({ headers: { "idempotency-key": randomUUID() } });

  it("gives the first answer again, with its secret, and stores that secret in no readable form", async () => {
    const key = keyed();
    const client = { kind: "service", name: "Nightly", roles: ["auditor"] };
    const first = await admin.api("POST", "/clients", client, key);
    const again = await admin.api("POST", "/clients", client, { ...key, base: gateway.product.replicas[1].url });
    expect(again.body).toEqual({ id: first.body.id, secret: first.body.secret });
    expect(again.headers.get("idempotent-replayed")).toBe("true");
    expect((await admin.get("/clients")).items).toHaveLength(1);
    const kept = JSON.stringify(await gateway.sql("select * from tenant.kept_answers where tenant_id = $1"));
    expect(kept).toContain("key_hash");
    expect(kept).not.toContain(first.body.secret);
  });

  it("sends a write to a service once, however many come at a time", async () => {
    const key = keyed();
    const before = bank.requests.length;
    const answers = await Promise.all(
      Array.from({ length: 6 }, () => admin.api("POST", "/commands/bank_pay", { amount: 7 }, key)),
    );
    expect(answers.every(({ status, body }) => status === 200 || body.idempotencyKey === "running")).toBe(true);
    expect((await admin.api("POST", "/commands/bank_pay", { amount: 7 }, key)).status).toBe(200);
    expect(bank.requests.length - before).toBe(1);
  });

  it("is free again after a refusal, refuses other content once used, and belongs to one member", async () => {
    const key = keyed();
    expect((await admin.api("POST", "/notes", { title: "A", sharedWith: ["no@one.example"] }, key)).status).toBe(400);
    const saved = await admin.api("POST", "/notes", { title: "A" }, key);
    expect(saved.status).toBe(201);
    expect((await admin.api("POST", "/notes", { title: "B" }, key)).body).toMatchObject({ idempotencyKey: "used" });
    const others = await gateway.tenant.author.api("POST", "/notes", { title: "A" }, key);
    expect([others.status, others.body.id === saved.body.id]).toEqual([201, false]);
  });

  it("says that the outcome is unknown when the first request died, and runs nothing", async () => {
    const key = keyed();
    await gateway.tenant.reviewer2.api("POST", "/notes", { title: "Once" }, key);
    await gateway.sql(
      `update tenant.kept_answers set sealed = null, started_at = now() - interval '10 minutes'
       where tenant_id = $1 and member_id = $2`,
      [await gateway.tenant.reviewer2.id()],
    );
    const again = await gateway.tenant.reviewer2.api("POST", "/notes", { title: "Once" }, key);
    expect(again.body).toMatchObject({ code: "outcome_unknown", idempotencyKey: "unanswered" });
    expect((await gateway.tenant.reviewer2.get("/notes")).items).toHaveLength(1);
  });
});

it("names each field at fault, in plain words", async () => {
  const { body } = await admin.api("PUT", "/structure", { ...structure("x".repeat(500)), closing: 3 });
  expect(body.faults).toEqual([
    { field: "opening.0", message: expect.stringMatching(/^must have at most \d+ characters$/) },
    { field: "closing", message: "must be a list" },
  ]);
});
