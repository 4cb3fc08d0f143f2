import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { useOwnProduct } from "../support/product/product.ts";

const product = useOwnProduct({ replicas: 1 });

it("holds a tenant's stuck reads to its share of the connections, and ends them when their callers go", async () => {
  const [noisy, quiet] = await Promise.all([1, 2].map(() => product.tenant({ documents: false, cast: {} })));
  const holder = new pg.Client(product.database.superuserUrl);
  await holder.connect();
  onTestFinished(() => holder.end());
  await holder.query("begin; lock tenant.summary_templates");
  const stuck = async () =>
    (await product.sql("select from pg_stat_activity where wait_event = 'relation' and datname = current_database()"))
      .length;

  const callers = new AbortController();
  const headers = { authorization: `Bearer ${await noisy.admin.apiToken()}` };
  const reads = Array.from({ length: 24 }, () =>
    fetch(`${product.origin}/api/v1/summary-templates`, { headers, signal: callers.signal }).catch(() => {}),
  );
  await expect.poll(stuck).toBe(5);
  expect((await quiet.admin.api("GET", "/members")).status).toBe(200);
  expect((await fetch(`${product.origin}/readyz`)).status).toBe(200);
  expect((await noisy.admin.api("PUT", "/library/pay", { title: "Pay" })).status).toBe(200);
  expect(await stuck()).toBe(5);

  callers.abort();
  await Promise.all(reads);
  await expect.poll(stuck).toBe(0);
  expect((await noisy.admin.api("GET", "/members")).status).toBe(200);
});
