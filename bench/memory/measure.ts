import { test } from "vitest";
import { report, score } from "../report.ts";
import { startProduct } from "../servers.ts";
import { prepareSlowReaders, READERS } from "../slow-readers.ts";

const MIB = 2 ** 20;

test.each([1, 8])("a replica's memory with slow readers of %i documents", async (documents) => {
  const { product, servers } = await startProduct();
  const { read, check } = await prepareSlowReaders(product, documents);
  const [{ residentBytes }] = servers;
  const before = residentBytes();
  let peak = before;
  const watching = setInterval(() => {
    peak = Math.max(peak, residentBytes());
  }, 100);
  const answers = await read().finally(() => clearInterval(watching));
  await check(answers);
  const what = documents === 1 ? "one document" : `${documents} documents`;
  const refused = answers.flat().filter((answer) => answer === "refused").length;
  report({
    documents,
    "readers refused": refused,
    "resident before, MiB": Math.round(before / MIB),
    "peak, MiB": Math.round(peak / MIB),
  });
  score(`Peak memory with ${READERS} slow readers of ${what} of 25 MiB`, peak / MIB, { most: 768, unit: " MiB" });
});
