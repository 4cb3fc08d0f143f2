import { expect, it } from "vitest";
import { runCli } from "../../support/product/cli.ts";
import { operator, refused } from "../../support/product/operator.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();

it("lets an operator set one tenant's limit on running replicas, see its use, and unset it", async () => {
  const [limited, other] = await Promise.all([1, 2].map(() => product.tenant({ documents: false, cast: {} })));
  const limits = async (...settings: string[]) =>
    (await operator(["tenants", "limits", limited.slug, ...settings], product.env)).limits;
  const [entry] = (await limited.admin.get("/ledger")).items;
  expect(await limits("requests-per-minute=20")).toContainEqual(
    expect.objectContaining({ name: "requestsPerMinute", limit: 20, isDefault: false }),
  );
  await expect
    .poll(async () => (await limited.admin.api("GET", "/me")).body.detail)
    .toMatch(/^Your organisation has made more than 20 requests/);
  expect((await other.admin.api("GET", "/me")).status).toBe(200);
  expect(
    await product.sql("select type, data from tenant.ledger where tenant_id = $1 and seq > $2", [
      limited.id,
      entry.seq,
    ]),
  ).toContainEqual({ type: "tenant.limited", data: { limits: { requestsPerMinute: 20 } } });

  await expect.poll(async () => (await limits())[0].refused, { interval: 2_000 }).toBeGreaterThan(0);
  const { stdout } = await runCli(["tenants", "limits", limited.slug, "requestsPerMinute=default"], product.env);
  expect(stdout).toMatch(/^requestsPerMinute +\d+ \(default\) +\d\d+ +0 +[1-9]/m);
  await expect.poll(async () => (await limited.admin.api("GET", "/me")).status).toBe(200);
  expect(await refused(["tenants", "limits", limited.slug, "jobs=0"], product.env)).toContain("jobs");
  const alone = await runCli(["tenants", "limits", limited.slug], { ...product.env, REDIS_URL: undefined });
  expect(alone.stdout).toContain("REDIS_URL is not set");
});
