// Bundles of a request, made and signed with no server, so that a test can be a faulty server or a forger.
import { createHash } from "node:crypto";
import { CompactSign, exportJWK, generateKeyPair } from "jose";
import { digestOf, memberUri, sha256 } from "#core";
import { decisionChallenge, GENESIS, hashEntry, timestampQuery } from "#proof";
import { Authenticator } from "../members/passkey.ts";

const ORIGIN = "https://countersign.example";
const { privateKey, publicKey } = await generateKeyPair("ES256");
export const KEYS = { keys: [{ ...(await exportJWK(publicKey)), kid: "test" }] };

export const sign = (type: string, payload: object) =>
  new CompactSign(Buffer.from(JSON.stringify(payload)))
    .setProtectedHeader({ alg: "ES256", kid: "test", typ: `countersign-${type}` })
    .sign(privateKey);

// The definitions of RFC 9162, section 2.1, as they are written there.
const node = (hex: string) => createHash("sha256").update(hex, "hex").digest("hex");
const split = ({ length }) => 2 ** Math.floor(Math.log2(length - 1));
const halves = (leaves) => [leaves.slice(0, split(leaves)), leaves.slice(split(leaves))];
const rootOf = (leaves) =>
  leaves.length === 1 ? node(`00${leaves[0]}`) : node(`01${halves(leaves).map(rootOf).join("")}`);

function inclusion(index: number, leaves) {
  if (leaves.length === 1) return [];
  const [left, right] = halves(leaves);
  return index < left.length
    ? [...inclusion(index, left), rootOf(right)]
    : [...inclusion(index - left.length, right), rootOf(left)];
}

function subproof(size: number, leaves, isWhole = true) {
  if (size === leaves.length) return isWhole ? [] : [rootOf(leaves)];
  const [left, right] = halves(leaves);
  return size <= left.length
    ? [...subproof(size, left, isWhole), rootOf(right)]
    : [...subproof(size - left.length, right, false), rootOf(left)];
}

function passkeyOf(member: string) {
  const device = new Authenticator(ORIGIN);
  const rpId = new URL(ORIGIN).hostname;
  const { id: credentialId, response } = device.create({ challenge: "", rp: { id: rpId } });
  // The attestation ends with the key, which is 77 bytes of COSE.
  const key = Buffer.from(response.attestationObject, "base64url").subarray(-77).toString("base64url");
  const signed = (statement) => device.get({ challenge: decisionChallenge(statement), rpId }).response;
  return {
    entry: { subject: memberUri(member), data: { credentialId, publicKeySha256: sha256(key) } },
    sign: (statement) => ({ credentialId, publicKey: key, rpId, origin: ORIGIN, ...signed(statement) }),
  };
}

export const RESULT = digestOf({ paid: true });
export const APPROVED = ["opened", "approve ana", "approve ben", "approved"];
export const PAID = [...APPROVED, "running", "done"];
export const RESOLVED = [...APPROVED, "running", "unknown", "report ana failed", "resolve ben failed"];

/** Signs the manifest again, as the server would for someone who had changed its database. */
export async function relisted(given, about = { tenant: "acme", request: "r1" }) {
  const listed = Object.entries(given).filter(([path, content]) => path !== "manifest.jws" && content !== undefined);
  const files = Object.fromEntries(listed.map(([path, content]) => [path, Buffer.from(content)]));
  const sums = Object.entries(files).map(([path, bytes]) => ({ path, size: bytes.length, sha256: sha256(bytes) }));
  return { ...files, "manifest.jws": Buffer.from(await sign("manifest", { ...about, files: sums })) };
}

/**
 * Each step is an entry, a second after the one before: a type of `approval.*`, or `approve WHO`, `report WHO OUTCOME`,
 * `resolve WHO OUTCOME`, `remove WHO` (their passkey) or `restore`. `edit` changes the receipt before it is signed.
 */
export async function makeBundle({
  steps = PAID,
  rule: terms = {},
  input = { amount: 1200 },
  outcome = "done",
  unsigned = [],
  start = Date.now() - 60_000,
  edit = (_receipt) => {},
  editRecord = (_record) => {},
} = {}) {
  const definition = { name: "bank_pay" };
  const request = {
    tenant: "acme",
    requester: "cy",
    command: "bank_pay",
    definition: digestOf(definition),
    input,
    subject: {},
  };
  const [digest, eligible] = [digestOf(request), ["ana", "ben", "cy"]];
  const rule = { quorum: 2, expiresInSeconds: 600, ...terms };
  const files = {
    "README.txt": "Read me",
    "request.json": JSON.stringify(request),
    "definition.json": JSON.stringify(definition),
  };
  const [ledger, own, named] = [[], [], { decisions: [], resolutions: [] }];
  const append = (type: string, rest: object) => {
    const entry = {
      ...{ tenant: "acme", seq: ledger.length + 1, at: new Date(start + ledger.length * 1000).toISOString(), type },
      ...{
        actor: { member: "cy" },
        subject: "approvals://requests/r1",
        data: {},
        prev: (ledger.at(-1) ?? GENESIS).hash,
        ...rest,
      },
    };
    ledger.push({ ...entry, hash: hashEntry(entry) });
    if (type !== "note.saved") own.push(ledger.at(-1));
  };
  const otherActivity = () => [1, 2, 3].map(() => append("note.saved", { subject: "notes://other" }));
  const passkeys = Object.fromEntries([...eligible, "dee"].map((member) => [member, passkeyOf(member)]));
  const record = (list: string, type: string, member: string, decision: string, facts: object, data: object) => {
    const passkey = unsigned.includes(member) ? null : passkeys[member].sign({ approvalId: "r1", digest, decision });
    const said = {
      approvalId: "r1",
      memberId: member,
      name: member.toUpperCase(),
      email: `${member}@acme.example`,
      comment: null,
      passkey,
      ...facts,
    };
    editRecord(said);
    append(type, { actor: { member }, data: { ...data, record: digestOf(said) } });
    const count = named[list].push({ member, seq: ledger.length, record: digestOf(said) });
    files[`${list}/0${count}.json`] = JSON.stringify(said);
  };

  otherActivity();
  for (const { entry } of Object.values(passkeys)) append("passkey.enrolled", entry);
  otherActivity();
  const answered = { result: RESULT, outcome: "done" };
  const DATA = {
    opened: { digest, rule, eligibleSha256: sha256(eligible.join(",")) },
    ...{ approved: { digest }, running: { digest }, done: answered, corrected: answered },
    shortened: { expiresAt: new Date(start).toISOString() },
  };
  for (const [verb, who, found] of steps.map((step) => step.split(" "))) {
    if (verb === "approve") {
      const facts = { decision: verb, digest, meaning: "I approve.", signIn: { methods: ["pwd"] }, decidedAt: start };
      record("decisions", "approval.decided", who, verb, facts, { digest });
    } else if (found) {
      const type = verb === "resolve" ? "approval.resolved" : "approval.outcome_reported";
      record("resolutions", type, who, found, { outcome: found, at: start }, { outcome: found });
    } else if (verb === "remove") append("passkey.removed", passkeys[who].entry);
    else if (verb === "restore") append("approval.unknown", { data: { cause: "restore" } });
    else append(`approval.${verb}`, { data: DATA[verb] ?? {} });
  }
  const { seq, hash, at } = ledger.at(-1);
  const receipt = {
    ...{
      tenant: "acme",
      organisation: "Acme",
      request: { id: "r1", digest },
      command: "bank_pay",
      title: "Pay an invoice",
    },
    ...{ requester: { id: "cy", name: "CY", email: null }, rule: { ...rule }, eligible, ...named, outcome },
    result: own.some(({ data }) => data.result) ? RESULT : null,
    ...{ entry: { seq, hash }, entries: own.map((entry) => entry.seq), dualControl: false, at },
  };
  edit(receipt, own);
  otherActivity();
  const size = ledger.length;
  otherActivity();

  const leaves = (count: number) => ledger.slice(0, count).map((entry) => entry.hash);
  const checkpoint = (count: number, changes = {}) =>
    sign("checkpoint", {
      tenant: "acme",
      seq: count,
      hash: ledger[count - 1].hash,
      at,
      root: rootOf(leaves(count)),
      ...changes,
    });
  const consistency = (from: number, to = size) => ({
    ...{ from, to, path: subproof(from, leaves(to)) },
    entry: { hash: ledger[from - 1].hash, path: inclusion(from - 1, leaves(to)) },
  });
  const lines = (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  const showing = (entries) => ({
    "entries.jsonl": lines(entries),
    "proofs.json": JSON.stringify({
      inclusion: entries.map((entry) => ({ seq: entry.seq, path: inclusion(entry.seq - 1, leaves(size)) })),
      consistency: [consistency(seq - 1), consistency(seq)],
    }),
  });
  const signed = {
    ...files,
    "receipt.jws": await sign("request-receipt", receipt),
    "checkpoint.jws": await checkpoint(size),
  };
  return {
    ...{ own, seq, size, checkpoint, consistency, showing },
    files: await relisted({ ...signed, ...showing(own) }),
    full: await relisted({ ...signed, "ledger.jsonl": lines(ledger.slice(0, size)) }),
  };
}

/** `reply` is an authority's answer to a query. */
export async function stampOf(checkpoint: string, reply: (query: Uint8Array) => Promise<Buffer>) {
  const { body } = await timestampQuery(Buffer.from(checkpoint));
  return { "timestamp/checkpoint.jws": checkpoint, "timestamp/response.tsr": await reply(body) };
}
