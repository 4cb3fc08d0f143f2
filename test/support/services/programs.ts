import { findProgram } from "../../../apps/cli/local/programs.ts";

export function findRedis(): Promise<string> {
  return findProgram({
    id: "redis",
    title: "Redis or Valkey",
    executables: ["redis-server", "valkey-server"],
    packages: { conda: "redis-server", apt: "redis-server", brew: ["redis"] },
  });
}

export function findChromium(): Promise<string> {
  return findProgram({
    id: "chromium",
    title: "Chromium",
    executables: [
      "chromium-headless-shell",
      "chromium",
      "chromium-browser",
      "google-chrome",
      "google-chrome-stable",
      "Chromium",
      "Google Chrome",
    ],
    folders: () => ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS`),
    packages: { apt: "chromium-headless-shell", brew: ["--cask", "google-chrome"] },
  });
}
