import { hasUnchecked, type LedgerChecks } from "#api";
import { readCheckpoints } from "../verify/kept.ts";
import { EXIT } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import type { Answer } from "./terminal/print.ts";

export async function verify({ checkpoint = [] }: { checkpoint?: string[] }): Promise<Answer> {
  const checkpoints = (await readCheckpoints(checkpoint)).map(({ jws }) => jws);
  const json = await (await signedIn()).call("POST /ledger/verification", { body: { checkpoints } });
  if (json.ok) {
    const kept = checkpoints.length > 0 ? " It contains every checkpoint that you gave." : "";
    return { json, text: inertLine(`The ledger holds: ${json.entries} entries, ending in ${json.head.hash}.${kept}`) };
  }
  return { json, text: inertLine(`The ledger does not hold. ${json.failure?.reason ?? ""}`), exitCode: EXIT.failed };
}

function describe({ result, running, stamped }: LedgerChecks): string[] {
  const { checked, since, at, failure, full } = result ?? {};
  return [
    failure
      ? `The ledger did not hold at ${at}. ${failure.reason}`
      : `Entries 1 to ${checked?.seq} held when they were checked, between ${since} and ${at}.`,
    full ? `The last full check ended at ${full.at}, at entry ${full.entries}.` : "No full check has run.",
    ...(running ? [`A full check began at ${running.since}, and has reached entry ${running.checked}.`] : []),
    ...(stamped ? [`An outside timestamp of ${stamped.at} covers entries 1 to ${stamped.seq}.`] : []),
  ];
}

export async function check({ full }: { full?: boolean }): Promise<Answer> {
  const api = await signedIn();
  let json = await api.call("GET /ledger/checks/incremental");
  // Entries that arrive meanwhile are left for the next time, or a busy ledger would never be done.
  const { entries } = json;
  while (hasUnchecked({ ...json, entries })) json = await api.call("GET /ledger/checks/incremental");
  if (full) json = await api.call("POST /ledger/checks/full");
  return {
    json,
    text: describe(json).map(inertLine).join("\n"),
    ...(json.result?.failure && { exitCode: EXIT.failed }),
  };
}
