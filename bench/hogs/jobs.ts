import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { BANK } from "../../test/support/product/gateway.ts";
import { startHttpService } from "../../test/support/upstreams/http-service.ts";
import { score } from "../report.ts";

const SLOW_CALLS = 12;
const HANGING_WEBHOOKS = 5;
const QUIET_JOBS = 10;

/** A tenant whose payments run as jobs, as soon as they are approved. */
async function payingTenant(product, routes) {
  const cast = { author: ["author"], reviewer: ["reviewer"] };
  const { admin, author, reviewer } = await product.tenant({ documents: false, cast });
  const bank = await startHttpService(routes);
  onTestFinished(bank.stop);
  await admin.api("PUT", "/providers/bank", { kind: "openapi", spec: BANK, baseUrl: bank.url });
  await admin.api("PUT", "/rules/bank_pay", { runOnApproval: true });
  async function pay(amount: number) {
    const { approvalId } = (await author.api("POST", "/commands/bank_pay", { amount })).body;
    expect((await reviewer.decide(approvalId, "approve")).body.state).toBe("approved");
  }
  await pay(0);
  return { admin, bank, pay };
}

export const hog = {
  name: "slow approved calls and hanging webhooks",
  async prepare(product) {
    const never = () => undefined;
    const noisy = await payingTenant(product, { "/payments": never, "/hook": never });
    for (let count = 0; count < HANGING_WEBHOOKS; count++)
      await noisy.admin.api("POST", "/notifications/channels", { kind: "slack", url: `${noisy.bank.url}/hook` });
    const arrivals = [];
    const other = await payingTenant(product, {
      "/payments"() {
        arrivals.push(performance.now());
        return { body: {} };
      },
    });
    await expect.poll(() => arrivals).toHaveLength(1);

    return async () => {
      for (let amount = 1; amount < SLOW_CALLS; amount++) await noisy.pay(amount);
      await expect.poll(() => noisy.bank.requestsTo("/payments").length).toBeGreaterThanOrEqual(6);
      const waits = [];
      for (let amount = 1; amount <= QUIET_JOBS; amount++) {
        await other.pay(amount);
        const approvedAt = performance.now();
        await expect.poll(() => arrivals[amount], { timeout: 90_000 }).toBeDefined();
        waits.push(arrivals[amount] - approvedAt);
        await delay(300);
      }
      score(`Another tenant's longest wait for a job beside ${hog.name}`, Math.max(...waits), {
        most: 250,
        unit: " ms",
      });
    };
  },
};
