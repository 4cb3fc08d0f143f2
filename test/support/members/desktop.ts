import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { Browser } from "./browser.ts";

/** An empty home folder for someone else's program, with a default browser that only notes what it is asked to open. */
export async function createDesktop() {
  const home = await mkdtemp(join(tmpdir(), "countersign-desktop-"));
  onTestFinished(() => rm(home, { recursive: true, force: true }));
  const log = join(home, "opened");
  await writeFile(log, "");
  // macOS runs the `open` on PATH. Linux, with no display, runs $BROWSER.
  const browser = join(home, "open");
  await writeFile(browser, `#!/bin/sh\nprintf '%s\\n' "$1" >> "$HOME/opened"\n`, { mode: 0o755 });
  const opened = async () => (await readFile(log, "utf8")).split("\n").slice(0, -1);
  return {
    home,
    env: { HOME: home, PATH: [home, "/usr/bin", "/bin"].join(delimiter), BROWSER: browser, NO_COLOR: "1" },
    opened,
    /** Waits for the program to open a browser, and signs `user` in there. */
    async signIn(user) {
      await signInAt(await vi.waitUntil(async () => (await opened())[0], { timeout: 60_000 }), user);
    },
  };
}

/** Signs in, and follows the last redirect to the program that listens for it. */
export async function signInAt(authorizationUrl: string, user): Promise<void> {
  const callback = await new Browser().authorize(authorizationUrl, user);
  const response = await fetch(callback, { redirect: "manual" });
  const page = await response.text();
  if (!response.ok) throw new Error(`The callback gave ${response.status}: ${page}`);
}
