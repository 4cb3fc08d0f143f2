import { expect } from "vitest";
import { specWith, trivialRules } from "../../test/support/upstreams/heavy.ts";
import { percentile } from "../load.ts";
import { ALL, COMMANDS, tenantWithProvider } from "../providers.ts";
import { report } from "../report.ts";

export const hog = {
  name: "100 lists of tools under 200 rules on 5,000 commands",
  async prepare(product) {
    const { ask } = await tenantWithProvider(product, specWith(COMMANDS), {
      policy: { rules: [ALL, ...trivialRules(199)] },
    });
    return async () => {
      const times = [];
      for (let list = 0; list < 100; list++) {
        const start = performance.now();
        expect((await ask("tools/list")).start).toContain("search_commands");
        times.push(performance.now() - start);
      }
      report({ "the first list, ms": times[0], "p50 of a list, ms": percentile(times, 0.5) });
    };
  },
};
