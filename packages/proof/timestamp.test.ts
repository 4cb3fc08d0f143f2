import { X509Certificate } from "node:crypto";
import { afterAll, beforeAll, expect, it } from "vitest";
import { MAX_TIMESTAMP_BYTES } from "#core";
import { openAuthorities } from "../../test/support/upstreams/timestamp-authority.ts";
import { readReply } from "./timestamp/messages.ts";
import { checkTimestamp, timestampQuery } from "./timestamp.ts";

const FILE = Buffer.from("a checkpoint");
const UNTRUSTED = /not the one that was named/;
const { certify, reply, accepts, pem, openssl, saved, close } = openAuthorities();
const query = await timestampQuery(FILE);
afterAll(close);

beforeAll(async () => {
  await Promise.all([certify("root", "ca"), certify("namesake", "ca", { subject: "root" })]);
  await Promise.all([
    certify("rsa", "stamps", { by: "root", key: "rsa" }),
    certify("ec", "stamps", { by: "root" }),
    ...["last_ca", "not_ca", "lists_only", "lax", "more", "enciphers", "puzzling"].map((kind) =>
      certify(kind, kind, { by: "root" }),
    ),
    certify("weak", "stamps", { by: "root", flags: ["-sha1"] }),
    certify("renamed", "ca", { flags: ["-key", "root.key"] }),
    certify("brief_ca", "ca", { by: "root", days: 1 }),
  ]);
  await certify("too_deep", "ca", { by: "last_ca" });
  await Promise.all(
    ["last_ca", "not_ca", "lists_only", "brief_ca", "too_deep"].map((by) => certify(`under_${by}`, "stamps", { by })),
  );
});

const faultOf = async (response, named = "root") => (await checkTimestamp(response, FILE, [pem(named)])).fault;

/** A reply that `openssl ts` would not make: `openssl cms` signs a TSTInfo, which may be of another year. */
async function resigned(
  name: string,
  { flags = ["-cades"], days = 0, chain = [], type = "1.2.840.113549.1.9.16.1.4" } = {},
) {
  const info = Buffer.from(readReply(await reply("ec", query.body)).content);
  const day = new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10).replaceAll("-", "");
  if (days) info.write(day, info.toString("latin1").search(/\d{14}[.Z]/));
  const token = await openssl(
    ...["cms", "-sign", "-binary", "-nodetach", "-econtent_type", type, "-outform", "DER"],
    ...["-in", saved(info), "-signer", `${name}.pem`, "-inkey", `${name}.key`, ...flags],
    ...chain.flatMap((one) => ["-certfile", `${one}.pem`]),
  );
  const granted = Buffer.from("308200003003020100", "hex");
  granted.writeUInt16BE(token.length + 5, 2);
  return Buffer.concat([granted, token]);
}

it.each([
  ["rsa", { certId: "sha1" }],
  ["ec", {}],
  ["under_last_ca", { chain: ["last_ca"], certId: "sha512" }],
])("accepts the stamp of %s, as openssl does, for its own certificate or its root's", async (name, options) => {
  const before = Date.now() - 1_000;
  const response = await reply(name, query.body, options);
  const { stamp, fault } = await query.check(response);
  expect({ fault, authority: stamp?.authority }).toEqual({ authority: `CN=${name}` });
  expect(Date.parse(stamp.at)).toSatisfy((at: number) => at >= before && at <= Date.now());
  const chain = `\ufeffRoots\n${pem("namesake")}${pem("root")}`.replaceAll("\n", "\r\n");
  const pasted = ["  \n    ", "\r"].map((lineEnd) => pem("root").replaceAll("\n", lineEnd));
  const der = new X509Certificate(pem("root")).raw;
  for (const named of [pem(name), der, chain, Buffer.from(chain, "utf16le"), ...pasted])
    expect(await checkTimestamp(response, FILE, [named])).toEqual({ stamp });
  expect(await accepts(response, FILE, "root")).toBe(true);
});

it("accepts a signature in RSASSA-PSS", async () => {
  expect(
    await faultOf(await resigned("rsa", { flags: ["-cades", "-keyopt", "rsa_padding_mode:pss"] })),
  ).toBeUndefined();
});

it("refuses another file, another query's nonce, a rejection and what is no reply", async () => {
  const response = await reply("ec", query.body);
  expect((await checkTimestamp(response, Buffer.from("other"), [pem("root")])).fault).toMatch(/another file/);
  expect((await (await timestampQuery(FILE)).check(response)).fault).toMatch(/nonce/);
  expect(await faultOf(await reply("ec", query.body, { digests: "sha512" }))).toMatch(/status is 2/);
  for (const bytes of [Buffer.of(), Buffer.from("<html>"), response.subarray(0, -1), Buffer.concat([response, FILE])])
    expect(await faultOf(bytes)).toMatch(/not a timestamp reply/);
  expect((await checkTimestamp(response, FILE, ["no certificate"])).fault).toMatch(/neither PEM nor DER/);
});

it.each(["rsa", "ec"])("refuses a changed time or signature of %s, as openssl does", async (name) => {
  const response = await reply(name, query.body);
  for (const at of [response.toString("latin1").search(/\d{14}[.Z]/) + 13, response.length - 1]) {
    const changed = Buffer.from(response);
    changed[at] ^= 1;
    expect([await faultOf(changed), await accepts(changed, FILE, "root")]).toEqual([
      "Its signature does not match.",
      false,
    ]);
  }
});

it.each([
  ["a root with the same name", "namesake", UNTRUSTED, () => reply("ec", query.body)],
  ["the root's key under another name", "renamed", UNTRUSTED, () => reply("ec", query.body)],
  [
    "an issuer that may not certify",
    "root",
    UNTRUSTED,
    () => reply("under_lists_only", query.body, { chain: ["lists_only"] }),
  ],
  ["an unknown critical extension", "root", UNTRUSTED, () => reply("puzzling", query.body)],
  ["a key that may not sign", "root", /for timestamps alone/, () => resigned("enciphers")],
  [
    "two signers",
    "root",
    /not a timestamp reply/,
    () => resigned("ec", { flags: ["-cades", "-signer", "rsa.pem", "-inkey", "rsa.key"] }),
  ],
  ["a chain with a gap", "root", UNTRUSTED, () => reply("under_last_ca", query.body)],
  ["an issuer that is no CA", "root", UNTRUSTED, () => reply("under_not_ca", query.body, { chain: ["not_ca"] })],
  [
    "too long a chain",
    "root",
    UNTRUSTED,
    () => reply("under_too_deep", query.body, { chain: ["too_deep", "last_ca"] }),
  ],
  ["a usage that is not critical", "root", /for timestamps alone/, () => resigned("lax")],
  ["a second usage", "root", /for timestamps alone/, () => resigned("more")],
  ["no signing-certificate attribute", "root", /does not name the certificate/, () => resigned("ec", { flags: [] })],
])("refuses %s, as openssl does", async (_, named, fault, make) => {
  const response = await make();
  expect(await faultOf(response, named)).toMatch(fault);
  expect(await accepts(response, FILE, named)).toBe(false);
});

it("refuses SHA-1, a signature over another type of content, and too large a reply", async () => {
  expect(await faultOf(await reply("weak", query.body))).toMatch(UNTRUSTED);
  expect(await faultOf(await resigned("ec", { flags: ["-cades", "-md", "sha1"] }))).toMatch(/another hash/);
  // The type is named twice, and the signature covers only the second.
  const retyped = await resigned("ec", { type: "1.2.840.113549.1.9.16.1.5" });
  const type = Buffer.from("2a864886f70d0109100105", "hex");
  retyped[retyped.indexOf(type) + type.length - 1] = 4;
  expect(await faultOf(retyped)).toMatch(/not a timestamp reply/);
  expect(await faultOf(Buffer.alloc(MAX_TIMESTAMP_BYTES + 1))).toMatch(/larger than 64 KiB/);
});

it("holds each certificate against the stamped time, and not against today", async () => {
  for (const days of [-2, 40]) expect(await faultOf(await resigned("ec", { days }))).toMatch(/not valid at its time/);
  const later = (days) => resigned("under_brief_ca", { days, chain: ["brief_ca"] });
  expect(await faultOf(await later(0))).toBeUndefined();
  expect(await faultOf(await later(5))).toMatch(UNTRUSTED);
});
