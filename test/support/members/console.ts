import { readFile } from "node:fs/promises";
import axe from "axe-core";
import { type Browser, type BrowserContext, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findChromium } from "../services/programs.ts";

export const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: "light" };
export const DESKTOP = { viewport: { width: 1280, height: 800 }, colorScheme: "light" };

const FLAGS = [
  "--disable-gpu",
  "--disable-gpu-compositing",
  "--disable-software-rasterizer",
  "--in-process-gpu",
  // This replaces Playwright's own list. The first three are pages of Chromium's interface, each with a process.
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,SpareRendererForSitePerProcess,RenderDocument,PaintHolding,Translate,OptimizationHints,MediaRouter,LensOverlay,HttpsUpgrades,AutofillServerCommunication",
  // Otherwise each trip to the sign-in page and back starts two renderer processes.
  "--disable-site-isolation-trials",
  // Intercepting requests would do the same, but it turns the cache off.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
];

/**
 * Gives a function that opens an address in a new tab, signed out. A test fails if its page throws, breaks the content
 * security policy, or asks another origin for anything. The tabs of a file share one profile, because a new one costs
 * seconds: Chromium starts its own interface again, and the console is fetched and compiled again.
 */
export function useConsole() {
  let browser: Browser;
  let context: BrowserContext;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: await findChromium(), args: FLAGS });
    context = await browser.newContext({ reducedMotion: "reduce", permissions: ["clipboard-read", "clipboard-write"] });
    // The profile's window would close with its last tab.
    await context.newPage();
  });
  afterAll(() => browser?.close());

  return async (url: string, { viewport, colorScheme } = DESKTOP, identityProvider = ""): Promise<Page> => {
    await context.clearCookies();
    const page = await context.newPage();
    await Promise.all([page.setViewportSize(viewport), page.emulateMedia({ colorScheme })]);
    page.setDefaultTimeout(30_000);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    page.on("request", (request) => {
      const { origin } = new URL(request.url().replace("//localhost", "//127.0.0.1"));
      if (origin !== identityProvider && origin !== new URL(url.replace("//localhost", "//127.0.0.1")).origin)
        faults.push(`Asked for ${request.url()}`);
    });
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url, { waitUntil: "commit" });
    return page;
  };
}

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

/** Waits for the text to be on the page. */
export const sees = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

/** Fills the sign-in page that the browser is on, or is on its way to. */
export async function signInAs(page: Page, { email, password }) {
  await page.getByLabel("Password").fill(password);
  await page.getByLabel("Email").fill(email);
  await button(page, "Sign in").click();
  await button(page, "Sign out").waitFor();
}

/** Every finding of axe, as its rule and the elements at fault. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  // Evaluated by the debugger, since the page's policy admits no script tag.
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
  return violations.map(({ id, impact, nodes }) => `${impact} ${id}: ${nodes.map(({ target }) => target).join("; ")}`);
}

export const overflowsSideways = (page: Page): Promise<boolean> =>
  page.evaluate((width) => document.documentElement.scrollWidth > width, page.viewportSize().width);

export const storedByBrowser = (page: Page): Promise<string> =>
  page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }, document.cookie]));

/** Makes the tab's token as old as it would be after its hour: now, or at an event, so that no read notices first. */
export const endToken = (page: Page, at?: "submit") =>
  page.evaluate((event) => {
    const end = () => {
      const seat = JSON.parse(sessionStorage["countersign.seat"]);
      sessionStorage["countersign.seat"] = JSON.stringify({ ...seat, token: { ...seat.token, expiresAt: 0 } });
    };
    if (event) addEventListener(event, end, { capture: true, once: true });
    else end();
  }, at);

/** Passes each change that the page sends to `handle`, with its number, and gives the list of them. */
async function interceptChanges(page: Page, handle) {
  const sent = [];
  await page.route("**/api/v1/**", (route) =>
    route.request().headers()["idempotency-key"] ? handle(route, sent.push(route.request())) : route.continue(),
  );
  return sent;
}

/** The server gets the page's next changes, and their answers never come back. */
export const loseAnswers = (page: Page, count: number) =>
  interceptChanges(page, async (route, number) => {
    if (number > count) return route.continue();
    await route.fetch();
    await route.abort();
  });

/** Holds the page's changes back, as a slow link does, until `release` is called. */
export async function holdChanges(page: Page) {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const sent = await interceptChanges(page, (route) => released.then(() => route.continue()));
  return { sent, release };
}

export const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });

/** A link of the header, whether or not its menu is open. */
export const headerLink = (page: Page, name: string) =>
  page.getByRole("banner").getByRole("link", { name, exact: true, includeHidden: true });

/** Follows links by their names, without loading the console again. It opens the header's menu that holds one. */
export async function follow(page: Page, ...names: string[]) {
  for (const name of names) {
    const target = headerLink(page, name).or(link(page, name)).first();
    const menu = await target.evaluate((element) => element.closest(".menu > [hidden]")?.id);
    if (menu) await page.locator(`[aria-controls="${menu}"]`).click();
    await target.click();
  }
}

/** On a document's page. */
export async function upload(page: Page, name: string, mimeType: string, buffer: Buffer) {
  await page.getByLabel("Choose a file").setInputFiles({ name, mimeType, buffer });
  await button(page, "Upload").click();
}

export async function downloadBy(page: Page, name: string): Promise<Buffer> {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, name).or(link(page, name)).click(),
  ]);
  return readFile(await download.path());
}

/** Gives the tab an authenticator whose user is verified, and there until `touched(false)`. */
export async function addAuthenticator(page: Page, transport = "internal") {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  const { authenticatorId } = await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport,
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  return {
    touched: (enabled: boolean) =>
      devtools.send("WebAuthn.setAutomaticPresenceSimulation", { authenticatorId, enabled }),
  };
}
