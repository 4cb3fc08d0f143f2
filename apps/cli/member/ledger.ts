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
