import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { DOCX, docx, PDF, pdf, XLSX, xlsx } from "../../support/compliance/files.ts";
import { ask, assemble } from "../../support/compliance/filing.ts";
import {
  accessibilityFaults,
  addAuthenticator,
  button,
  DESKTOP,
  downloadBy,
  follow,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  upload,
  useConsole,
} from "../../support/members/console.ts";
import { runCli } from "../../support/product/cli.ts";
import { useOwnProduct } from "../../support/product/product.ts";
import { startMailbox } from "../../support/upstreams/mail.ts";

const mailbox = await startMailbox();
afterAll(() => mailbox.stop());
const product = useOwnProduct({ env: mailbox.env });
const open = useConsole();

const FILES = [
  [
    "Information security policy",
    "policy.docx",
    DOCX,
    docx([{ heading: "Policy" }, "Laptops are encrypted."]),
    "Laptops are encrypted.",
  ],
  [
    "Business continuity test",
    "test.pdf",
    PDF,
    pdf([["The restore took four hours."]]),
    "The restore took four hours.",
  ],
  [
    "Risk register",
    "risks.xlsx",
    XLSX,
    xlsx({
      Risks: [
        ["Id", "Risk", "Owner"],
        ["R-1", "Flooded office", "Facilities"],
      ],
    }),
    "Flooded office",
  ],
];

async function openAs(person, url: string, options = DESKTOP) {
  const page = await open(url, options);
  await signInAs(page, person);
  return page;
}

async function linkMailedTo({ email }, id: string) {
  const { text } = await vi.waitUntil(
    () => mailbox.messages.find(({ to, text }) => to.includes(email) && text.includes(id)),
    { timeout: 30_000 },
  );
  return new RegExp(`http\\S+${id}`).exec(text)[0];
}

async function verify(bundle: Uint8Array, keys: Buffer) {
  const folder = await mkdtemp(join(tmpdir(), "countersign-quarter-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "bundle.zip"), bundle);
  await writeFile(join(folder, "keys.json"), keys);
  return runCli(["verify", join(folder, "bundle.zip"), "--jwks", join(folder, "keys.json")]);
}

it("takes a team from its files to a bundle that verifies offline", { timeout: 300_000 }, async () => {
  const acme = await product.tenant();
  const home = `${product.origin}/t/${acme.slug}`;

  const author = await openAs(acme.author, `${home}/documents`);
  for (const [title, name, type, bytes, words] of FILES) {
    await follow(author, "Documents", title);
    await upload(author, name, type, bytes);
    await sees(author, "Version 2 is stored");
    await sees(author, words);
  }

  const admin = await openAs(acme.admin, `${home}/settings/approvals`);
  await button(admin, "Edit the rule: File a compliance pack").click();
  await admin.getByLabel("Approvals needed").fill("2");
  await button(admin, "Save the rule").click();
  await admin.getByRole("dialog").waitFor({ state: "detached" });
  await admin.close();

  const phone = await open(`${home.replace("127.0.0.1", "localhost")}/account`, PHONE);
  await addAuthenticator(phone);
  await signInAs(phone, acme.reviewer);
  await button(phone, "Sign in again to add one").click();
  await signInAs(phone, acme.reviewer);
  await button(phone, "Create a passkey").click();
  await sees(phone, "Your passkey is ready");

  const host = await acme.author.host();
  const draft = await assemble(host, { narrative: "## Summary\n\nA quiet quarter." });
  const id = await ask(host, draft);
  const decisions = async () => (await acme.auditor.get(`/approvals/${id}`)).decisions;

  await phone.goto(await linkMailedTo(acme.reviewer, id), { waitUntil: "commit" });
  await signInAs(phone, acme.reviewer);
  await follow(phone, `Continue at localhost:${new URL(home).port}`);
  await button(phone, "Approve with passkey").click();
  await signInAs(phone, acme.reviewer);
  await sees(phone, "One more step");
  expect(await overflowsSideways(phone)).toBe(false);

  const otherChallenge = async (route) =>
    route.fulfill({ json: { ...(await (await route.fetch()).json()), challenge: "AAAA" } });
  await phone.route("**/passkey-options?*", otherChallenge, { times: 1 });
  await button(phone, "Approve with passkey").click();
  await sees(phone, "asked to sign something other than this request");
  expect(await decisions()).toEqual([]);

  await button(phone, "Approve with passkey").click();
  await sees(phone, "Signed with a passkey");
  await sees(phone, "1 of 2 approvals");
  await phone.close();

  await follow(author, "Inbox");
  await author.getByRole("link", { name: draft.period }).click();
  const second = await openAs(acme.reviewer2, await linkMailedTo(acme.reviewer2, id));
  await button(second, "Approve").click();
  await sees(second, "Approved, and not yet run");
  await second.close();
  expect(await decisions()).toMatchObject([
    { email: acme.reviewer.email, passkey: { rpId: "localhost" } },
    { email: acme.reviewer2.email, passkey: null },
  ]);

  await button(author, "File the pack now").click();
  await follow(author, "Open the filing");
  await sees(author, "An auditor or an admin can download it.");

  const auditor = await openAs(acme.auditor, author.url());
  await sees(auditor, "A quiet quarter.");
  expect(await accessibilityFaults(auditor)).toEqual([]);
  const bundle = await downloadBy(auditor, "Download the bundle");
  const keys = await downloadBy(auditor, "public keys");
  expect(await verify(bundle, keys)).toMatchObject({ code: 0 });

  const files = unzipSync(bundle);
  const originals = FILES.map(([, , , bytes]) => Object.keys(files).find((path) => bytes.equals(files[path])));
  expect(originals).not.toContain(undefined);
  const changed = await verify(zipSync({ ...files, [originals[0]]: docx(["Laptops are not encrypted."]) }), keys);
  expect(changed.code).not.toBe(0);
  expect(changed.stdout + changed.stderr).toContain(originals[0]);
});
