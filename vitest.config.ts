import { defaultExclude, defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "slow" ? "test/slow/**/*.test.ts" : "{apps,packages,scripts,test}/**/*.test.{ts,tsx}"],
    exclude: mode === "slow" ? defaultExclude : [...defaultExclude, "test/slow/**"],
    globalSetup: ["test/support/services/services.ts", "test/support/product/shared.ts"],
    setupFiles: ["test/support/product/afresh.ts"],
    isolate: false,
    // A worker mostly waits for its replicas, so three keep two cores busy. The slow tests have deadlines to keep.
    maxWorkers: mode === "slow" ? 2 : 3,
    // Tests that run side by side mostly wait for a timeout.
    maxConcurrency: 10,
    // Tests start real servers, often on a small machine that has other work to do.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    teardownTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
}));
