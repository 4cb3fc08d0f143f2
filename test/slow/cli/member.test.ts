import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, watch, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { digestOf } from "#core";
import { filingsOf, nextPeriod } from "../../support/compliance/filing.ts";
import { Browser } from "../../support/members/browser.ts";
import { claimsOf, postForm } from "../../support/members/oauth.ts";
import { addPasskey } from "../../support/members/passkey.ts";
import { callApi } from "../../support/members/person.ts";
import { motionsOf } from "../../support/motions/motions.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const scratch = mkdtempSync(join(tmpdir(), "countersign-cli-"));
const started = [];
afterAll(() => {
  // A test that failed may have left a command waiting for its sign-in.
  for (const child of started) child.kill();
  rmSync(scratch, { recursive: true, force: true });
});

const sha256 = (content) => createHash("sha256").update(content).digest("hex");

/** One person's computer: a home folder, the CLI and a browser. */
class Desk {
  home = mkdtempSync(join(scratch, "home-"));
  folder = join(this.home, "config", "countersign");
  file = join(this.folder, "credentials.json");
  env = { HOME: this.home, TMPDIR: this.home, XDG_CONFIG_HOME: join(this.home, "config") };
  browser = new Browser();

  constructor(readonly person?) {}

  static async signedIn(person) {
    const desk = new Desk(person);
    expect(await desk.attend("login", person.mcpUrl())).toMatchObject({ code: 0 });
    return desk;
  }

  run(...args: string[]) {
    return runCli(args, this.env);
  }

  async json(...args: string[]) {
    const result = await this.run(...args, "--json");
    expect(result).toMatchObject({ code: 0 });
    return JSON.parse(result.stdout);
  }

  /** Starts a command that may ask for sign-ins. `nextUrl` gives each one's URL, and nothing once it has ended. */
  start(args: string[], env = {}) {
    const running = startCli(args, { ...this.env, ...env });
    started.push(running.child);
    let ended = false;
    const result = running.exited.then((code) => {
      ended = true;
      return { code, stdout: running.stdout, stderr: running.stderr };
    });
    const urls = () => [...running.stderr.matchAll(/^ {2}(http\S+\/authorize\?\S+)\n/gm)];
    let seen = 0;
    const nextUrl = async () => {
      await vi.waitUntil(() => ended || urls().length > seen, { timeout: 60_000 });
      const url = urls()[seen++]?.[1];
      return url && new URL(url);
    };
    return { running, result, nextUrl };
  }

  async signIn(url: URL, as = this.person) {
    expect((await fetch(await this.browser.authorize(url, as))).status).toBe(200);
  }

  /** Runs a command, and signs in whenever it asks. */
  async attend(...args: string[]) {
    const { nextUrl, result } = this.start([...args, "--no-browser"]);
    const scopes = [];
    for (let url = await nextUrl(); url; url = await nextUrl()) {
      scopes.push(url.searchParams.get("scope"));
      await this.signIn(url);
    }
    return { ...(await result), scopes };
  }

  stored() {
    return JSON.parse(readFileSync(this.file, "utf8"));
  }

  store(credentials) {
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(this.file, JSON.stringify(credentials));
  }

  /** The text of every file under the home folder. */
  files() {
    return readdirSync(this.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
  }
}

/** A server that is not Countersign. */
async function otherServer(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Opens a request to file a new draft. */
async function openRequest(person, narrative = "## Summary\n\nA quiet quarter.") {
  const period = nextPeriod();
  const { body: draft } = await person.api("POST", "/commands/assemble_compliance_pack", { period, narrative });
  const { body } = await person.api("POST", "/commands/file_compliance_pack", { draft_id: draft.draft_id });
  return { ...(await person.get(`/approvals/${body.approvalId}`)), period, draftId: draft.draft_id };
}

let acme: Awaited<ReturnType<typeof product.tenant>>;
let author: Desk;
let reviewer: Desk;
let admin: Desk;
const stateOf = async ({ id }) => (await acme.auditor.get(`/approvals/${id}`)).state;
const grantsOf = async (person) => (await person.get("/grants?limit=200")).items.map(({ id }) => id);

beforeAll(async () => {
  acme = await product.tenant();
  [author, reviewer, admin] = await Promise.all([acme.author, acme.reviewer, acme.admin].map(Desk.signedIn));
});

describe("signing in", () => {
  it("keeps a login that only its owner can read, and revokes it at logout", async () => {
    const desk = await Desk.signedIn(acme.auditor);
    expect(readdirSync(desk.folder)).toEqual(["credentials.json"]);
    expect(statSync(desk.file).mode & 0o777).toBe(0o600);
    expect(statSync(desk.folder).mode & 0o777).toBe(0o700);
    expect(await desk.json("whoami")).toMatchObject({ email: acme.auditor.email, tenant: { slug: acme.slug } });

    const { accessToken, refreshToken } = desk.stored().login;
    expect(await desk.json("logout")).toEqual({ revoked: true });
    expect(desk.stored()).toEqual({ origin: product.origin, tenant: acme.slug });
    expect((await callApi(product.origin, accessToken, "GET", "/me")).status).toBe(401);
    const refresh = { grant_type: "refresh_token", refresh_token: refreshToken, client_id: "countersign-cli" };
    expect((await postForm(`${product.origin}/token`, refresh)).body.error).toBe("invalid_grant");
    expect(await desk.run("whoami")).toMatchObject({ code: 3, stderr: expect.stringContaining("countersign login") });
  });

  it("returns to the last server, and revokes the login that it replaces", async () => {
    const desk = new Desk(acme.auditor);
    expect((await desk.attend("login", product.origin, "--tenant", acme.slug)).code).toBe(0);
    const { accessToken } = desk.stored().login;
    expect((await desk.attend("login")).stdout).toContain(acme.auditor.mcpUrl());
    expect((await callApi(product.origin, accessToken, "GET", "/me")).status).toBe(401);
    expect((await desk.run("whoami")).code).toBe(0);
  });

  it("takes a pasted redirect, and ignores one from another sign-in", async () => {
    const desk = new Desk(acme.auditor);
    const { running, nextUrl, result } = desk.start(["login", acme.auditor.mcpUrl(), "--no-browser"]);
    const redirect = await desk.browser.authorize(await nextUrl(), acme.auditor);
    const stray = new URL("?code=other&state=other", redirect);
    expect((await fetch(stray)).status).toBe(400);
    running.child.stdin.write(`${stray}\n`);
    await expect.poll(() => running.stderr).toContain("not the end of this sign-in");
    running.child.stdin.write(` ${redirect} \n`);
    expect(await result).toMatchObject({ code: 0, stdout: expect.stringContaining(acme.auditor.email) });
  });

  it("starts BROWSER, and carries on when that cannot be started", async () => {
    const desk = new Desk(acme.auditor);
    const program = join(desk.home, "browser");
    writeFileSync(program, '#!/bin/sh\nprintf %s "$1" > "$0.url"\n', { mode: 0o755 });
    const opened = desk.start(["login", acme.auditor.mcpUrl()], { BROWSER: program });
    const url = await opened.nextUrl();
    await expect.poll(() => readFileSync(`${program}.url`, "utf8")).toBe(url.href);
    await desk.signIn(url);
    expect((await opened.result).code).toBe(0);

    const unopened = desk.start(["login"], { BROWSER: join(desk.home, "missing") });
    unopened.running.child.stdin.end();
    await expect.poll(() => unopened.running.stderr).toContain("Open the URL yourself");
    await desk.signIn(await unopened.nextUrl());
    expect((await unopened.result).code).toBe(0);
  });

  it("stores nothing when the person declines", async () => {
    const desk = new Desk();
    const { nextUrl, result } = desk.start(["login", acme.auditor.mcpUrl(), "--no-browser"]);
    const page = await desk.browser.open(await nextUrl());
    await fetch((await desk.browser.open(page.url, { action: "deny" })).url);
    expect(await result).toMatchObject({ code: 3, stderr: expect.stringContaining("the person declined") });
    expect(desk.files()).toEqual([]);
  });

  it("renews a token that has run out or is refused, and says what to do when the login has ended", async () => {
    const desk = await Desk.signedIn(acme.auditor);
    for (const stale of [{ expiresAt: new Date(0).toISOString() }, { accessToken: "refused" }]) {
      const before = desk.stored();
      desk.store({ ...before, login: { ...before.login, ...stale } });
      expect((await desk.json("whoami")).email).toBe(acme.auditor.email);
      expect(desk.stored().login.refreshToken).not.toBe(before.login.refreshToken);
    }
    await acme.admin.api("DELETE", `/grants/${claimsOf(desk.stored().login.accessToken).grant_id}`);
    const { code, stderr } = await desk.run("filings", "list");
    expect(code).toBe(3);
    expect(stderr).toMatch(/expired or was revoked.\nSign in with: countersign login/);
  });

  it("says so when the server is unreachable or is something else", async () => {
    const desk = new Desk();
    const silent = await otherServer((request) => request.socket.destroy());
    const unreachable = { code: 5, stderr: expect.stringMatching(/^Cannot reach http.*\nCheck that the server/) };
    expect(await desk.run("login", silent, "--no-browser")).toMatchObject(unreachable);
    desk.store({ ...author.stored(), origin: silent });
    expect(await desk.run("whoami")).toMatchObject(unreachable);
    expect(await desk.run("logout")).toMatchObject({ code: 5, stderr: expect.stringContaining("was not revoked") });
    expect(desk.stored().login).toBeUndefined();

    const site = await otherServer((_request, response) => response.writeHead(404).end("Nothing here"));
    const { code, stderr } = await desk.run("login", site, "--no-browser");
    expect([code, stderr]).toEqual([1, expect.stringContaining("does not answer as Countersign does")]);
  });
});

describe("asking and deciding", () => {
  it("opens one request for two consequential calls, and files only after an approval", async () => {
    const period = nextPeriod();
    const draft = await author.json("run", "assemble_compliance_pack", "--input", JSON.stringify({ period }));
    const call = ["run", "file_compliance_pack", "--input", JSON.stringify({ draft_id: draft.draft_id })];
    const first = await author.run(...call, "--json");
    const second = await author.run(...call);
    const { code, approvalId, reviewUrl } = JSON.parse(first.stdout);
    expect([first.code, second.code, code]).toEqual([4, 4, "approval_required"]);
    expect(second).toMatchObject({ stdout: "", stderr: expect.stringContaining(`Review link: ${reviewUrl}`) });
    const { items } = await reviewer.json("approvals", "list");
    expect(items.filter(({ input }) => input.draft_id === draft.draft_id)).toMatchObject([{ id: approvalId }]);
    expect(await filingsOf(acme.auditor, period)).toEqual([]);

    const approval = await reviewer.attend(
      "approvals",
      "approve",
      approvalId.slice(0, 8),
      "--comment",
      "Fine.",
      "--json",
    );
    expect(JSON.parse(approval.stdout)).toMatchObject({ state: "approved", decisions: [{ comment: "Fine." }] });
    expect(await filingsOf(acme.auditor, period)).toEqual([]);
    const filed = await author.json(...call);
    expect(await author.run(...call)).toMatchObject({ code: 0, stderr: expect.stringContaining("had already run") });
    expect(await filingsOf(acme.auditor, period)).toMatchObject([{ id: filed.filing_id, digest: draft.digest }]);
    expect((await author.run("filings", "list")).stdout).toMatch(new RegExp(`${filed.filing_id} +${period} `));
    expect((await reviewer.run("approvals", "list")).stdout).not.toContain(approvalId);
    expect((await reviewer.run("approvals", "list", "--state", "done")).stdout).toContain(approvalId);
  });

  it("imports questions, shows an answer's passage, and exports the answers", async () => {
    const [list, workbook] = [join(scratch, "questions.csv"), join(scratch, "answers.xlsx")];
    writeFileSync(list, "Ref,Question\nA-1,Who was trained?\n");
    const [{ ref, question }] = (await author.json("answers", "import", list)).questions;
    await acme.author.upload("training-records", "All staff were trained.", { type: "text/plain" });
    const input = JSON.stringify({
      period: nextPeriod(),
      title: "Audit",
      answers: [{ ref, question, answer: "Everyone.[^a]" }],
      citations: [{ id: "a", uri: "compliance://documents/training-records", quote: "All staff" }],
    });
    const { draft_id } = await author.json("run", "assemble_audit_response", "--input", input);
    expect((await author.run("citations", draft_id)).stdout).toContain("line 1: All staff were trained.");
    await author.json("answers", "export", draft_id, workbook, "--draft");
    expect((await author.run("answers", "import", workbook)).stdout).toContain("A-1 Who was trained?");
    expect(await author.json("filings", "list", "--kind", "audit-response")).toEqual({ items: [] });
  });

  it("lists each person's next steps, and runs or dismisses a request from that list", async () => {
    const ask = async () => {
      const { body } = await acme.author.api("POST", "/commands/assemble_compliance_pack", { period: nextPeriod() });
      return (await acme.author.api("POST", "/commands/file_compliance_pack", { draft_id: body.draft_id })).body
        .approvalId;
    };
    const [toRun, toMend, toDecide] = [await ask(), await ask(), await ask()];
    await acme.reviewer.decide(toRun, "approve");
    await acme.reviewer.decide(toMend, "reject", { comment: "No." });
    const [own, theirs] = await Promise.all([author.run("approvals", "inbox"), reviewer.run("approvals", "inbox")]);
    expect(own.stdout).toMatch(new RegExp(`${toMend} +rejected +ask-again or dismiss .*\\n${toRun} +approved +run `));
    expect(own.stdout).not.toContain(toDecide);
    expect(theirs.stdout).toMatch(new RegExp(`${toDecide} +pending +approve or reject `));

    const [filed] = await Promise.all([
      author.json("approvals", "run", toRun),
      author.json("approvals", "dismiss", toMend),
    ]);
    expect((await acme.author.get(`/filings/${filed.filing_id}`)).approvalId).toBe(toRun);
    expect((await acme.author.get("/inbox")).items.filter(({ id }) => [toRun, toMend].includes(id))).toEqual([]);
  });

  it("shows the request, then asks for the password again although the browser is signed in", async () => {
    const desk = await Desk.signedIn(acme.reviewer);
    desk.browser.forms.length = 0;
    await desk.attend("login");
    expect(desk.browser.forms).toEqual(["consent"]);

    for (const request of [await openRequest(acme.author), await openRequest(acme.author)]) {
      desk.browser.forms.length = 0;
      const { running, nextUrl, result } = desk.start(["approvals", "approve", request.id, "--no-browser"]);
      const url = await nextUrl();
      await expect.poll(() => running.stdout).toContain(request.digest);
      expect(running.stdout).toContain("A quiet quarter.");
      expect(Object.fromEntries(url.searchParams)).toMatchObject({
        scope: "api approvals:decide",
        tenant: acme.slug,
        login_hint: acme.reviewer.email,
      });
      expect(await stateOf(request)).toBe("pending");
      await desk.signIn(url);
      expect((await result).code).toBe(0);
      expect(desk.browser.forms).toEqual(["password", "consent"]);
      expect(await stateOf(request)).toBe("approved");
    }
  });

  it("never writes or prints the token that decides, and revokes it", async () => {
    const desk = await Desk.signedIn(acme.reviewer);
    const request = await openRequest(acme.author);
    const [files, grants] = [desk.files(), await grantsOf(acme.reviewer)];
    const touched = [];
    const watcher = watch(desk.folder, (_event, name) => touched.push(name));
    onTestFinished(() => watcher.close());

    const { code, stdout, stderr } = await desk.attend("approvals", "approve", request.id);
    expect([code, await stateOf(request)]).toEqual([0, "approved"]);
    expect(desk.files()).toEqual(files);
    expect(claimsOf(desk.stored().login.accessToken).scope).toBe("api");
    expect(stdout + stderr).not.toMatch(/eyJ[\w-]+\.[\w-]+\./);
    expect(await grantsOf(acme.reviewer)).toEqual(grants);
    // Events come in order, so a file that came and went would be seen before this one.
    writeFileSync(join(desk.folder, "marker"), "");
    await expect.poll(() => touched[0]).toBe("marker");
    expect((await desk.run("whoami")).code).toBe(0);
  });

  it("decides by the review link with no login, and leaves none behind", async () => {
    const desk = new Desk(acme.reviewer);
    const [unread, read] = [await openRequest(acme.author), await openRequest(acme.author)];
    const grants = await grantsOf(acme.reviewer);
    expect(await desk.attend("approvals", "approve", unread.reviewUrl)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("A quiet quarter."),
      scopes: ["api", "api approvals:decide"],
    });
    expect((await desk.attend("approvals", "reject", read.reviewUrl, "--digest", unread.digest)).code).toBe(1);
    expect(await desk.attend("approvals", "reject", read.reviewUrl, "--digest", read.digest)).toMatchObject({
      code: 0,
      scopes: ["api approvals:decide"],
    });
    expect([await stateOf(unread), await stateOf(read)]).toEqual(["approved", "rejected"]);
    expect(desk.files()).toEqual([]);
    expect(await grantsOf(acme.reviewer)).toEqual(grants);
  });

  it("sends the stored token to no other server that a link names", async () => {
    const request = await openRequest(acme.author);
    const seen = [];
    const elsewhere = await otherServer(({ headers }, response) => {
      seen.push(headers.authorization);
      response.writeHead(404).end();
    });
    const link = request.reviewUrl.replace(product.origin, elsewhere);
    expect(await reviewer.attend("approvals", "approve", link)).toMatchObject({ code: 1, scopes: [] });
    expect(seen).toEqual([undefined]);
  });

  it("does not let the requester approve", async () => {
    const request = await openRequest(acme.reviewer2);
    const { code, stderr } = await (await Desk.signedIn(acme.reviewer2)).attend("approvals", "approve", request.id);
    expect([code, await stateOf(request)]).toEqual([1, "pending"]);
    expect(stderr).toMatch(/cannot decide this[\s\S]*authorize[\s\S]*another person must decide it.\n$/);
  });

  it("refuses before any sign-in when the digest, the request or the draft does not match", async () => {
    const refusal = async (request, ...flags) => {
      const { code, scopes, stderr } = await reviewer.attend("approvals", "approve", request.id, ...flags);
      expect([code, scopes, await stateOf(request)]).toEqual([1, [], "pending"]);
      return stderr;
    };
    const request = await openRequest(acme.author);
    expect(await refusal(request, "--digest", sha256("other"))).toContain("not this request's digest");

    await product.sql("update tenant.drafts set content = content || '.' where id = $1", [request.draftId]);
    expect(await refusal(request)).toContain("The draft is not the one that the request names");
    expect(await admin.run("ledger", "verify")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("was changed"),
    });
    await product.sql("update tenant.drafts set content = left(content, -1) where id = $1", [request.draftId]);
    expect(await admin.run("ledger", "verify")).toMatchObject({ code: 0, stdout: expect.stringContaining("holds") });

    await product.sql(`update tenant.approvals set request = jsonb_set(request, '{input,x}', '1') where id = $1`, [
      request.id,
    ]);
    expect(await refusal(request, "--digest", request.digest)).toContain("does not match its digest");
  });

  it("offers no decision or resolution on a request that names another tenant, though its digest holds", async () => {
    const { id, reviewUrl } = await openRequest(acme.author);
    const request = { ...(await acme.reviewer.get(`/approvals/${id}`)).request, tenant: randomUUID() };
    const digest = digestOf(request);
    await product.sql(`set session_replication_role = replica;
      update tenant.approvals set request = $r$${JSON.stringify(request)}$r$, digest = '${digest}' where id = '${id}'`);
    const refused = { code: 1, stderr: expect.stringContaining("The request names another organisation. Do not") };
    const resolve = ["resolve", id, "--outcome", "done", "--comment", "Looked."];
    for (const args of [["approve", id], ["reject", id], resolve]) {
      expect(await reviewer.attend("approvals", ...args), args[0]).toMatchObject({ ...refused, scopes: [] });
    }
    // With no login, the request is first read after the sign-in that could decide it.
    const stranger = new Desk(acme.reviewer);
    expect(await stranger.attend("approvals", "approve", reviewUrl, "--digest", digest)).toMatchObject(refused);
    expect(await stateOf({ id })).toBe("pending");
  });

  it("rejects with a reason, asks again, shows the earlier attempt and withdraws", async () => {
    const request = await openRequest(acme.author);
    expect((await reviewer.attend("approvals", "reject", request.id, "--reason", "Too thin.")).code).toBe(0);
    expect(await reviewer.attend("approvals", "approve", request.id)).toMatchObject({ code: 1, scopes: [] });
    const call = await author.run("run", "file_compliance_pack", "--input", JSON.stringify(request.input));
    expect(call).toMatchObject({ code: 1, stderr: expect.stringMatching(/\| Too thin\.[\s\S]*ask-again/) });

    const again = await author.json("approvals", "ask-again", request.reviewUrl);
    const { stdout } = await reviewer.run("approvals", "show", `approvals://requests/${again.id}`);
    const { content } = await acme.author.get(`/drafts/${request.draftId}`);
    expect(stdout.replace(/^ {2}\| ?/gm, "")).toContain(content);
    expect(stdout.replace(/^ {2}\| ?/gm, "")).toContain(JSON.stringify(again.subject, null, 2));
    expect(stdout).toMatch(new RegExp(`Earlier attempts\n  ${request.id}: rejected.*\n  \\| Too thin\\.`));
    expect(stdout).toMatch(/Time left +6d 23h/);
    for (const fact of [acme.author.email, '"Countersign CLI"', again.digest]) expect(stdout).toContain(fact);
    expect((await author.json("approvals", "withdraw", again.id)).state).toBe("withdrawn");
  });

  it("shows terminal escapes and hidden characters as inert text", async () => {
    const hostile = "\x1b[2J\x1b]0;title\x07\x9b1A\b\u202e\u200b\u{e0041}";
    const inert = String.raw`\u001b[2J\u001b]0;title\u0007\u009b1A\u0008\u202e\u200b\udb40\udc41`;
    const request = await openRequest(acme.author, `## Summary\n\nCafé 監査 ${hostile}`);
    await acme.reviewer.decide(request.id, "reject", { comment: `${hostile}\r\nDigest  forged` });

    const shown = await reviewer.run("approvals", "show", request.id);
    const asJson = await reviewer.run("approvals", "show", request.id, "--json");
    const refused = await author.run("run", "file_compliance_pack", "--input", JSON.stringify(request.input));
    expect(shown.stdout).toContain(`Café 監査 ${inert}`);
    expect(refused.stderr).toContain(inert);
    for (const output of [shown.stdout, asJson.stdout, refused.stderr]) {
      expect(output.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
      expect(output).not.toMatch(/^Digest +forged/m);
    }
    expect(JSON.parse(asJson.stdout).draft.content).toContain(hostile);
  });

  it("follows every page, and refuses an id's start that fits several requests or none", async () => {
    const tenant = await product.tenant({ cast: { reviewer: ["reviewer"] } });
    const { input } = await openRequest(tenant.admin);
    const ids = [];
    while (ids.length < 201) {
      const { approvalId } = (await tenant.admin.api("POST", "/commands/file_compliance_pack", input)).body;
      await tenant.admin.api("POST", `/approvals/${approvalId}/withdrawal`);
      ids.unshift(approvalId);
    }
    const desk = await Desk.signedIn(tenant.reviewer);
    expect((await desk.json("approvals", "list", "--all")).items.map(({ id }) => id)).toEqual(ids);
    expect((await desk.json("approvals", "show", ids.at(-1).slice(0, 13))).id).toBe(ids.at(-1));
    const [shared] = ids.find((id, index) => ids.findIndex((other) => other[0] === id[0]) !== index);
    expect(await desk.run("approvals", "show", shared)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Give more"),
    });
    expect(await desk.run("approvals", "show", "00-")).toMatchObject({ code: 1 });
  });
});

describe("members", () => {
  it("invites, changes roles and removes, by address", async () => {
    const email = `new@${acme.slug}.example`;
    const { url } = await admin.json("members", "invite", email, "--role", "author", "--role", "auditor");
    const person = await product.join(acme.slug, email, url);
    expect((await person.get("/me")).roles.toSorted()).toEqual(["auditor", "author"]);
    await admin.json("members", "roles", email.toUpperCase(), "--role", "reviewer");
    expect((await admin.run("members", "list")).stdout).toMatch(new RegExp(`^${email} +reviewer `, "m"));
    await admin.json("members", "remove", email);
    expect((await person.api("GET", "/me")).status).toBe(401);
    expect(await admin.run("members", "remove", email)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("not a member"),
    });
  });

  it("shows how members sign in, resets one, and lists one's own passkeys", async () => {
    const { email } = await acme.add("forgetful", ["reviewer"]);
    expect((await admin.run("members", "list")).stdout).toMatch(new RegExp(`^${email} +reviewer +password `, "m"));
    const { url } = await admin.json("members", "reset", email);
    expect((await new Browser().open(url)).html).toContain("Set my password");
    await addPasskey(acme.author, "Laptop");
    expect((await author.run("passkeys", "list")).stdout).toMatch(/Laptop.*\/account/s);
  });

  it("passes on a refusal, and names the roles that exist", async () => {
    const refused = await author.run("members", "invite", "x@example.com", "--role", "admin", "--json");
    expect([refused.code, JSON.parse(refused.stdout).code]).toEqual([1, "policy_denied"]);
    const mistyped = await admin.run("members", "invite", "x@example.com", "--role", "boss");
    expect(mistyped).toMatchObject({ code: 2, stderr: expect.stringContaining("reviewer") });
  });
});

describe("documents", () => {
  it("uploads in the file's own format and encoding, and gives back each version's bytes", async () => {
    const path = join(author.home, "vendors.csv");
    const bytes = Buffer.from("vendor,country\r\nCaf\xe9,FR\r\n", "latin1");
    writeFileSync(path, bytes);
    const put = ["documents", "put", "vendor-register", path, "--as-of", "2025-01-31"];
    expect(await author.run(...put)).toMatchObject({ code: 2, stderr: expect.stringContaining("--charset") });
    expect(await author.json(...put, "--charset", "windows-1252")).toMatchObject({
      version: 2,
      sha256: sha256(bytes),
      mediaType: "text/csv; charset=windows-1252",
      filename: "vendors.csv",
    });
    expect((await author.run(...put, "--charset", "windows-1252")).stdout).toContain("Nothing changed");
    expect((await author.run("documents", "list")).stdout).toMatch(/^vendor-register +2 +2025-01-31 /m);

    const copy = join(author.home, "copy.csv");
    await author.json("documents", "get", "vendor-register", "-o", copy);
    expect(readFileSync(copy)).toEqual(bytes);
    expect((await author.json("documents", "get", "vendor-register")).base64).toBe(bytes.toString("base64"));
    const first = await acme.author.api("GET", "/documents/vendor-register/content?version=1");
    expect((await author.run("documents", "get", "vendor-register", "--version", "1")).stdout).toBe(
      String(first.bytes),
    );
    expect((await author.run("--version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);

    const { stdout } = await reviewer.run("approvals", "show", (await openRequest(acme.author)).id);
    expect(stdout).toMatch(/^Findings\n {2}warning: /m);
  });
});

it.each([
  [["documents", "put", "risk-register", join(scratch, "missing.csv")], "no such file or folder. Check the path"],
  [["documents", "put", "risk-register", scratch], "it is a folder"],
  [["documents", "get", "risk-register", "-o", join(scratch, "missing", "out.csv")], "Cannot write"],
  [["documents", "get", "risk-register", "--version", "latest"], "version"],
  [["run", "assemble_compliance_pack", "--input", "{period}"], "takes a JSON object"],
  [["run", "assemble_compliance_pack", "--input", "[]"], "takes a JSON object"],
  [["run", "assemble_compliance_pack", "--input", `@${join(scratch, "missing.json")}`], "Cannot read"],
  [["run", "assemble_compliance_pack"], "period: is required"],
  [["approvals", "list", "--state", "open"], "pending"],
  [["approvals", "show", "../me"], "review link"],
])("exits with 2 and says what is wrong with bad input (%#)", async (args, message) => {
  expect(await author.run(...args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

it("runs a failed motion from the start, and takes one over", async () => {
  const acme = await product.tenant({ documents: false });
  await acme.admin.api("PUT", "/kits/motions", { enabled: true });
  const { command, commit, start, reaches } = motionsOf({ tenant: acme });
  for (const output of ["= trigger.input.wrong", "= trigger.input.right"]) {
    const which = await commit({ name: "mended", steps: [], output });
    await acme.reviewer.decide((await command("enable_motion", which)).approvalId, "approve");
    await command("enable_motion", which);
    acme.failed ??= await reaches(await start("mended", { right: 1 }), "failed");
  }
  const [author, other] = [await Desk.signedIn(acme.author), await Desk.signedIn(acme.reviewer2)];
  expect(await author.json("motions", "retry", acme.failed.id, "--from-start", "--wait")).toMatchObject({ output: 1 });
  expect((await other.run("motions", "take-over", "mended")).stdout).toContain("Version 3 of mended is yours.");
});

it("has every document that an earlier reader read read again, and goes on after one that cannot be", async () => {
  const acme = await product.tenant({ documents: false });
  for (const slug of ["risk-register", "incident-log"]) await acme.author.upload(slug, "Nothing to report");
  await product.sql(
    `update tenant.document_versions set reader = 1,
      media_type = case when slug = 'risk-register' then 'application/pdf' else media_type end where tenant_id = $1`,
    [acme.id],
  );
  const { code, stdout } = await (await Desk.signedIn(acme.author)).run("documents", "reread");
  expect(stdout).toMatch(/^risk-register keeps its text.*\nVersion 1 of incident-log reads as before\.\n$/);
  expect(code).toBe(1);
});
