import { EXIT } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import type { Answer } from "./terminal/print.ts";

interface Verification {
  ok: boolean;
  entries: number;
  head: { hash: string };
  failure?: { reason: string };
}

export async function verify(): Promise<Answer> {
  const json = await (await signedIn()).get<Verification>("/ledger/verification");
  if (json.ok)
    return { json, text: inertLine(`The ledger holds: ${json.entries} entries, ending in ${json.head.hash}.`) };
  return { json, text: inertLine(`The ledger does not hold. ${json.failure?.reason ?? ""}`), exitCode: EXIT.failed };
}
