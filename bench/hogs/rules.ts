import { expect } from "vitest";
import { BANK } from "../../test/support/product/gateway.ts";
import { costlyRule } from "../../test/support/upstreams/heavy.ts";
import { ALL, tenantWithProvider } from "../providers.ts";

export const hog = {
  name: "eight calls at once under ten costly rules",
  async prepare(product) {
    const rules = [ALL, ...Array.from({ length: 10 }, (_, n) => costlyRule(n))];
    const { ask } = await tenantWithProvider(product, BANK, { policy: { rules } });
    return async () => {
      const answers = await Promise.all(Array.from({ length: 8 }, () => ask("tools/call", { name: "p0_people" })));
      for (const answer of answers) expect(answer.start).toContain("the rules took more than");
    };
  },
};
