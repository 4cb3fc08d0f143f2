import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { documentOf, modernHost, SLUG, URI } from "../calls.ts";
import { pace, percentile } from "../load.ts";
import { report, score } from "../report.ts";
import { startProduct } from "../servers.ts";

const QUIET_PER_SECOND = 20;

// Each other file here exports `hog`. Its `prepare` makes a tenant, and gives the function that makes the trouble.
const files = readdirSync(import.meta.dirname).filter(
  (file) => file !== "measure.ts" && file.startsWith(process.env.HOG ?? ""),
);

test.each(files)("a quiet tenant beside %s", async (file) => {
  const { hog } = await import(join(import.meta.dirname, file));
  const { product } = await startProduct();
  const { slug, admin } = await product.tenant({ documents: false, cast: {} });
  const text = documentOf(8_192);
  await admin.upload(SLUG, text);
  const host = modernHost(`/t/${slug}/mcp`, await admin.hostToken());
  const read = host("resources/read", { uri: URI }, ({ contents }) => contents[0].text === text);
  const quiet = { url: product.origin, next: () => read };
  const makeTrouble = await hog.prepare(product);
  await pace(quiet, QUIET_PER_SECOND, 1);

  let isOver = false;
  const waits = [];
  const reading = async () => {
    // Any answer but the document, such as a 503, ends the run.
    while (!isOver) waits.push(...(await pace(quiet, QUIET_PER_SECOND, 1)).latencies);
  };
  await Promise.all([
    makeTrouble().finally(() => {
      isOver = true;
    }),
    reading(),
  ]);
  const longest = Math.max(...waits);
  report({ beside: hog.name, reads: waits.length, "p50, ms": percentile(waits, 0.5), "longest, ms": longest });
  score(`A quiet tenant's longest wait beside ${hog.name}`, longest, { most: 250, unit: " ms" });
});
