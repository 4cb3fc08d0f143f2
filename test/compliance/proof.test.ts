import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { zipSync } from "fflate";
import { decodeJwt, decodeProtectedHeader } from "jose";
import { extractText } from "unpdf";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { sha256 } from "#core";
import { verifyBundle } from "../../apps/cli/verify/verify.ts";
import { download, type Files, receiptKeys, resigned, zipped } from "../support/compliance/bundle.ts";
import { verifyAsDocumented } from "../support/compliance/documented-proof.ts";
import { DOCX, docx, PDF, pdf, XLSX, xlsx } from "../support/compliance/files.ts";
import { ask, assemble, file } from "../support/compliance/filing.ts";
import { enrolPasskey } from "../support/members/passkey.ts";
import { runCli } from "../support/product/cli.ts";
import { useOwnProduct } from "../support/product/product.ts";

const NARRATIVE = `## Summary

Zoë met 王 and left.\u202e ![chart](https://images.example/chart.png)

## Changes in context

| one | two |
| --- | --- |
| a | b | surplus |
`;

const product = useOwnProduct();
const folder = mkdtempSync(join(tmpdir(), "countersign-proof-"));
let acme, host, passkey, keys, first, second;

afterAll(() => rmSync(folder, { recursive: true }));

function saved(content: string | Uint8Array) {
  const path = join(folder, randomUUID());
  writeFileSync(path, content);
  return path;
}

function unpacked(files: Files) {
  const root = join(folder, randomUUID());
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

async function failures(bundle: Files | Buffer, jwks = keys, kept = []) {
  const verdict = await verifyBundle(saved(Buffer.isBuffer(bundle) ? bundle : zipped(bundle)), jwks, kept);
  expect(verdict.ok).toBe(verdict.failures.length === 0);
  return verdict.failures.map(({ file, reason }) => `${file}: ${reason}`).join("\n");
}

/** Uploads a document of each format, with `word` in it. Gives their bytes by the path that a bundle has for them. */
async function uploadEveryFormat(word: string) {
  const documents = {
    "01-information-security-policy.docx": [DOCX, docx([{ heading: "Policy" }, `The policy is ${word}.`])],
    "02-risk-register.xlsx": [
      XLSX,
      xlsx({
        Risks: [
          ["id", "owner"],
          ["R-1", word],
        ],
      }),
    ],
    "03-control-matrix.csv": ["text/csv", `id,owner\r\nC-1,${word}\r\n`],
    "04-access-review.pdf": [PDF, pdf([[`The access review is ${word}.`]])],
    "05-vendor-register.html": ["text/html", `<h1>Vendors</h1><p>${word}</p>`],
    "06-incident-log.json": ["application/json", JSON.stringify({ incidents: word })],
    "07-vulnerability-report.md": ["text/markdown", `# Report\n\n${word}\n`],
    "08-business-continuity-test.txt": ["text/plain", `The test was ${word}.`],
  };
  const originals = {};
  for (const [name, [type, content]] of Object.entries(documents)) {
    const query = `?filename=${encodeURIComponent("../../run me.bat")}`;
    expect((await acme.admin.upload(name.slice(3).split(".")[0], content, { type, query })).body).toHaveProperty(
      "sha256",
    );
    originals[`documents/${name}`] = Buffer.from(content);
  }
  return originals;
}

async function filePack(args) {
  const draft = await assemble(host, args);
  const id = await ask(host, draft);
  await acme.reviewer.decide(id, "approve", { passkey: await passkey.sign(id, "approve") });
  await acme.reviewer2.decide(id, "approve", { comment: "Read in full." });
  const { filing_id } = (await file(host, draft)).structuredContent;
  return { ...draft, id: filing_id, approvalId: id, ...(await download(acme.auditor, filing_id)) };
}

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
  passkey = await enrolPasskey(acme.reviewer);
  await acme.admin.api("PUT", "/rules/file_compliance_pack", { quorum: 2 });
  first = { originals: await uploadEveryFormat("first"), ...(await filePack({ narrative: NARRATIVE })) };
  second = { originals: await uploadEveryFormat("second"), ...(await filePack({ narrative: NARRATIVE })) };
  keys = await receiptKeys(product.origin);
});

describe("a bundle", () => {
  it("holds the filing's receipt, which names what was approved", async () => {
    const { receipt } = await acme.author.get(`/filings/${first.id}`);
    expect(first.files["receipt.jws"].toString()).toBe(receipt);
    expect(decodeJwt(receipt)).toMatchObject({
      tenant: acme.id,
      period: first.period,
      revision: 1,
      digest: first.digest,
      request: { id: first.approvalId },
      rule: { quorum: 2 },
      decisions: [{ member: await acme.reviewer.id() }, { member: await acme.reviewer2.id() }],
      dualControl: false,
    });
  });

  it("is for auditors and admins of its own tenant", async () => {
    const { admin: outsider } = await product.tenant({ documents: false, cast: {} });
    const statuses = [];
    for (const person of [acme.admin, acme.author, acme.reviewer, outsider]) {
      statuses.push((await person.api("GET", `/filings/${first.id}/bundle`)).status);
    }
    expect(statuses).toEqual([200, 403, 403, 404]);
  });

  it("verifies with no server, as a zip or a folder, and says who approved what", async () => {
    const jwks = saved(JSON.stringify({ keys: [...keys.keys, ...keys.keys] }));
    const zip = await runCli(["verify", saved(first.bytes), "--jwks", jwks]);
    expect(zip).toMatchObject({ code: 0, stderr: "" });
    for (const fact of [
      acme.reviewer.email,
      acme.reviewer2.email,
      "passkey",
      first.period,
      first.digest,
      "Read in full.",
    ]) {
      expect(zip.stdout).toContain(fact);
    }
    const { code, stdout } = await runCli(["verify", unpacked(first.files), "--jwks", jwks, "--json"]);
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { ok: true, receipt: { filing: first.id } }]);
    const changed = await runCli(["verify", unpacked({ ...first.files, "pack.md": "# Other" }), "--jwks", jwks]);
    expect(changed).toMatchObject({ code: 1, stdout: expect.stringContaining("pack.md: It was changed") });
    expect(changed.stdout).not.toContain("Approved");
    expect(await runCli(["verify", saved(first.bytes), "--jwks", saved("{}")])).toMatchObject({ code: 2 });
  });

  it("verifies after a desktop has zipped its folder, with files that PowerShell saved", async () => {
    const under = (top: string, files = first.files) =>
      Object.fromEntries(Object.entries(files).map(([path, content]) => [top + path, content]));
    const [top, none, stray] = ["acme-2026 (1)/", Buffer.of(), Buffer.from("Finder")];
    const added = { [`${top}.DS_Store`]: stray, "__MACOSX/": none, [`__MACOSX/${top}._pack.md`]: stray };
    const fromFinder = { [top]: none, ...under(top), ...added };
    const wide = (text: string) => saved(Buffer.from(`\ufeff${text}\r\n`, "utf16le"));
    const brought = ["--jwks", wide(JSON.stringify(keys)), "--checkpoint", wide(`${first.files["checkpoint.jws"]}`)];
    expect(await runCli(["verify", saved(zipped(fromFinder)), ...brought])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/1, all in the ledger.*Not checked\s+2 file.s. of the kind that macOS adds/s),
    });
    for (const [path, content] of [
      ["beside.txt", stray],
      [`${top}desktop.ini`, stray],
      [`__MACOSX/${top}pack.md`, stray],
      ["__MACOSX/../._pack.md", stray],
      [`${top}.DS_Store`, zipped({ "pack.md": stray })],
    ])
      expect(await failures({ ...fromFinder, [path]: content }), path).not.toBe("");
    for (const unsafe of ["../", "/", "C:/"]) expect(await failures(under(unsafe))).toContain("name is unsafe");
  });

  it("verifies by following docs/proof.md, with none of the product's code", () => {
    expect(verifyAsDocumented(first.files, keys)).toEqual([acme.reviewer.email, acme.reviewer2.email]);
    expect(() => verifyAsDocumented({ ...first.files, "pack.md": second.files["pack.md"] }, keys)).toThrow();
  });

  it("has a PDF that marks a model's text, loses none of it, and links to nothing", async () => {
    const { text: pages } = await extractText(new Uint8Array(first.files["pack.pdf"]));
    const text = pages.join(" ").replace(/\s+/g, " ");
    for (const shown of [
      "MODEL-WRITTEN TEXT",
      "Zoë met 王 and left.[U+202E]",
      "by code point",
      "chart.png",
      "surplus",
    ]) {
      expect(text).toContain(shown);
    }
    for (const [index, page] of pages.entries()) {
      expect(page).toContain(`Page ${index + 1} of ${pages.length}`);
      expect(page).toContain(first.digest);
    }
    expect(first.files["pack.pdf"].toString("latin1")).not.toMatch(/\/URI|\/Subtype \/Image/);
  });

  it("can still be exported after more downloads were abandoned than may run at once", async () => {
    const headers = { authorization: `Bearer ${await acme.auditor.apiToken()}` };
    const begin = async () => {
      const response = await fetch(`${product.origin}/api/v1/filings/${first.id}/bundle`, { headers });
      await response.body.cancel();
      return response.status;
    };
    for (let count = 0; count < 5; count += 1) await expect.poll(begin).toBe(200);
  });
});

describe("verification fails, and names the file,", () => {
  it("when any one file is changed, removed, renamed, copied, or listed twice", async () => {
    expect(await failures(first.files)).toBe("");
    for (const [path, content] of Object.entries(first.files)) {
      const { [path]: _, ...without } = first.files;
      const flipped = Buffer.from(content);
      flipped[flipped.length - 1] ^= 1;
      const alias = `${path.slice(0, -1)}~`;
      const twice = zipped({ ...first.files, [alias]: content })
        .toString("latin1")
        .replaceAll(alias, path);
      for (const tampered of [
        { ...without, [path]: flipped },
        { ...without, [path]: Buffer.concat([content, Buffer.from("\n")]) },
        without,
        { ...without, [`${path}.old`]: content },
        { ...first.files, [`${path}.copy`]: content },
        Buffer.from(twice, "latin1"),
      ]) {
        expect(await failures(tampered)).toContain(path);
      }
    }
  });

  it("when a file comes from a similar bundle", async () => {
    const differing = Object.keys(first.files).filter((path) => !first.files[path].equals(second.files[path]));
    expect(differing).toEqual(expect.arrayContaining(["receipt.jws", "decisions/01.json", "manifest.jws"]));
    for (const path of differing)
      expect(await failures({ ...first.files, [path]: second.files[path] })).toContain(path);
  });

  it("under another key, or when one kind of statement stands in for another", async () => {
    const { keys: other } = await resigned(first.files, () => {});
    expect(await failures(first.files, other)).toMatch(/receipt.jws: .* not in the key set/);
    const impostor = { keys: [{ ...other.keys[0], kid: keys.keys[0].kid }] };
    expect(await failures(first.files, impostor)).toMatch(/receipt.jws: .* signature that does not match/);
    const swapped = { ...first.files, "checkpoint.jws": first.files["receipt.jws"] };
    expect(await failures(swapped)).toContain("not of the type countersign-checkpoint");
  });

  it("for an unsafe, oversized or self-contradicting zip", async () => {
    const extra = Buffer.from("extra");
    for (const path of ["../up.txt", "/root.txt", "a\\b.txt", "C:/x.txt", "documents/../x"]) {
      expect(await failures({ ...first.files, [path]: extra })).toContain("name is unsafe");
    }
    expect(await failures({ ...first.files, "PACK.md": extra })).toContain("twice");
    const many = Object.fromEntries(Array.from({ length: 2_001 }, (_, index) => [`file${index}`, extra]));
    expect(await failures(many)).toContain("more than 2000 files");
    const link = [first.files["pack.md"], { os: 3, attrs: 0o120777 * 2 ** 16 }];
    expect(await failures({ ...first.files, "pack.md": link })).toContain("link");
    for (const bytes of [
      Buffer.concat([extra, first.bytes]),
      Buffer.concat([first.bytes, extra]),
      first.bytes.subarray(0, -9),
      Buffer.alloc(0),
    ]) {
      expect(await failures(bytes)).toContain("not a plain zip");
    }
    const renamedOnce = Buffer.from(first.bytes.toString("latin1").replace("README.txt", "README.bat"), "latin1");
    expect(await failures(renamedOnce)).toContain("two ways");

    const claiming = (size: number) => {
      const zip = Buffer.from(zipSync({ "manifest.jws": Buffer.alloc(2 ** 20) }));
      zip.writeUInt32LE(size, 22);
      zip.writeUInt32LE(size, zip.indexOf("PK\x01\x02") + 24);
      return zip;
    };
    expect(await failures(claiming(4e9))).toContain("more than 3 GiB");
    expect(await failures(claiming(10))).toContain("damaged");
  });

  it("for a link in a folder", async () => {
    const { "pack.md": pack, ...rest } = first.files;
    const root = unpacked(rest);
    symlinkSync(saved(pack), join(root, "pack.md"));
    expect((await verifyBundle(root, keys)).failures).toMatchObject([{ file: "pack.md" }]);
  });
});

describe("a bundle whose signatures all hold", () => {
  const rule =
    (change) =>
    ({ receipt, opening }) =>
      [receipt.rule, opening.data.rule].map((each) => Object.assign(each, change));
  const entry =
    (type: string, change) =>
    ({ ledger }) =>
      Object.assign(
        ledger.findLast((each) => each.type === type),
        change,
      );
  const decision = (change) => (records) => Object.assign(records.decisions[1], change(records));
  const foreign =
    (path: string) =>
    ({ files }) =>
      Object.assign(files, { [path]: second.files[path] });
  const otherDecision = () => JSON.parse(second.files["decisions/01.json"]);

  it("verifies if nothing else is wrong", async () => {
    const { files, keys } = await resigned(first.files, () => {});
    expect(await failures(files, keys)).toBe("");
  });

  it.each([
    ["not the pack", foreign("pack.md")],
    ["not version 2 of risk-register", foreign("documents/02-risk-register.xlsx")],
    ["original of risk-register is missing", ({ files }) => delete files["documents/02-risk-register.xlsx"]],
    ["not the request", ({ request }) => Object.assign(request, { extra: 1 })],
    ["not the definition", ({ files }) => Object.assign(files, { "definition.json": Buffer.from("{}") })],
    ["another period", ({ receipt }) => Object.assign(receipt, { period: "1999-Q1" })],
    ["other documents", ({ receipt }) => receipt.documents.pop()],
    ["needs 3 approver", rule({ quorum: 3 })],
    ["it names 1", decision(({ decisions }) => ({ memberId: decisions[0].memberId }))],
    ["not the one that the request opened under", ({ receipt }) => Object.assign(receipt.rule, { quorum: 1 })],
    ["had expired", rule({ expiresInSeconds: 0 })],
    ["requires a passkey", rule({ requirePasskey: true })],
    ["requester may not", decision(({ request }) => ({ memberId: request.requester }))],
    ["author may not", decision(({ request }) => ({ memberId: request.subject.draft.author }))],
    ["could not approve", decision(() => ({ memberId: randomUUID() }))],
    ["is a rejection", decision(() => ({ decision: "reject" }))],
    ["decides another request", decision(() => ({ digest: otherDecision().digest }))],
    ["leaves out the decision", ({ receipt }) => receipt.decisions.pop()],
    ["no record of it", entry("approval.decided", { type: "other" })],
    [
      "not a signature of this decision",
      ({ decisions }) => Object.assign(decisions[0], { passkey: otherDecision().passkey }),
    ],
    ["enrolled for this person", decision(({ decisions }) => ({ passkey: decisions[0].passkey }))],
    ["enrolled for this person", entry("passkey.enrolled", { type: "passkey.removed" })],
    ["does not record the filing", entry("filing.filed", { data: {} })],
    ["cannot follow while the request is pending", entry("approval.approved", { type: "other" })],
    ["(approval.withdrawn) cannot follow", entry("approval.approved", { type: "approval.withdrawn" })],
    ["is a rejection", entry("approval.decided", { data: { decision: "reject" } })],
    ["listed twice", decision(({ decisions }) => ({ memberId: decisions[0].memberId }))],
    ["does not record the draft", entry("draft.assembled", { actor: {} })],
    ["Entry 2 is missing", ({ ledger }) => Object.assign(ledger[1], { seq: 3 })],
  ])("fails with: %s", async (reason, edit) => {
    const { files, keys } = await resigned(first.files, edit);
    expect(await failures(files, keys)).toContain(reason);
  });
});

it("the gateway gives anyone the offline verifier, as a file to save", async () => {
  const response = await fetch(`${product.origin}/countersign-verifier.html`);
  expect(response.headers.get("content-disposition")).toMatch(/^attachment/);
  expect(await response.text()).toContain("<title>Verify a bundle");
});

describe("checkpoints kept elsewhere", () => {
  it("are tied to a filing's small bundle by the server's proofs, whether earlier or later", async () => {
    const { bytes } = await acme.auditor.api("GET", `/filings/${first.id}/bundle?proof=inclusion`);
    const small = saved(bytes);
    const { checkpoint: own, unchecked } = await verifyBundle(small, keys);
    expect(unchecked[0].instead).toContain("The receipt lists");
    await assemble(host);
    const kept = [first.files["checkpoint.jws"].toString(), (await acme.auditor.get("/ledger/checkpoint")).checkpoint];
    const [before, after] = kept.map((jws) => decodeJwt(jws).seq);
    const consistency = [
      await acme.auditor.get(`/ledger/consistency?from=${before}&to=${own.seq}`),
      await acme.auditor.get(`/ledger/consistency?from=${own.seq}&to=${after}`),
    ];
    const named = kept.map((jws) => ({ file: "kept", jws }));
    expect((await verifyBundle(small, keys, named, { consistency })).failures).toEqual([]);
    expect((await verifyBundle(small, keys, named)).ok).toBe(false);
  });

  it("are taken bare or in a webhook's body, and must be in the bundle's ledger", async () => {
    const [earlier, later] = [first, second].map(({ files }) => files["checkpoint.jws"].toString());
    const kept = [saved(`${earlier}\n`), saved(JSON.stringify({ data: { checkpoint: later } }))];
    const verify = ({ bytes }) =>
      runCli(["verify", saved(bytes), "--jwks", saved(JSON.stringify(keys)), "--checkpoint", ...kept]);
    expect(await verify(second)).toMatchObject({ code: 0 });
    expect(await verify(first)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`${kept[1]}: The ledger has no entry`),
    });
  });

  it("catch a history that was rewritten and signed again", async () => {
    const forged = await resigned(first.files, ({ decisions }) => Object.assign(decisions[1], { name: "Another" }));
    const both = { keys: [...keys.keys, ...forged.keys.keys] };
    expect(await failures(forged.files, both)).toBe("");
    const kept = [{ file: "kept", jws: first.files["checkpoint.jws"].toString() }];
    expect(await failures(forged.files, both, kept)).toContain("kept: The ledger was rewritten");
  });
});

it("similar packs export their own bytes, and verify after documents, members and keys have changed", async () => {
  expect(await runCli(["keys", "rotate-receipts"], product.env)).toMatchObject({ code: 0 });
  await uploadEveryFormat("third");
  await acme.admin.api("PUT", "/dual-control", { enabled: true });
  const amended = await filePack({ period: first.period, amendment_reason: "The documents changed." });
  expect((await acme.admin.api("DELETE", `/members/${await acme.reviewer.id()}`)).status).toBeLessThan(300);

  const published = await fetch(`${product.origin}/.well-known/countersign-receipt-keys.json`);
  expect(published.headers.get("access-control-allow-origin")).toBe("*");
  const rotated = await published.json();
  expect(rotated.keys).toEqual([expect.not.objectContaining({ d: expect.anything() }), ...keys.keys]);
  const receipt = amended.files["receipt.jws"].toString();
  expect(decodeProtectedHeader(receipt).kid).toBe(rotated.keys[0].kid);
  expect(decodeJwt(receipt)).toMatchObject({ revision: 2, amends: first.id, dualControl: true });
  expect(await failures(amended.bytes, rotated)).toBe("");

  for (const pack of [first, second]) {
    const { bytes, files } = await download(acme.auditor, pack.id);
    expect(files).toMatchObject(pack.originals);
    expect(sha256(files["pack.md"])).toBe(pack.digest);
    expect(await failures(bytes, rotated)).toBe("");
    expect(await failures(pack.bytes, rotated)).toBe("");
  }
});
