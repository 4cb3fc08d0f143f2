import { expect, it } from "vitest";
import { STALE_JOB_SECONDS } from "#core";
import { check, hitWork, shortcomings } from "../../test/slow/faults/harness/check.ts";
import { FAULT_KINDS } from "../../test/slow/faults/harness/history.ts";
import { runFaults } from "../../test/slow/faults/harness/run.ts";
import { report } from "../report.ts";

function tally(names: string[]): string {
  const counts = new Map<string, number>();
  for (const name of names.sort()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => `${count.toLocaleString("en")} ${name}`).join(", ");
}

it("keeps its promises through many faults", async () => {
  const faults = Number(process.env.FAULTS || 200);
  const longFaults = Number(process.env.LONG_FAULTS || Math.floor(faults / 20));
  expect(
    faults - longFaults,
    "FAULTS must be a number, with room for each kind beside LONG_FAULTS",
  ).toBeGreaterThanOrEqual(FAULT_KINDS.length);
  const began = Date.now();
  // Long enough for the jobs of a killed replica to be released.
  const { seed, history, reconnections, unfinished } = await runFaults({
    faults,
    longFaults,
    settleSeconds: 2 * STALE_JOB_SECONDS,
  });
  const all = (part: string) => history.tenants.flatMap((tenant) => tenant[part]);
  const waits = all("calls")
    .filter(({ outcome }) => outcome === "unavailable")
    .map(({ start, end }) => end - start)
    .sort((a, b) => a - b);
  const wait = (share: number): number => waits[Math.ceil(share * waits.length) - 1];
  const violations = check(history);
  const byKind = FAULT_KINDS.map((kind) => {
    const own = history.faults.filter((fault) => fault.kind === kind && !fault.long);
    const hits = own.filter((fault) => hitWork(fault, history)).length;
    return [
      `Fault: ${kind}`,
      kind.includes("Redis") ? own.length : `${own.length}, of which ${hits} hit a call in flight`,
    ];
  });
  const long = history.faults.filter((fault) => fault.long);
  const longHits = long.filter((fault) => hitWork(fault, history)).length;
  const entries = (type: string) => all("ledger").filter((entry) => entry.type === `approval.${type}`).length;
  report({
    Seed: seed,
    Seconds: Math.round((Date.now() - began) / 1000),
    ...Object.fromEntries(byKind),
    "Long faults": `${tally(long.map(({ kind }) => `× ${kind}`))}; ${longHits} held an approved call`,
    Calls: tally(all("calls").map(({ outcome }) => outcome)),
    "Time to a 503: median, p99, longest": `${wait(0.5)}, ${wait(0.99)}, ${wait(1)} ms`,
    Effects: tally(all("effects").map(({ kind }) => kind)),
    "Services' answers": tally(all("effects").flatMap(({ answer }) => (answer ? [`× "${answer}"`] : []))),
    "Requests at the end": tally(all("approvals").map(({ state }) => state)),
    "Lost outcomes that a reviewer resolved": entries("resolved"),
    "Answers recorded after a resolution": entries("answered_late") + entries("corrected"),
    "Acknowledged facts": new Set(all("acknowledged")).size,
    "Ledger entries": all("ledger").length,
    "Last changes checked at a subscriber": all("sightings").length,
    "Streams opened again": reconnections,
    "Runs and calls left unfinished": unfinished.length,
    Violations: Object.values(violations).flat().length,
  });
  if (long.length > 0) expect.soft(longHits, "long faults that held an approved call").toBeGreaterThan(0);
  expect([violations, shortcomings(history), unfinished]).toEqual([{}, [], []]);
});
