import { expect } from "vitest";
import { tenantWithCommands } from "../providers.ts";

export const hog = {
  name: "five tenants that load and list 125,000 commands",
  async prepare(product) {
    const tenants = [];
    while (tenants.length < 5) tenants.push(await tenantWithCommands(product, 5));
    const use = async ({ ask }) => {
      for (let round = 0; round < 3; round++) {
        expect((await ask("tools/list")).start).toContain("search_commands");
        expect((await ask("tools/call", { name: "p4_op_4999" })).start).toContain('"status":200');
      }
    };
    return () => Promise.all(tenants.map(use));
  },
};
