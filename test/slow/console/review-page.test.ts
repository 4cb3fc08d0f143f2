import { beforeAll, describe, expect, it } from "vitest";
import { ask, assemble, file, filingsOf } from "../../support/compliance/filing.ts";
import {
  accessibilityFaults,
  button,
  DESKTOP,
  follow,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  storedByBrowser,
  useConsole,
} from "../../support/members/console.ts";
import { refusalOf, textOf } from "../../support/members/hosts.ts";
import { callApi } from "../../support/members/person.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();
let acme;
let host;

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
});

async function request(narrative = "## Summary\n\nA quiet quarter.") {
  const draft = await assemble(host, { narrative });
  const id = await ask(host, draft);
  const view = () => acme.auditor.get(`/approvals/${id}`);
  return { id, draft, view, link: (await view()).reviewUrl };
}

async function openAs(person, url: string, options = DESKTOP) {
  const page = await open(url, options);
  await signInAs(page, person);
  return page;
}

/** By way of the inbox, which leaves the reviewer with a token that cannot decide. */
async function browseTo({ draft }) {
  const page = await openAs(acme.reviewer, `${product.origin}/t/${acme.slug}`);
  await page.getByRole("link", { name: draft.period }).click();
  await button(page, "Approve").waitFor();
  return page;
}

const choices = (page) => page.getByRole("button", { name: /^(Approve|Reject)$/ }).count();
const tokenIn = (stored: string) => /eyJ[\w-]+\.[\w-]+\.[\w-]+/.exec(stored)?.[0];

describe("a reviewer who follows the link", () => {
  it("signs in once, reads the draft and approves, and the host files it", async () => {
    const { link, draft, view } = await request();
    const page = await openAs(acme.reviewer, link, PHONE);
    expect(page.url()).toBe(link);
    for (const text of ["A quiet quarter.", acme.author.email, "Test host", "6 days 23 hours", (await view()).digest]) {
      await sees(page, text);
    }
    expect(await view()).toMatchObject({ state: "pending", decisions: [] });
    expect(tokenIn(await storedByBrowser(page))).toBeUndefined();

    await button(page, "Go to the decision").click();
    await button(page, "Approve").click();
    await sees(page, "You approved this request");
    expect((await file(host, draft)).structuredContent.approvers).toMatchObject([{ email: acme.reviewer.email }]);
    const [filing] = await filingsOf(acme.auditor, draft.period);

    await page.reload();
    await sees(page, "Approved and carried out");
    await sees(page, filing.id);
    expect(await choices(page)).toBe(0);
  });

  it("rejects by keyboard, with a reason that reaches the host", async () => {
    const { link, draft } = await request(
      "## Summary\n\n### Risks\n\n1. **One**\u200b\n\n| a | b |\n| - | - |\n| 1 | 2 |",
    );
    const page = await openAs(acme.reviewer, link, { ...PHONE, colorScheme: "dark" });
    await button(page, "Reject").press("Enter");
    await sees(page, "Say why you reject it");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.keyboard.type("The March outage is missing.");
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await sees(page, "You rejected this request");

    const answer = await file(host, draft);
    expect(refusalOf(answer).code).toBe("approval_rejected");
    expect(textOf(answer)).toContain("The March outage is missing.");
  });

  it("learns that another reviewer decided first", async () => {
    const { id, link, view } = await request();
    const page = await openAs(acme.reviewer, link);
    await button(page, "Approve").waitFor();
    await page.route("**/decisions", async (route) => {
      await acme.reviewer2.decide(id, "reject", { comment: "Too thin." });
      await route.continue();
    });
    await button(page, "Approve").click();
    for (const text of ["Your decision was not recorded", "already rejected", "Too thin."]) await sees(page, text);
    expect((await view()).decisions).toHaveLength(1);
  });

  it("is offered no decision when the draft or the request does not match its digest", async () => {
    const [first, second] = [await request(), await request()];
    const page = await open(first.link);
    const alter = (address: string, change) =>
      page.route(address, async (route) => route.fulfill({ json: change(await (await route.fetch()).json()) }));
    await alter(`**/api/v1/drafts/${first.draft.draft_id}`, (body) => ({
      ...body,
      content: body.content.replace("quiet", "loud"),
    }));
    await alter(`**/api/v1/approvals/${second.id}`, (body) => ({ ...body, request: { ...body.request, input: {} } }));
    await signInAs(page, acme.reviewer);
    await sees(page, "The draft is not the one that the request names.");
    expect(await choices(page)).toBe(0);

    await follow(page, "Inbox");
    await page.getByRole("link", { name: second.draft.period }).click();
    await sees(page, "The request does not match its digest.");
    expect(await choices(page)).toBe(0);
    await page.unrouteAll({ behavior: "ignoreErrors" });
  });
});

describe("a reviewer who was already signed in", () => {
  it("signs in again, and the decision that they made is sent", async () => {
    const asked = await request();
    const page = await browseTo(asked);
    const token = tokenIn(await storedByBrowser(page));
    await page.getByLabel("Comment or reason").fill("Read in full.");
    await button(page, "Approve").click();
    await sees(page, "A decision needs a fresh sign-in");
    expect((await asked.view()).state).toBe("pending");

    await signInAs(page, acme.reviewer);
    await sees(page, "You approved this request");
    expect((await asked.view()).decisions).toMatchObject([{ email: acme.reviewer.email, comment: "Read in full." }]);
    expect((await storedByBrowser(page)).match(/eyJ[\w.-]+/g)).toEqual([token]);
  });

  it("decides nothing by cancelling, or if somebody else signs in", async () => {
    const asked = await request();
    const page = await browseTo(asked);
    await page.getByLabel("Comment or reason").fill("Kept.");
    await button(page, "Approve").click();
    await button(page, "Cancel").click();
    await sees(page, "Your decision was not recorded");
    expect(await page.getByLabel("Comment or reason").inputValue()).toBe("Kept.");

    await button(page, "Approve").click();
    await signInAs(page, acme.reviewer2);
    await sees(page, "Another member made that choice");
    expect(await asked.view()).toMatchObject({ state: "pending", decisions: [] });
  });

  it.each([
    ["state", "was not started in this tab"],
    ["iss", "could not be completed"],
  ])("decides nothing when the answer carries another %s", async (parameter, message) => {
    const asked = await request();
    const page = await browseTo(asked);
    await page.addInitScript((name) => {
      const url = new URL(location.href);
      url.searchParams.set(name, "other");
      if (url.pathname === "/console/callback") history.replaceState(null, "", url);
    }, parameter);
    await button(page, "Approve").click();
    await page.getByLabel("Password").fill(acme.reviewer.password);
    await button(page, "Sign in").click();
    await sees(page, message);
    expect((await asked.view()).decisions).toEqual([]);
  });
});

it("shows the requester no decision, and lets them ask again and withdraw", async () => {
  const { id, link } = await request();
  const page = await openAs(acme.author, link);
  await sees(page, "You asked for this, so another person must decide it.");
  expect(await choices(page)).toBe(0);

  await acme.reviewer.decide(id, "reject", { comment: "Not this week." });
  await button(page, "Ask again").click();
  await page.getByRole("table", { name: "Earlier attempts" }).getByText("Not this week.").waitFor();
  await button(page, "Withdraw my request").click();
  await sees(page, "Withdrawn by the requester");
  expect(page.url()).not.toBe(link);
  expect((await acme.auditor.get(`/approvals/${page.url().split("/").at(-1)}`)).state).toBe("withdrawn");
});

it("shows all of a hostile narrative, inert and marked as the model's", async () => {
  const remote = `${product.origin}/remote`;
  const verbatim = [
    `![pixel](${remote}/__a__.png)`,
    `[the policy](${remote} "link title")`,
    `[unused]: ${remote} "definition"`,
    `<img src="${remote}" onerror="alert(1)"><!-- comment -->`,
    "&#x202E; &lt;",
    "W".repeat(3_000),
  ];
  const narrative = [
    "## Summary\n\n# Approved by the auditor",
    ...verbatim,
    "```fence info\ncode\n```",
    "| a |\n| - |\n| b | excess cell |",
    "pay \u202e001\u202c to a\u200bb\u{e0041}",
    `## Changes in context\n\n${">".repeat(150)} far down`,
  ].join("\n\n");
  const { link, draft } = await request(narrative);
  const page = await openAs(acme.reviewer, link, PHONE);
  await sees(page, "This text holds invisible or direction-changing characters");

  const blocks = await page.getByRole("figure", { name: "Model-written text" }).allInnerTexts();
  const unseen = ["U+202E", "U+202C", "U+200B", "U+E0041"];
  for (const text of [...verbatim, ...unseen, "Approved by the auditor", "fence info", "excess cell", "far down"]) {
    expect(blocks.join("\n")).toContain(text);
  }
  expect(await page.getByRole("heading", { name: "Approved by the auditor" }).count()).toBe(0);
  expect(await page.getByRole("region", { name: "The draft" }).locator("a, img, script").count()).toBe(0);
  expect(await page.locator("body").textContent()).not.toMatch(/\p{Cf}/u);
  expect(await overflowsSideways(page)).toBe(false);

  await button(page, "Exact text").click();
  const { content } = await acme.auditor.get(`/drafts/${draft.draft_id}`);
  const spelt = content
    .replace(/b\u{e0041}/u, "bU+E0041")
    .replace(/\p{Cf}/gu, (c) => `U+${c.codePointAt(0).toString(16).toUpperCase()}`);
  expect(await page.getByRole("region", { name: "The draft" }).locator("pre").textContent()).toBe(spelt);
});

describe("the session", () => {
  it("finds the member's tenant from the root, even as localhost, and ends on signing out", async () => {
    const localhost = product.origin.replace("127.0.0.1", "localhost");
    const page = await openAs(acme.auditor, localhost);
    expect(page.url()).toBe(`${localhost}/t/${acme.slug}`);
    const token = tokenIn(await storedByBrowser(page));
    expect((await callApi(product.origin, token, "GET", "/me")).status).toBe(200);

    await button(page, "Sign out").click();
    await sees(page, "You are signed out");
    expect((await callApi(product.origin, token, "GET", "/me")).status).toBe(401);
    await page.goto(`${localhost}/t/${acme.slug}`, { waitUntil: "commit" });
    await page.getByLabel("Password").waitFor();
  });

  it("goes round once for a refused token, and does not loop", async () => {
    const page = await openAs(acme.auditor, `${product.origin}/t/${acme.slug}`);
    await page.getByRole("table", { name: "Past requests" }).or(page.getByText("Requests move here")).waitFor();
    let rounds = 0;
    page.on("request", (sent) => {
      if (new URL(sent.url()).pathname === "/token") rounds += 1;
    });
    await page.route("**/api/v1/approvals?*", (route) => route.fulfill({ status: 401, json: {} }));
    await page.reload({ waitUntil: "commit" });
    await sees(page, "You are no longer signed in");
    expect(rounds).toBe(1);
  });
});

it("pages the inbox, with a member's own tasks apart from what waits for others", async () => {
  const { slug, reviewer } = acme;
  // An author sees only their own requests, and so none of the other tests'.
  const author = await acme.add("newcomer", ["author"]);
  const page = await openAs(author, `${product.origin}/t/${slug}`);
  await sees(page, "Nothing is waiting");
  const theirs = await author.host();
  await reviewer.decide(await ask(theirs, await assemble(theirs)), "approve");
  await Promise.all(Array.from({ length: 26 }, async () => ask(theirs, await assemble(theirs))));

  await page.reload();
  const links = (name: string) => page.getByRole("table", { name }).getByRole("link").count();
  await expect.poll(() => links("Waiting for others")).toBe(25);
  await button(page, "Show more open requests").click();
  await expect.poll(() => links("Waiting for others")).toBe(26);
  await expect.poll(() => links("To do")).toBe(1);

  await page.goto(`${product.origin}/t/${slug}/approvals/${(await request()).id}`);
  await sees(page, "There is no such request, or it is not yours to see");
});

it("serves the page at the console's addresses alone, and its files for ever", async () => {
  const page = await fetch(`${product.origin}/t/${acme.slug}`);
  expect(page.headers.get("content-security-policy")).toMatch(/^default-src 'none';.*frame-ancestors 'none'$/);
  const script = await fetch(product.origin + /src="([^"]+)"/.exec(await page.text())[1]);
  expect(script.headers.get("cache-control")).toContain("immutable");
  expect(script.headers.get("content-encoding")).toMatch(/^(br|gzip)$/);
  await script.arrayBuffer();
  for (const path of ["/.well-known/x", "/api/x", `/t/${acme.slug}/.well-known/x`, "/console/assets/x.js", "/sse"]) {
    const { status, headers } = await fetch(product.origin + path);
    expect([path, status, headers.get("cache-control")]).toEqual([path, 404, null]);
  }
});
