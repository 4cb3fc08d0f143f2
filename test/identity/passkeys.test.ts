import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { MAX_PASSKEYS_PER_MEMBER } from "#core";
import { verifyBundle } from "../../apps/cli/verify/verify.ts";
import { download, receiptKeys, resigned, zipped } from "../support/compliance/bundle.ts";
import { verifyAsDocumented } from "../support/compliance/documented-proof.ts";
import { ask, assemble, file, filingsOf } from "../support/compliance/filing.ts";
import {
  addPasskey,
  enrolPasskey,
  freshly,
  newPasskey,
  removePasskey,
  signChange,
} from "../support/members/passkey.ts";
import { Person } from "../support/members/person.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
let acme;

beforeAll(async () => {
  acme = await product.tenant({ cast: { author: ["author"] } });
});

const namesOf = async (member) => (await member.get("/me/passkeys")).items.map(({ name }) => name);

async function failuresOf(bundle: Buffer, keys) {
  const folder = await mkdtemp(join(tmpdir(), "countersign-passkeys-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "bundle.zip"), bundle);
  return (await verifyBundle(join(folder, "bundle.zip"), keys, [])).failures.map(({ reason }) => reason);
}

it("adds a further passkey only with a signature, by one of the member's own, of that very addition", async () => {
  const member = await acme.add("adding", ["reviewer"]);
  const laptop = await addPasskey(member, "Laptop");
  const stranger = await addPasskey(acme.author, "Theirs");
  const phone = await newPasskey(member, "Phone", laptop.authenticator);
  const other = await newPasskey(member, "Phone");
  const refused = [
    other.body,
    { ...other.body, signature: phone.body.signature },
    { ...phone.body, name: "Renamed" },
    { ...other.body, signature: await signChange(member, laptop.authenticator, "remove", laptop.id) },
    (await newPasskey(member, "Phone", stranger.authenticator)).body,
  ];
  for (const body of refused) {
    expect((await freshly(member, "POST", "/me/passkeys", body)).body.code).toBe("passkey_required");
  }
  expect((await enrolPasskey(member)).status).toBe(409);
  expect((await member.api("POST", "/me/passkeys", phone.body)).body.code).toBe("not_eligible");
  expect((await freshly(member, "POST", "/me/passkeys", phone.body)).status).toBe(200);
  expect(await namesOf(member)).toEqual(["Laptop", "Phone"]);
});

it("removes a passkey with a signature that serves once, and never the last", async () => {
  const member = await acme.add("removing", ["reviewer"]);
  const laptop = await addPasskey(member, "Laptop");
  const phone = await addPasskey(member, "Phone", laptop.authenticator);
  const signature = await signChange(member, laptop.authenticator, "remove", phone.id);
  const remove = (id: string) => freshly(member, "POST", `/me/passkeys/${id}/removal`, { signature });
  expect((await remove(laptop.id)).body.code).toBe("passkey_required");
  expect((await remove(phone.id)).status).toBe(204);
  expect((await freshly(member, "POST", "/me/passkeys", phone.body)).body.code).toBe("passkey_required");
  expect((await addPasskey(member, "Key", phone.authenticator)).code).toBe("passkey_required");
  expect((await removePasskey(member, laptop.id, laptop.authenticator)).body.detail).toContain("your last passkey");
  expect(await namesOf(member)).toEqual(["Laptop"]);
});

it("keeps to the limit, and a reset removes them all", async () => {
  const member = await acme.add("many", ["reviewer"]);
  const { authenticator } = await enrolPasskey(member);
  for (let held = 1; held < MAX_PASSKEYS_PER_MEMBER; held += 1) await addPasskey(member, `Key ${held}`, authenticator);
  expect((await addPasskey(member, "One more", authenticator)).status).toBe(409);

  const { url } = (await acme.admin.api("POST", `/members/${await member.id()}/reset`)).body;
  await fetch(url, { method: "POST", body: new URLSearchParams({ password: "a new long password" }) });
  const back = new Person(product.origin, acme.slug, member.email, "a new long password");
  expect(await namesOf(back)).toEqual([]);
  const { items } = await acme.admin.get(
    `/ledger?type=passkey.removed&subject=countersign://members/${await back.id()}`,
  );
  expect(items).toHaveLength(MAX_PASSKEYS_PER_MEMBER);
  expect((await addPasskey(back, "New")).status).toBe(200);
});

it("lets any of a member's passkeys approve, but no removed one, and the bundle verifies offline", async () => {
  const member = await acme.add("signing", ["reviewer"]);
  const laptop = await addPasskey(member, "Laptop");
  const phone = await addPasskey(member, "Phone", laptop.authenticator);
  const lost = await addPasskey(member, "Lost", phone.authenticator);
  await removePasskey(member, lost.id, laptop.authenticator);
  await acme.admin.api("PUT", "/rules/file_compliance_pack", { quorum: 1, requirePasskey: true });
  const host = await acme.author.host();
  const draft = await assemble(host);
  const id = await ask(host, draft);
  const approveWith = async ({ sign }) =>
    (await member.decide(id, "approve", { passkey: await sign(id, "approve") })).body;
  expect((await approveWith(lost)).code).toBe("passkey_required");
  expect((await approveWith(phone)).state).toBe("approved");
  await removePasskey(member, phone.id, laptop.authenticator);
  await file(host, draft);

  const [filing] = await filingsOf(acme.admin, draft.period);
  const { bytes, files } = await download(acme.admin, filing.id);
  const keys = await receiptKeys(product.origin);
  expect(await failuresOf(bytes, keys)).toEqual([]);
  expect(verifyAsDocumented(files, keys)).toEqual([member.email]);
  const unsigned = await resigned(files, ({ ledger }) => {
    for (const { data } of ledger) delete data.signedWith;
  });
  expect(await failuresOf(zipped(unsigned.files), unsigned.keys)).toEqual([expect.stringContaining("as enrolled")]);
});
