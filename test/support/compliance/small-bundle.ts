import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { decodeJwt } from "jose";
import { expect } from "vitest";
import { verifyBundle } from "../../../apps/cli/verify/verify.ts";
import { runCli } from "../product/cli.ts";
import { receiptKeys } from "./bundle.ts";

async function withSaved<T>(origin: string, bytes: Uint8Array, use: (bundle: string, keys: string) => Promise<T>) {
  const folder = await mkdtemp(join(tmpdir(), "countersign-small-"));
  const [bundle, keys] = [join(folder, "bundle.zip"), join(folder, "keys.json")];
  await writeFile(bundle, bytes);
  await writeFile(keys, JSON.stringify(await receiptKeys(origin)));
  return use(bundle, keys).finally(() => rm(folder, { recursive: true }));
}

/** Has `countersign verify` accept a bundle, and gives what it says. */
export async function verifyByCli(origin: string, bytes: Uint8Array) {
  const { code, stdout, stderr } = await withSaved(origin, bytes, (bundle, keys) =>
    runCli(["verify", bundle, "--jwks", keys]),
  );
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** Downloads a small bundle, and has the verifier accept it beside the checkpoints that were `kept`. */
export async function smallBundle(auditor, path: string, kept = []) {
  const { status, body, bytes } = await auditor.api("GET", path);
  expect(status, JSON.stringify(body)).toBe(200);
  const files = Object.fromEntries(
    Object.entries(unzipSync(bytes)).map(([name, raw]) => [name, Buffer.from(raw).toString()]),
  );
  const verdict = await withSaved(auditor.origin, bytes, async (bundle) =>
    verifyBundle(bundle, await receiptKeys(auditor.origin), kept),
  );
  expect(verdict.failures).toEqual([]);
  return {
    bytes,
    files,
    text: Object.values(files).join("\n"),
    receipt: decodeJwt(files["receipt.jws"]),
    entries: files["entries.jsonl"]
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  };
}

export const requestBundle = (auditor, id: string) => smallBundle(auditor, `/approvals/${id}/bundle`);
