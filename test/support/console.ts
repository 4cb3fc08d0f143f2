import axe from "axe-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.ts";

export const PHONE: BrowserContextOptions = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
export const DESKTOP: BrowserContextOptions = { viewport: { width: 1280, height: 800 } };

/**
 * Gives a function that opens an address in a browser profile of its own. A test fails if its page throws, breaks
 * the content security policy, or asks another origin for anything.
 */
export function useConsole() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async (url: string, options = DESKTOP): Promise<Page> => {
    const context = await browser.newContext(options);
    const page = await context.newPage();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    await context.route(
      ({ port, hostname }) => port !== new URL(url).port || !["127.0.0.1", "localhost"].includes(hostname),
      (route) => {
        faults.push(`Asked for ${route.request().url()}`);
        return route.abort();
      },
    );
    onTestFinished(async () => {
      await context.close();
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
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  return violations.map(({ id, impact, nodes }) => `${impact} ${id}: ${nodes.map(({ target }) => target).join("; ")}`);
}

export const overflowsSideways = (page: Page): Promise<boolean> =>
  page.evaluate((width) => document.documentElement.scrollWidth > width, page.viewportSize().width);

export const storedByBrowser = (page: Page): Promise<string> =>
  page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }, document.cookie]));
