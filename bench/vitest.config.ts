import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["bench/*/measure.ts"],
    globalSetup: ["test/support/services/services.ts"],
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: 1_800_000,
    hookTimeout: 180_000,
  },
});
