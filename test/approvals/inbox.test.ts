import { beforeAll, describe, expect, it } from "vitest";
import { approved, ask, assemble, file } from "../support/compliance/filing.ts";
import { motionsOf } from "../support/motions/motions.ts";
import { useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
const { product } = gateway;
const motions = motionsOf(gateway);
let acme;
let host;

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
});

/** The person's task for a request, "waits" if it is listed as waiting for others, and "absent" if in neither list. */
async function place(person, id: string) {
  const lists = await Promise.all(["me", "others"].map((whom) => person.get(`/inbox?waitingFor=${whom}&limit=200`)));
  const found = lists.flatMap(({ items }) => items).filter((item) => item.id === id);
  return found.map(({ task }) => task ?? "waits").join() || "absent";
}
const places = (id: string, ...people) => Promise.all(people.map((person) => place(person, id)));
const pay = async (command: string, amount: number) =>
  (await gateway.tenant.author.api("POST", `/commands/${command}`, { amount })).body.approvalId;
const change = (person, id: string, how: string) => person.api("POST", `/approvals/${id}/${how}`);

describe("the inbox", () => {
  it("passes a request from each reviewer to its requester, and then drops it", async () => {
    const { admin, author, reviewer, reviewer2, auditor } = gateway.tenant;
    await gateway.bank("two", { "/payments": () => ({ body: {} }) });
    await admin.api("PUT", "/rules/two_pay", { quorum: 2 });
    const id = await pay("two_pay", 1);
    const all = () => places(id, author, reviewer, reviewer2, auditor);
    expect(await all()).toEqual(["waits", "decide", "decide", "waits"]);
    await reviewer.decide(id, "approve");
    expect(await all()).toEqual(["waits", "waits", "decide", "waits"]);
    await reviewer2.decide(id, "approve");
    expect(await all()).toEqual(["run", "waits", "waits", "waits"]);
    await change(author, id, "run");
    expect(await all()).toEqual(["absent", "absent", "absent", "absent"]);
  });

  it("follows today's rule, and shows an author nobody else's request", async () => {
    const { admin, reviewer, reviewer2, add } = gateway.tenant;
    await gateway.bank("named");
    const id = await pay("named_pay", 1);
    await admin.api("PUT", "/rules/named_pay", { approvers: { people: [await reviewer2.id()] } });
    expect(await places(id, reviewer, reviewer2, await add("other", ["author"]))).toEqual([
      "waits",
      "decide",
      "absent",
    ]);
    expect(Object.keys((await reviewer2.get("/inbox")).items[0])).not.toContain("eligible");
  });

  it("asks reviewers for a lost outcome, again if they disagree, and then the requester to follow up", async () => {
    const { admin, author, reviewer, reviewer2 } = gateway.tenant;
    await gateway.bank("lost", { "/payments": () => ({ status: 502 }) });
    const id = await gateway.approved("lost_pay", { amount: 1 });
    await pay("lost_pay", 1);
    await admin.api("PUT", "/rules/lost_pay", { quorum: 2 });
    const all = () => places(id, author, reviewer, reviewer2);
    expect(await all()).toEqual(["waits", "resolve", "resolve"]);
    expect((await change(author, id, "resubmission")).body.code).toBe("conflict");
    await reviewer.resolve(id, "done");
    expect(await all()).toEqual(["waits", "waits", "resolve"]);
    await reviewer2.resolve(id, "failed");
    expect(await all()).toEqual(["waits", "resolve", "resolve"]);
    await reviewer.resolve(id, "failed");
    expect(await all()).toEqual(["follow_up", "absent", "absent"]);
    expect((await change(author, id, "resubmission")).body.state).toBe("pending");
    expect(await place(author, id)).toBe("absent");
  });

  it("keeps a rejection until it is dismissed or old, and another payment does not replace it", async () => {
    const { author, reviewer, auditor } = gateway.tenant;
    await gateway.bank("no");
    const [first, second] = [await pay("no_pay", 1), await pay("no_pay", 2)];
    expect((await change(author, first, "dismissal")).body.code).toBe("conflict");
    for (const id of [first, second]) await reviewer.decide(id, "reject", { comment: "No." });
    expect([await place(author, first), await place(author, second)]).toEqual(["follow_up", "follow_up"]);

    expect((await change(reviewer, first, "dismissal")).status).toBe(404);
    for (const _ of [1, 2]) expect((await change(author, first, "dismissal")).body.inInbox).toBe(false);
    expect((await auditor.get("/ledger?type=approval.dismissed")).items).toHaveLength(1);
    expect((await auditor.get("/ledger/verification")).ok).toBe(true);
    await gateway.sql(
      "update tenant.approvals set closed_at = now() - interval '15 days' where tenant_id = $1 and id = $2",
      [second],
    );
    expect([await place(author, first), await place(author, second)]).toEqual(["absent", "absent"]);
  });

  it("drops a rejected pack once a mended draft of its period is asked for", async () => {
    const draft = await assemble(host);
    const id = await ask(host, draft);
    await acme.reviewer.decide(id, "reject", { comment: "Too thin." });
    await ask(host, await assemble(host));
    expect(await place(acme.author, id)).toBe("follow_up");
    const mended = await ask(host, await assemble(host, { period: draft.period, narrative: "More." }));
    expect(await place(acme.author, id)).toBe("absent");
    expect((await acme.author.get(`/approvals/${id}`)).followedBy).toMatchObject({ id: mended, state: "pending" });
  });
});

it("lets a requester ask again in person for what was withdrawn or expired, and not through a host", async () => {
  const { author } = gateway.tenant;
  await gateway.bank("again");
  const withdrawn = await pay("again_pay", 1);
  await change(author, withdrawn, "withdrawal");
  expect(await place(author, withdrawn)).toBe("absent");
  expect((await author.api("POST", "/commands/request_again", { approval_id: withdrawn })).body.code).toBe("conflict");
  const { id } = (await change(author, withdrawn, "resubmission")).body;
  await gateway.sql("update tenant.approvals set expires_at = now() where tenant_id = $1 and id = $2", [id]);
  expect(await place(author, id)).toBe("follow_up");
  expect((await change(author, id, "resubmission")).body).toMatchObject({ state: "pending", decisions: [] });
});

it("says of each draft whether it can be filed, in the list and alone", async () => {
  const { author, reviewer, add } = acme;
  async function status({ draft_id }, person = author) {
    const alone = await person.get(`/drafts/${draft_id}/status`);
    expect((await person.get("/drafts")).items.find(({ id }) => id === draft_id).status).toEqual(alone);
    return alone;
  }
  const draft = await assemble(host);
  expect(await status(draft)).toEqual({ state: "ready", obstacle: null, filingId: null, request: null });
  const id = await ask(host, draft);
  expect(await status(draft)).toMatchObject({ state: "requested", request: { id, state: "pending" } });
  expect(await status(draft, await add("outsider", ["author"]))).toMatchObject({ state: "requested", request: null });
  await reviewer.decide(id, "reject", { comment: "No." });
  expect((await status(draft)).state).toBe("rejected");
  await author.upload("access-review", "# Reviewed again");
  expect(await status(draft)).toMatchObject({
    state: "outdated",
    obstacle: expect.stringMatching(/^Access review changed/),
  });

  const mended = await approved(host, reviewer, { period: draft.period });
  const filingId = (await file(host, mended)).structuredContent.filing_id;
  expect(await status(mended)).toMatchObject({ state: "filed", filingId });
  expect(await status(draft)).toMatchObject({ state: "superseded", filingId });
  const { decisions } = await author.get(`/approvals/${mended.approvalId}`);
  expect((await author.get(`/filings/${filingId}`)).approvedAt).toBe(decisions[0].decidedAt);
});

it("puts a draft's blocking findings before its warnings", async () => {
  const { author } = gateway.tenant;
  const [{ slug }] = (await author.get("/documents")).items;
  await author.upload(slug, "# Old", { query: "?asOf=2001-01-01" });
  const { draft_id, findings } = await motions.command("assemble_compliance_pack", { period: "2020-Q1" });
  expect(findings.map(({ severity }) => severity)).toEqual([...Array(8).fill("blocking"), "warning", "warning"]);
  expect((await author.get(`/drafts/${draft_id}/status`)).state).toBe("blocked");
});

describe("a request that could no longer run is void at once", () => {
  it("when another version of its motion is turned on, or the motion off", async () => {
    const { admin, author } = gateway.tenant;
    await admin.api("PUT", "/kits/motions", { enabled: true });
    await gateway.bank("books");
    const commit = (title: string) =>
      motions.commit({ name: "count", title, steps: [{ id: "all", run: "books_people" }] });
    const [first, second] = [await commit("One"), await commit("Two")];
    const [one, two] = [
      await gateway.approved("enable_motion", first),
      await gateway.approved("enable_motion", second),
    ];
    await change(author, one, "run");
    expect(await author.get(`/approvals/${two}`)).toMatchObject({ state: "void", reason: "Version 1 was turned on." });
    await change(author, two, "resubmission");
    await motions.command("disable_motion", { name: "count" });
    const states = async (name: string) =>
      (await author.get(`/approvals?command=enable_motion&name=${name}`)).items.map(({ state }) => state);
    expect([await states("count"), await states("other")]).toEqual([["void", "void", "done"], []]);
  });

  it("when what dual control holds has changed, and no sooner", async () => {
    const { admin, reviewer, reviewer2, auditor } = acme;
    const setRule = (rule) => admin.api("PUT", "/rules/file_compliance_pack", rule);
    await setRule({ quorum: 2 });
    await admin.api("PUT", "/dual-control", { enabled: true });
    const weaken = (await setRule({ quorum: 1 })).body.approvalId;
    const leaver = await auditor.id();
    const promote = (await admin.api("PUT", `/members/${leaver}/roles`, { roles: ["reviewer"] })).body.approvalId;
    await reviewer.decide(weaken, "approve");
    const states = () =>
      Promise.all([weaken, promote].map(async (id) => (await reviewer2.get(`/approvals/${id}`)).state));

    await admin.api("PUT", "/rules/enable_motion", { quorum: 2 });
    await admin.api("PUT", "/groups/empty", { members: [] });
    expect(await states()).toEqual(["approved", "pending"]);
    await setRule({ quorum: 2, requirePasskey: true });
    expect(await states()).toEqual(["void", "pending"]);
    await admin.api("DELETE", `/members/${leaver}`);
    expect(await states()).toEqual(["void", "void"]);
    expect((await admin.get(`/approvals/${promote}`)).people).toEqual([
      { id: leaver, name: "Test auditor", email: auditor.email, left: true },
    ]);
    expect((await admin.get("/ledger/verification")).ok).toBe(true);
  });
});
