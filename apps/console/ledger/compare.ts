// Loaded on first use, with the code that checks signatures and proofs.
import { type Comparison, compareCheckpoints } from "#proof";
import { parseCheckpoint, parseKeys } from "#verifier";
import { api } from "../api/client.ts";

export async function compareWithLedger(file: string, bytes: Uint8Array, keys: Uint8Array): Promise<Comparison> {
  const kept = parseCheckpoint(file, bytes);
  const later = { file: "the server's answer", jws: (await api.call("GET /ledger/checkpoint")).checkpoint };
  return compareCheckpoints({ kept, later }, parseKeys("The server's answer", keys), (query) =>
    api.call("GET /ledger/consistency", { query }),
  );
}
