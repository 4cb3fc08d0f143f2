// A second verifier, which follows docs/proof.md step by step. It imports nothing of the product's.
import assert from "node:assert/strict";
import { createHash, createPublicKey, verify } from "node:crypto";

const bytes = (text: string) => Buffer.from(text, "base64url");
const sha256 = (data) => createHash("sha256").update(data).digest();
const hash = (data) => sha256(data).toString("hex");

function canonical(value): string {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

const digest = (value) => hash(canonical(value));

function open(jws: string, typ: string, jwks) {
  const [header, payload, signature] = jws.split(".");
  const { kid, ...rest } = JSON.parse(bytes(header));
  assert.deepEqual(rest, { alg: "ES256", typ });
  const key = createPublicKey({ key: jwks.keys.find((jwk) => jwk.kid === kid), format: "jwk" });
  assert(verify("sha256", Buffer.from(`${header}.${payload}`), { key, dsaEncoding: "ieee-p1363" }, bytes(signature)));
  return JSON.parse(bytes(payload));
}

function checkPasskey({ passkey, approvalId, decision, memberId, ...record }, earlier) {
  const statement = { type: "countersign.decision.v1", approvalId, digest: record.digest, decision };
  const { type, challenge, origin } = JSON.parse(bytes(passkey.clientDataJSON));
  assert.deepEqual(
    [type, bytes(challenge).toString("hex"), origin],
    ["webauthn.get", digest(statement), passkey.origin],
  );
  const data = bytes(passkey.authenticatorData);
  assert.deepEqual([data.subarray(0, 32), data[32] & 5], [sha256(passkey.rpId), 5]);
  // In CBOR, the labels -2 and -3 are the bytes 21 and 22, and 58 20 opens a string of 32 bytes.
  const [, ...point] = /215820(.{64})225820(.{64})/.exec(bytes(passkey.publicKey).toString("hex"));
  const [x, y] = point.map((hex) => Buffer.from(hex, "hex").toString("base64url"));
  const key = createPublicKey({ key: { kty: "EC", crv: "P-256", x, y }, format: "jwk" });
  assert(verify("sha256", Buffer.concat([data, sha256(bytes(passkey.clientDataJSON))]), key, bytes(passkey.signature)));
  const last = earlier.findLast(
    (entry) =>
      entry.subject === `countersign://members/${memberId}` && entry.data.credentialId === passkey.credentialId,
  );
  assert.deepEqual([last.type, last.data.publicKeySha256], ["passkey.enrolled", hash(passkey.publicKey)]);
  const held = new Set();
  for (const { type, data } of earlier.filter(({ subject }) => subject === last.subject)) {
    if (type === "passkey.removed") held.delete(data.credentialId);
    if (type === "passkey.enrolled" && (held.size === 0 || held.has(data.signedWith))) held.add(data.credentialId);
  }
  assert(held.has(passkey.credentialId));
}

/** Throws unless the files hold. Gives the addresses of those who approved. */
export function verifyAsDocumented(files: Record<string, Buffer>, jwks): string[] {
  const number = (index: number) => String(index + 1).padStart(2, "0");
  const [manifest, receipt, checkpoint] = ["manifest", "receipt", "checkpoint"].map((name) =>
    open(files[`${name}.jws`].toString(), `countersign-${name}`, jwks),
  );
  assert.deepEqual(
    [manifest.tenant, checkpoint.tenant, manifest.filing],
    [receipt.tenant, receipt.tenant, receipt.filing],
  );

  assert.deepEqual(Object.keys(files).sort(), ["manifest.jws", ...manifest.files.map(({ path }) => path)].sort());
  for (const { path, size, sha256 } of manifest.files)
    assert.deepEqual([files[path].length, hash(files[path])], [size, sha256]);

  assert.equal(hash(files["pack.md"]), receipt.digest);
  for (const [index, { slug, sha256 }] of receipt.documents.entries()) {
    const path = Object.keys(files).find((name) => name.startsWith(`documents/${number(index)}-${slug}.`));
    assert.equal(hash(files[path]), sha256);
  }

  const request = JSON.parse(files["request.json"]);
  const { period, draft, documents, currentFiling } = request.subject;
  assert.equal(digest(request), receipt.request.digest);
  assert.equal(digest(JSON.parse(files["definition.json"])), request.definition);
  assert.deepEqual(
    [request.command, request.tenant, period, draft.digest, documents, currentFiling],
    ["file_compliance_pack", receipt.tenant, receipt.period, receipt.digest, receipt.documents, receipt.amends],
  );

  const ledger = files["ledger.jsonl"]
    .toString()
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  for (const [index, { hash, ...entry }] of ledger.entries()) {
    assert.deepEqual(
      [entry.seq, entry.prev, digest(entry)],
      [index + 1, ledger[index - 1]?.hash ?? "0".repeat(64), hash],
    );
  }
  assert.deepEqual([ledger.length, ledger.at(-1).hash], [checkpoint.seq, checkpoint.hash]);
  assert.equal(ledger[receipt.entry.seq - 1].hash, receipt.entry.hash);

  const entry = (type: string, subject: string, data: object, member?: string) => {
    const found = ledger
      .slice(0, receipt.entry.seq)
      .find(
        (each) =>
          each.type === type &&
          each.subject === subject &&
          Object.keys(data).every((key) => canonical(each.data[key]) === canonical(data[key])),
      );
    assert(found && (!member || found.actor.member === member), type);
    return found;
  };
  const { id: approval, digest: asked } = receipt.request;
  const uri = `approvals://requests/${approval}`;
  for (const { slug, version, sha256 } of documents)
    entry("document.uploaded", `compliance://documents/${slug}`, { version, sha256 });
  entry("draft.assembled", `compliance://drafts/${draft.id}`, { digest: draft.digest }, draft.author);
  const opening = entry("approval.opened", uri, { digest: asked, rule: receipt.rule }, request.requester);
  entry("approval.done", uri, { digest: asked });
  const filed = { period, revision: receipt.revision, digest: receipt.digest, approval };
  assert.equal(entry("filing.filed", `compliance://filings/${receipt.filing}`, filed).seq, receipt.entry.seq);

  const decided = ledger.filter(({ type, subject }) => type === "approval.decided" && subject === uri);
  assert.equal(decided.length, receipt.decisions.length);
  assert(new Set(receipt.decisions.map(({ member }) => member)).size >= receipt.rule.quorum);
  assert(Date.parse(receipt.filedAt) - Date.parse(opening.at) < receipt.rule.expiresInSeconds * 1000);
  return receipt.decisions.map(({ member, seq, record }, index) => {
    const decision = JSON.parse(files[`decisions/${number(index)}.json`]);
    assert.equal(entry("approval.decided", uri, { record }, member).seq, seq);
    assert.deepEqual(
      [digest(decision), decision.decision, decision.approvalId, decision.digest, decision.memberId],
      [record, "approve", approval, asked, member],
    );
    assert(opening.data.eligible.includes(member) && ![request.requester, draft.author].includes(member));
    if (decision.passkey || receipt.rule.requirePasskey) checkPasskey(decision, ledger.slice(0, seq - 1));
    return decision.email;
  });
}
