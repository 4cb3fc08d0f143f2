import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { approved, ask, assemble, file, filingsOf, nextPeriod } from "../../support/compliance/filing.ts";
import { button, DESKTOP, link, sees, useConsole } from "../../support/members/console.ts";
import { Keyboard } from "../../support/members/keyboard.ts";
import { authorization, register } from "../../support/members/oauth.ts";
import { motionsOf } from "../../support/motions/motions.ts";
import { BANK } from "../../support/product/gateway.ts";
import { Product } from "../../support/product/product.ts";
import { startHttpService } from "../../support/upstreams/http-service.ts";
import { startMailbox } from "../../support/upstreams/mail.ts";

const ROUTER = readFileSync(new URL("../../../apps/console/router.tsx", import.meta.url), "utf8");
const ROUTES = [...ROUTER.matchAll(/\bpath:\s*"([^"]*)"/g)].map(([, path]) => path.replace(/^\/t\/\$tenant\/?/, ""));

const product = new Product();
const open = useConsole();
let mailbox;
let service;
let acme;
/** For each route with a parameter, a value that leads to real content. */
let examples: Record<string, string>;

beforeAll(async () => {
  [mailbox, service] = await Promise.all([
    startMailbox(),
    startHttpService({ "/people": () => ({ body: [{ id: 1 }] }) }),
  ]);
  await product.start({ env: { ...mailbox.env, OUTBOUND_ALLOW: "127.0.0.1" } });
  // The author has the roles for every page.
  acme = await product.tenant({ cast: { author: ["admin", "author", "reviewer"], reviewer: ["author", "reviewer"] } });
  const { author, reviewer } = acme;
  const make = async (method: string, path: string, input) => {
    const { status, body } = await author.api(method, path, input);
    expect(status, JSON.stringify(body)).toBeLessThan(300);
    return body;
  };
  for (const kit of ["notes", "motions"]) await make("PUT", `/kits/${kit}`, { enabled: true });
  const bank = { kind: "openapi", spec: BANK, baseUrl: service.url };
  const oauth = { authorizationUrl: `${service.url}/authorize`, tokenUrl: `${service.url}/token`, clientId: "gateway" };
  await make("PUT", "/providers/bank", bank);
  await make("PUT", "/providers/own", { ...bank, credential: { type: "oauth", ...oauth } });
  await make("PUT", "/workflows/onboard", { title: "Onboard", description: "A new vendor.", text: "Check them." });
  await make("PUT", "/groups/board", { members: [await reviewer.id()] });
  await make("POST", "/clients", { kind: "service", name: "Nightly job", roles: ["author"] });
  await make("POST", "/invitations", { email: "invited@example.com", roles: ["auditor"] });

  const motions = motionsOf({ tenant: acme });
  const motion = await motions.commit({ name: "count", steps: [{ id: "people", run: "bank_people" }] });
  await reviewer.decide((await motions.command("enable_motion", motion)).approvalId, "approve");
  await motions.command("enable_motion", motion);
  const run = await motions.start("count");
  await vi.waitUntil(async () => (await author.get(`/runs/${run}`)).state === "done", { timeout: 30_000 });

  const host = await author.host();
  const filed = await approved(host, reviewer);
  await file(host, filed);
  // Long enough for its diff to scroll.
  await author.upload("access-review", Array.from({ length: 60 }, (_, line) => `- Account ${line}`).join("\n"));
  const colleague = await reviewer.host();
  const draft = await assemble(colleague);
  examples = {
    "approvals/$id": await ask(colleague, draft),
    "documents/$slug": "vendor-register",
    "filings/$id": (await filingsOf(author, filed.period))[0].id,
    "drafts/$id": draft.draft_id,
    "workflows/own/$name": "onboard",
    "workflows/library/$slug": "house-style",
    "motions/$name": "count",
    "motions/$name/edit": "count",
    "runs/$id": run,
    "notes/$id": (await make("POST", "/notes", { title: "Minutes", text: "Nothing new." })).id,
    "providers/$name": "bank",
    "connections/$provider": "own",
    "settings/$section": "kits",
  };
});

afterAll(async () => {
  await product.stop();
  await Promise.all([mailbox.stop(), service.stop()]);
});

async function keyboardAt(url: string) {
  const page = await open(url, DESKTOP);
  page.setDefaultTimeout(15_000);
  await page.locator("form").waitFor();
  return { page, keys: await Keyboard.at(page) };
}

async function signIn(keys: Keyboard, { email, password }) {
  await keys.type(keys.page.getByLabel("Email"), email);
  await keys.type(keys.page.getByLabel("Password"), `${password}\n`);
}

async function openConsole(address = "") {
  const { page, keys } = await keyboardAt(`${product.origin}/t/${acme.slug}${address}`);
  await signIn(keys, acme.author);
  await button(page, "Sign out").waitFor();
  /** As typing the address would, without loading the console again. */
  const visit = async (to: string) => {
    await page.evaluate((url) => history.pushState(null, "", url), `/t/${acme.slug}${to && `/${to}`}`);
    await keys.settled();
  };
  return { page, keys, visit };
}

it("reaches every control and dialog on every route of the console", async () => {
  expect(ROUTES).toHaveLength(ROUTER.match(/createRoute\(/g).length);
  expect(Object.keys(examples).sort()).toEqual(ROUTES.filter((route) => route.includes("$")).sort());
  const { page, keys, visit } = await openConsole();
  let dialogs = 0;
  for (const route of ROUTES.filter((one) => !one.startsWith("settings"))) {
    await visit(route.replace(/\$\w+/, examples[route]));
    const instead = page.getByText(/could not be loaded|no such page|This page is for/);
    expect.soft(await instead.allTextContents(), `/${route}`).toEqual([]);
    dialogs += await keys.expectUsable(`/${route}`);
  }
  expect(dialogs).toBeGreaterThan(5);
});

it("reaches every control and dialog in every section of the settings, and the header's menus", async () => {
  expect(ROUTES.filter((route) => route.startsWith("settings"))).toEqual(["settings", "settings/$section"]);
  const { page, keys } = await openConsole("/settings");
  const tabs = page.getByRole("navigation", { name: "Settings" }).getByRole("link");
  await tabs.first().waitFor();
  let dialogs = 0;
  for (const tab of await tabs.all()) {
    const name = await tab.innerText();
    await keys.press(tab);
    await tab.and(page.locator("[aria-current]")).waitFor();
    await keys.expectFocusKept(`opening ${name}`);
    dialogs += await keys.expectUsable(`Settings, ${name}`);
  }
  expect(dialogs).toBeGreaterThan(5);

  for (const menu of await page.locator(".menu").all()) {
    await keys.press(menu.getByRole("button"));
    await menu.getByRole("link").first().waitFor();
    for (const item of await menu.getByRole("link").all()) await keys.reach(item);
    await page.keyboard.press("Escape");
    await menu.locator("[aria-expanded=false]:focus").waitFor();
  }
});

it("does whole jobs, and keeps the focus when the pressed button goes away", async () => {
  const { page, keys, visit } = await openConsole(`/approvals/${examples["approvals/$id"]}`);
  const dialog = page.getByRole("dialog");
  /** Presses, waits for what follows, and checks that the focus is still somewhere. */
  async function act(control, outcome, state = "visible") {
    await keys.press(control);
    await outcome.first().waitFor({ state });
    await keys.expectFocusKept(String(control));
  }
  await act(button(page, "Approve"), page.getByText("You approved this request"));

  await visit("notes");
  await act(link(page, "Write a note"), page.getByLabel("Title"));
  await keys.type(page.getByLabel("Title"), "Keys");
  await act(button(page, "Save"), button(page, "Edit"));
  await act(button(page, "Edit"), button(page, "Cancel"));
  await keys.expectRound("a note's editor");
  await act(button(page, "Cancel"), button(page, "Edit"));
  await act(button(page, "Edit"), button(page, "Cancel"));
  await keys.type(page.getByLabel("Text"), "No mouse.");
  await act(link(page.getByRole("main"), "Notes"), dialog);
  await keys.expectRound("the question before leaving");
  await act(button(dialog, "Stay"), dialog, "detached");
  await act(button(page, "Save"), page.getByText("Version 2"));
  await sees(page, "No mouse.");
  await act(button(page, "Delete"), dialog);
  await act(button(dialog, "Delete the note"), link(page, "Write a note"));

  await visit("documents");
  await act(link(page, "Access review"), button(page, "Upload"));
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    keys.press(page.getByLabel("Choose a file"), "Space"),
  ]);
  await chooser.setFiles({ name: "review.md", mimeType: "text/markdown", buffer: Buffer.from("# All reviewed") });
  await act(button(page, "Upload"), page.getByText("Version 3 is stored"));
  await visit("filings");
  await act(link(page, "Assemble a draft"), button(page, "Assemble"));
  await keys.type(page.getByLabel("Period"), nextPeriod());
  await keys.type(page.getByLabel("Narrative"), "Quiet.");
  await act(button(page, "Assemble"), button(page, "Ask to file"));
  await act(button(page, "Ask to file"), page.getByText("another person must decide it"));

  await visit("settings");
  await act(button(page, "Invite someone"), dialog);
  await keys.type(dialog.getByLabel("Email"), "a@example.com");
  await keys.press(dialog.getByRole("checkbox", { name: /^Auditor/ }), "Space");
  await act(button(dialog, "Make the link"), button(dialog, "Done"));
  await keys.expectRound("a dialog's answer");
  await act(button(dialog, "Done"), dialog, "detached");
  const withdraw = button(page, "Withdraw: a@example.com");
  await act(withdraw, dialog);
  await act(button(dialog, "Withdraw"), withdraw, "detached");

  await visit("settings/pack");
  const row = (number: number) => page.getByRole("group", { name: `Document ${number}`, exact: true });
  // The first row's "Move up" is disabled.
  await act(button(row(2), "Move up"), row(1));
  await act(button(row(8), "Remove"), row(9), "detached");
  expect
    .soft(await row(7).evaluate((one) => one === document.activeElement), "The row before has the focus")
    .toBe(true);
  await act(button(page, "Save the pack"), page.getByText("The pack's structure is saved"));
});

it("joins, resets a password, signs in and consents on the server's own pages", async () => {
  const person = { email: "k@example.com", password: "first of two phrases" };
  const { url } = (await acme.admin.api("POST", "/invitations", { email: person.email, roles: ["author"] })).body;
  const { page, keys } = await keyboardAt(url);
  await keys.expectRound("the invitation");
  await keys.type(page.getByLabel("Full name"), "Kim");
  await keys.type(page.getByLabel("Password"), `${person.password}\n`);
  await sees(page, "Your account is ready");
  await keys.expectRound("the welcome");

  await keys.press(link(page, "Open the console"));
  await button(page, "Sign in").waitFor();
  await keys.expectRound("the sign-in page");
  await keys.press(link(page, "Forgot your password?"));
  await button(page, "Send me a link").waitFor();
  await keys.expectRound("the forgotten password's page");
  await product.sql("update tenant.members set joined_at = now() - interval '1 day'");
  await keys.type(page.getByLabel("Email"), `${person.email}\n`);
  await sees(page, "a mail is on its way");
  const mailed = () => /http\S+\/resets\/\S+/.exec(mailbox.messages.map(({ text }) => text).join("\n"))?.[0];
  await expect.poll(mailed).toBeDefined();

  await page.goto(mailed());
  await keys.expectRound("the reset page");
  person.password = "second of two phrases";
  await keys.type(page.getByLabel("New password"), `${person.password}\n`);
  await sees(page, "Your password is set");

  // The host's address is one of the product's own, so that the tab asks no other origin for anything.
  const redirect_uri = `${product.origin}/host-callback`;
  const { client_id } = await register(product.origin, { redirect_uris: [redirect_uri] });
  await page.goto(authorization(product.origin, { client_id, redirect_uri, resource: acme.author.mcpUrl() }).url);
  await signIn(keys, person);
  await button(page, "Allow").waitFor();
  await keys.expectRound("the consent page");
  await Promise.all([page.waitForRequest(/host-callback\?.*code=/), keys.press(button(page, "Allow"))]);
});
