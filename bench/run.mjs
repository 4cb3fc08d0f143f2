import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root, runOrExit } from "../scripts/checkout.mjs";
import { build } from "../scripts/dist.mjs";
import { install } from "../scripts/install.mjs";
import { figureOf, marginOf, plot, targetOf } from "./plot.mjs";

const SPEED = ["reads", "proxy", "connector", "writes", "streams", "scale", "neighbours", "hogs", "catalog", "memory"];

// A benchmark is a folder here with a `measure.ts`. It runs under vitest, for the tests' Postgres, Redis and product.
const fileOf = (name) => `bench/${name}/measure.ts`;
const known = readdirSync(join(root, "bench")).filter((name) => existsSync(join(root, fileOf(name))));
const named = process.argv.slice(2).filter((argument) => argument !== "--plot");
if (named.some((name) => !known.includes(name))) {
  console.error(`Usage: npm run bench -- [--plot] [NAME...]\nBenchmarks: ${known.join(", ")}`);
  console.error(`With no name: ${SPEED.join(", ")}. --plot rewrites docs/performance.svg.`);
  process.exit(2);
}
const asked = named.length > 0 ? named : SPEED;

await install();
await build();
if (asked.some((name) => SPEED.includes(name))) {
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"];
  await runOrExit("npm", ["ci", "--prefix", "bench/peers", "--loglevel=error", ...flags]);
}

const folder = mkdtempSync(join(tmpdir(), "countersign-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
process.env.BENCH_SCORES = join(folder, "scores");
writeFileSync(process.env.BENCH_SCORES, "");
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "bench/vitest.config.ts"];
for (const name of asked) await runOrExit(process.execPath, [...vitest, fileOf(name)]);

const lines = readFileSync(process.env.BENCH_SCORES, "utf8").split("\n");
const scores = lines.filter(Boolean).map((line) => JSON.parse(line));
if (scores.length > 0) console.log("| what | measured | target |\n| --- | --- | --- |");
for (const score of scores)
  console.log(`| ${score.what} | ${figureOf(score)} | ${targetOf(score)}${marginOf(score) < 1 ? ": missed" : ""} |`);
if (process.argv.includes("--plot")) writeFileSync(join(root, "docs/performance.svg"), plot(scores));
