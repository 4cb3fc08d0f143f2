import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";

/** Runs in the page. It only watches: nothing here moves the focus. */
function watchFocus() {
  const CONTROLS = "a[href], button, input, select, textarea, summary, [role=button], [tabindex='0']";
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true }) && !element.matches(":disabled");
  const scrolls = (element) => {
    const { overflowX, overflowY } = getComputedStyle(element);
    const wide = /auto|scroll/.test(overflowX) && element.scrollWidth > element.clientWidth;
    return wide || (/auto|scroll/.test(overflowY) && element.scrollHeight > element.clientHeight);
  };
  // Tab stops once in a group of radio buttons, and the arrows move within it.
  const isOtherRadio = (element) => {
    if (element.type !== "radio") return false;
    const group = [...document.getElementsByName(element.name)];
    return element !== (group.find(({ checked }) => checked) ?? group[0]);
  };
  const isRinged = (element) => {
    const { outlineStyle, outlineWidth, outlineColor, opacity } = getComputedStyle(element);
    // A transparent file input lies over the box that shows its focus.
    if (opacity === "0") return isRinged(element.parentElement);
    const hasRing = outlineStyle !== "none" && Number.parseFloat(outlineWidth) >= 1 && !outlineColor.endsWith(", 0)");
    return hasRing && element.getBoundingClientRect().width > 1;
  };
  globalThis.keys = {
    seen: [],
    nameOf: (element) =>
      `${element.localName} ${(element.ariaLabel ?? element.labels?.[0]?.textContent ?? element.textContent).trim().slice(0, 40)}`,
    /** Where Tab must stop. A region that holds controls scrolls with them. */
    stops: () =>
      [...(document.querySelector(":modal") ?? document.body).querySelectorAll("*")]
        .filter(isShown)
        .filter((one) => (one.matches(CONTROLS) ? !isOtherRadio(one) : scrolls(one) && !one.querySelector(CONTROLS))),
  };
  addEventListener("focusin", ({ target }) => globalThis.keys.seen.push({ target, isRinged: isRinged(target) }));
}

/** A member who has no pointer. */
export class Keyboard {
  #waiting = new Set();

  private constructor(readonly page: Page) {
    page.on("request", (request) => this.#waiting.add(request));
    page.on("requestfinished", (request) => this.#waiting.delete(request));
    page.on("requestfailed", (request) => this.#waiting.delete(request));
    page.on("domcontentloaded", () => this.#waiting.clear());
  }

  /** For a tab whose page has loaded. */
  static async at(page: Page) {
    await page.addInitScript(watchFocus);
    await page.evaluate(watchFocus);
    return new Keyboard(page);
  }

  async settled() {
    const isDrawn = () =>
      new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(!document.querySelector(".spinner")))));
    await expect
      .poll(async () => (await this.page.evaluate(isDrawn)) && !this.#waiting.size, { interval: 10 })
      .toBe(true);
  }

  /** Holds Tab down for so many repeats. Fewer than none go backwards. */
  async #tab(times: number) {
    const { keyboard } = this.page;
    if (times < 0) await keyboard.down("Shift");
    await Promise.all(Array.from({ length: Math.abs(times) }, () => keyboard.down("Tab")));
    await keyboard.up("Tab");
    if (times < 0) await keyboard.up("Shift");
  }

  async reach(control: Locator) {
    await control.waitFor();
    for (let tries = 0; tries < 12; tries++) {
      const distance = await control.evaluate((target) => {
        const [stops, from] = [globalThis.keys.stops(), document.activeElement];
        if (from === target) return 0;
        const before = stops.filter((stop) => stop.compareDocumentPosition(from) & Node.DOCUMENT_POSITION_FOLLOWING);
        const ahead = stops.indexOf(target) - before.length;
        return ahead < 0 || stops.includes(from) ? ahead : ahead + 1;
      });
      if (distance === 0) return;
      await this.#tab(distance);
    }
    throw new Error(`Tab does not reach ${control} at ${this.page.url()}`);
  }

  async press(control: Locator, key = "Enter") {
    await this.reach(control);
    await this.page.keyboard.press(key);
  }

  async type(field: Locator, text: string) {
    await this.press(field, "ControlOrMeta+A");
    await this.page.keyboard.type(text);
  }

  async expectFocusKept(after: string) {
    await this.settled();
    const isKept = await this.page.evaluate(() => document.activeElement.matches("body :not(:disabled)"));
    expect.soft(isKept, `The focus is kept after ${after}`).toBe(true);
  }

  /** Tabs once round the page, or round its open dialog, and on to the stop that came first. */
  async expectRound(where: string) {
    await this.settled();
    const presses = await this.page.evaluate(() => {
      globalThis.keys.seen = [];
      const stops = globalThis.keys.stops();
      // A date has three parts and a calendar. The browser's own interface takes a press between the end and the start.
      return stops.length + 6 * stops.filter(({ type }) => type === "date").length + 3;
    });
    await this.#tab(presses);
    const { reached, due, unmarked } = await this.page.evaluate(() => {
      const { nameOf } = globalThis.keys;
      const stops = globalThis.keys.stops();
      // Chromium also stops at a dialog that scrolls.
      const seen = globalThis.keys.seen.filter(({ target }) => !target.matches("dialog"));
      const first = Math.max(stops.indexOf(seen[0]?.target), 0);
      const round = [...stops.slice(first), ...stops.slice(0, first + 1)];
      const label = (stop) => `${stops.indexOf(stop)} ${nameOf(stop)}`;
      return {
        due: round.map(label),
        reached: seen.slice(0, round.length).map(({ target }) => label(target)),
        unmarked: seen.filter(({ isRinged }) => !isRinged).map(({ target }) => nameOf(target)),
      };
    });
    expect.soft(due, `Controls in ${where}`).not.toEqual([]);
    expect.soft(reached, `Tab's stops in ${where}`).toEqual(due);
    expect.soft(unmarked, `Stops that do not show the focus in ${where}`).toEqual([]);
  }

  /** The first of each wording, since every row of a table has the same controls. */
  async #oneOfEach(selector: string) {
    const all = this.page.locator(selector).filter({ visible: true });
    const words = await all.allTextContents();
    return [...new Set(words)].map((text) => ({
      text,
      control: all.filter({ hasText: text }).nth(words.filter((other) => other.includes(text)).indexOf(text)),
    }));
  }

  /** Unfolds what is folded, goes round the page, and then round each of its dialogs. Gives the number of dialogs. */
  async expectUsable(where: string) {
    await this.settled();
    for (const { control } of await this.#oneOfEach("summary")) {
      if (!(await control.evaluate(({ parentElement }) => parentElement.open))) await this.press(control);
    }
    await this.expectRound(where);
    const openers = await this.#oneOfEach("[aria-haspopup=dialog]:enabled");
    const dialog = this.page.locator(":modal");
    for (const { text, control } of openers) {
      const what = `the dialog "${text}" of ${where}`;
      await this.press(control);
      await dialog.waitFor();
      await this.settled();
      expect.soft(await this.page.locator(":modal:focus-within").count(), `The focus is in ${what}`).toBe(1);
      await this.expectRound(what);
      await this.page.keyboard.press("Escape");
      await dialog.waitFor({ state: "detached" });
      expect.soft(await control.evaluate((one) => one === document.activeElement), `Focus after ${what}`).toBe(true);
    }
    return openers.length;
  }
}
