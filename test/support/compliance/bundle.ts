import { unzipSync, zipSync } from "fflate";
import { CompactSign, decodeJwt, exportJWK, generateKeyPair } from "jose";
import { expect } from "vitest";
import { digestOf, sha256 } from "#core";
import { GENESIS, hashEntry } from "#ledger";

export type Files = Record<string, Buffer>;

export const receiptKeys = async (origin: string) =>
  (await fetch(`${origin}/.well-known/countersign-receipt-keys.json`)).json();

export const zipped = (files: Files) => Buffer.from(zipSync(files, { level: 0 }));

export async function download(auditor, filingId: string) {
  const { status, bytes, headers } = await auditor.api("GET", `/filings/${filingId}/bundle`);
  expect([status, headers.get("content-type")]).toEqual([200, "application/zip"]);
  const entries = Object.entries(unzipSync(bytes)).map(([path, content]) => [path, Buffer.from(content)]);
  return { bytes, files: Object.fromEntries(entries) as Files };
}

/** Recomputes every hash, as the owner of the database could. */
export function rechain(entries) {
  for (const [index, entry] of entries.entries()) {
    entry.prev = entries[index - 1]?.hash ?? GENESIS.hash;
    entry.hash = hashEntry(entry);
  }
}

/**
 * What a faulty server would export: `edit` changes the records, and then the decisions' digests, the chain and the
 * signatures are made to fit, under a new key.
 */
export async function resigned(original: Files, edit: (records) => void) {
  const files = { ...original };
  const paths = Object.keys(files).filter((path) => path.startsWith("decisions/"));
  const decisions = paths.map((path) => JSON.parse(files[path]));
  const ledger = files["ledger.jsonl"]
    .toString()
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const receipt = decodeJwt(files["receipt.jws"].toString());
  const request = JSON.parse(files["request.json"]);
  const opening = ledger.find(
    ({ type, subject }) => type === "approval.opened" && subject.endsWith(receipt.request.id),
  );
  edit({ files, decisions, ledger, receipt, request, opening });

  for (const [index, named] of receipt.decisions.entries()) {
    Object.assign(named, { member: decisions[index].memberId, record: digestOf(decisions[index]) });
    ledger[named.seq - 1].actor.member = named.member;
    ledger[named.seq - 1].data.record = named.record;
    files[paths[index]] = Buffer.from(JSON.stringify(decisions[index]));
  }
  rechain(ledger);
  receipt.entry.hash = ledger[receipt.entry.seq - 1].hash;
  files["request.json"] = Buffer.from(JSON.stringify(request));
  files["ledger.jsonl"] = Buffer.from(ledger.map((entry) => `${JSON.stringify(entry)}\n`).join(""));

  const { privateKey, publicKey } = await generateKeyPair("ES256");
  const sign = async (name: string, payload: object) => {
    const header = { alg: "ES256", kid: "test", typ: `countersign-${name}` };
    const jws = await new CompactSign(Buffer.from(JSON.stringify(payload))).setProtectedHeader(header).sign(privateKey);
    files[`${name}.jws`] = Buffer.from(jws);
  };
  await sign("receipt", receipt);
  await sign("checkpoint", ledger.at(-1));
  const listed = Object.entries(files)
    .filter(([path]) => path !== "manifest.jws")
    .map(([path, content]) => ({ path, size: content.length, sha256: sha256(content) }));
  await sign("manifest", { tenant: receipt.tenant, filing: receipt.filing, files: listed });
  return { files, keys: { keys: [{ ...(await exportJWK(publicKey)), kid: "test" }] } };
}
