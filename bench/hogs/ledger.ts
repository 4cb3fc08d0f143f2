import { setTimeout as pause } from "node:timers/promises";
import { expect } from "vitest";
import { lengthenLedger } from "../../test/support/compliance/long-ledger.ts";

const ENTRIES = 100_000;
const OPENINGS = 12;

export const hog = {
  name: "abandoned and finished verifications and exports of 100,000 entries",
  async prepare(product) {
    const { id, admin } = await product.tenant({ documents: false, cast: {} });
    const head = await lengthenLedger(product, id, ENTRIES, { command: "create_issue", input: "0".repeat(64) });
    await product.sql("analyze tenant.ledger");
    const headers = { authorization: `Bearer ${await admin.apiToken()}` };
    const get = (path: string, signal?: AbortSignal) =>
      fetch(`${product.origin}/api/v1/ledger/${path}`, { headers, signal });
    const exported = async () => {
      let bytes = 0;
      for await (const chunk of (await get("export")).body) bytes += chunk.length;
      return bytes;
    };
    return async () => {
      for (let opening = 0; opening < OPENINGS; opening++) {
        for (const path of ["checks", "checks/incremental", "verification"])
          get(path, AbortSignal.timeout(300)).catch(() => {});
        await pause(1000 / OPENINGS);
      }
      await admin.api("POST", "/ledger/checks/full");
      const verified = Promise.all(Array.from({ length: OPENINGS }, async () => (await get("verification")).json()));
      for (const bytes of await Promise.all([exported(), exported()])) expect(bytes).toBeGreaterThan(ENTRIES * 200);
      expect(await verified).toEqual(Array(OPENINGS).fill({ ok: true, entries: head.seq, head }));
      await expect
        .poll(() => admin.get("/ledger/checks"), { interval: 500, timeout: 120_000 })
        .toMatchObject({ running: null, result: { checked: head } });
    };
  },
};
