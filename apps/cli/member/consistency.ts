import { Refusal } from "#core";
import { type ConsistencyProof, compareCheckpoints } from "#proof";
import { parseCheckpoint, parseConsistency, parseKeys } from "#verifier";
import { readAs } from "../verify/kept.ts";
import { EXIT, Failure } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import type { Answer } from "./terminal/print.ts";

interface Options {
  jwks: string;
  later?: string;
  proof?: string;
}

/** Asks the server only for what no file gives. Its JSON serves again as both the later checkpoint and the proof. */
export async function consistency(file: string, options: Options): Promise<Answer> {
  if (options.proof && !options.later) throw new Failure("invalid_input", "--proof needs --later, to which it leads.");
  const [kept, keys] = [await readAs(parseCheckpoint, file), await readAs(parseKeys, options.jwks)];
  const later = options.later
    ? await readAs(parseCheckpoint, options.later)
    : { file: "the server's answer", jws: (await (await signedIn()).call("GET /ledger/checkpoint")).checkpoint };
  const prove = async (query: { from: number; to: number }): Promise<ConsistencyProof> =>
    options.proof
      ? readAs(parseConsistency, options.proof)
      : (await signedIn()).call("GET /ledger/consistency", { query });
  const { ok, verdict, proof } = await compareCheckpoints({ kept, later }, keys, prove).catch((error: unknown) => {
    throw error instanceof Refusal ? new Failure("invalid_input", error.message) : error;
  });
  return {
    json: { ok, verdict, checkpoint: later.jws, ...proof },
    text: inertLine(verdict),
    ...(!ok && { exitCode: EXIT.failed }),
  };
}
