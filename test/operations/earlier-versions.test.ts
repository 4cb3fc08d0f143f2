import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { decodeJwt } from "jose";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { download, receiptKeys } from "../support/compliance/bundle.ts";
import { file } from "../support/compliance/filing.ts";
import { requestBundle, smallBundle } from "../support/compliance/small-bundle.ts";
import { Person } from "../support/members/person.ts";
import { motionsOf } from "../support/motions/motions.ts";
import { runCli } from "../support/product/cli.ts";
import { startConnector } from "../support/product/connector.ts";
import { operator, ownerEnv } from "../support/product/operator.ts";
import { Product } from "../support/product/product.ts";
import { scripted } from "../support/product/stand-in-gateway.ts";
import { createDatabase, query } from "../support/services/database.ts";
import { startHttpService } from "../support/upstreams/http-service.ts";

const FIXTURES = join(import.meta.dirname, "../fixtures");
const versions = readdirSync(FIXTURES, { withFileTypes: true }).flatMap((one) => (one.isDirectory() ? one.name : []));

it("has the first release's fixture", () => expect(versions).toContain("0.1.0"));

describe.each(versions)("what version %s stored", (version) => {
  const path = (name: string) => join(FIXTURES, version, name);
  const facts = JSON.parse(readFileSync(path("facts.json"), "utf8"));
  const product = new Product();
  const user = (name: string, tenant = "acme") =>
    new Person(product.origin, tenant, facts.users[tenant][name].email, facts.users[tenant][name].password);
  let author: Person;
  let service;

  beforeAll(async () => {
    const database = await createDatabase({ migrated: false });
    await operator(["restore", path("database.sql.gz"), "--nothing-lost"], await ownerEnv(database));
    // A request lasts days, and a fixture years. Neither date is in a digest.
    await query(
      database.superuserUrl,
      `update tenant.approvals set created_at = created_at + (now() - $1), expires_at = expires_at + (now() - $1)
      where state = 'approved'`,
      [facts.madeAt],
    );
    // The demo's stand-ins are gone, and the hourly check must not call on whatever has their ports now.
    service = await startHttpService({}, facts.provider.port);
    await query(
      database.superuserUrl,
      "update tenant.providers set record = record || jsonb_build_object('url', $1::text) where name <> $2",
      [service.url, facts.provider.name],
    );
    await product.start({ database, env: { SECRET_KEY: facts.secretKey, OUTBOUND_ALLOW: "127.0.0.1" } });
    author = user("author");
  });
  afterAll(async () => {
    await author?.leave();
    await product.stop();
    service?.stop();
  });

  it.each(readdirSync(path(".")).filter((name) => name.endsWith(".zip")))("verifies offline, as %s", async (name) => {
    const { code, stderr } = await runCli(["verify", path(name), "--jwks", path("jwks.json")]);
    expect(code, stderr).toBe(0);
  });

  it("has its access log found by the search of calls", async () => {
    const { items } = await user("auditor").get(`/calls?command=create_issue&member=${author.email}&outcome=ok`);
    expect(items.at(-1)).toMatchObject({ client: { id: "countersign-worker" }, member: { email: author.email } });
  });

  it("is read whole, and gives the same pack and receipt as it did", async () => {
    const auditor = user("auditor");
    for (const person of [auditor, user("auditor", "globex")])
      expect(await person.get("/ledger/verification")).toMatchObject({ ok: true });
    const host = await author.host();
    const read = async (uri: string) => (await host.readResource({ uri })).contents[0].text;
    for (const { uri } of (await host.listResources()).resources) expect(await read(uri), uri).not.toBe("");
    expect(await read(`notes://${facts.note.id}`)).toContain(facts.note.text);
    expect(await read(facts.issue.uri)).toContain(facts.issue.title);

    const { files } = await download(auditor, facts.filing.id);
    const then = Object.entries(unzipSync(readFileSync(path("bundle.zip"))));
    const lasting = then.filter(([name]) =>
      /^(pack\.md|receipt\.jws|request\.json|documents\/|decisions\/)/.test(name),
    );
    expect(lasting.length).toBeGreaterThan(12);
    for (const [name, bytes] of lasting) expect(files[name]?.equals(bytes), name).toBe(true);
    expect(await receiptKeys(product.origin)).toEqual(JSON.parse(readFileSync(path("jwks.json"), "utf8")));
  });

  it("gives its filing a small bundle, and a request a bundle only if it has a receipt", async () => {
    const auditor = user("auditor");
    await smallBundle(auditor, `/filings/${facts.filing.id}/bundle?proof=inclusion`);
    const { approvalId } = await auditor.get(`/filings/${facts.filing.id}`);
    const { status, body } = await auditor.api("GET", `/approvals/${approvalId}/bundle`);
    if (version === "0.1.0") expect([status, body.detail]).toEqual([409, expect.stringContaining("has no receipt")]);
    else expect(status).toBe(200);
  });

  if (version !== "0.1.0") {
    it("gives the same receipt of a request, in a ledger that grew from its checkpoint", async () => {
      const { seq } = decodeJwt(facts.checkpoint);
      const now = await smallBundle(user("auditor"), `/approvals/${facts.request}/bundle?since=${seq}`, [
        { file: "kept", jws: facts.checkpoint },
      ]);
      const then = unzipSync(readFileSync(path("request-bundle.zip")));
      expect(now.files["receipt.jws"]).toBe(Buffer.from(then["receipt.jws"]).toString());
    });

    it("has its team and tool set, and lets its connector in", async () => {
      const admin = user("admin");
      expect(await admin.get(`/groups/${facts.team.name}`)).toMatchObject(facts.team);
      expect(await admin.get("/tool-sets/support")).toMatchObject({ commands: ["bank_*"], groups: [facts.team.name] });
      const connector = await startConnector(product.origin, facts.connectorToken, { mcpServers: { one: scripted() } });
      onTestFinished(async () => void (await connector.stop()));
      expect(await admin.get("/connectors/office")).toMatchObject({ connected: true });
    });
  }

  it("goes on: its approval is spent, its credential is sent, and its motion runs", async () => {
    const filed = await file(await author.host(), { draft_id: facts.open.draftId });
    expect(filed.structuredContent, filed.content[0].text).toMatchObject({ digest: facts.open.digest });
    const [spent] = (await author.get("/approvals?state=done&command=file_compliance_pack")).items;
    await requestBundle(user("auditor"), spent.id);

    const { name, key } = facts.provider;
    expect((await author.api("POST", `/commands/${name}_echo`, {})).status).toBe(200);
    expect(service.requestsTo("/echo")[0].headers["x-api-key"]).toBe(key);

    const { start, reaches } = motionsOf({ tenant: { author } });
    await reaches(await start(facts.motion), "done");
    const calls = (await user("auditor").get(`/calls?kind=command&member=${author.email}&limit=1`)).items;
    expect(calls).toMatchObject([{ client: { id: expect.stringContaining("motion") }, address: null }]);
    expect((await user("admin").get("/ledger/verification")).ok).toBe(true);
  });

  it("can be read again, which changes no filed pack and is covered by the ledger", async () => {
    const auditor = user("auditor");
    const before = (await download(auditor, facts.filing.id)).files;
    const { items } = await author.get("/documents");
    for (const { slug, current } of items) {
      const { body } = await author.api("POST", `/documents/${slug}/readings`);
      expect(body).toMatchObject({ sha256: current.sha256, created: current.canReadAgain, canReadAgain: false });
    }
    const after = (await download(auditor, facts.filing.id)).files;
    for (const name of Object.keys(before).filter((name) => /^(pack\.md|receipt\.jws|documents\/)/.test(name)))
      expect(after[name].equals(before[name]), name).toBe(true);
    expect((await auditor.get("/ledger/verification")).ok).toBe(true);
    const forged = await product.sql("update tenant.document_readings set text = 'forged' returning slug");
    expect((await auditor.get("/ledger/verification")).ok).toBe(forged.length === 0);
  });
});
