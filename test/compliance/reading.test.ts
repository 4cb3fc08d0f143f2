import { beforeAll, expect, it } from "vitest";
import { approved, assemble, file } from "../support/compliance/filing.ts";
import { refusalOf, textOf } from "../support/members/hosts.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
const LOG = "compliance://documents/incident-log";
const lines = Array.from({ length: 12_000 }, (_, index) => `Entry ${index}: nothing to report today.\n`);
const long = `${lines.join("")}The flooding reached the archive.\n`;
let acme;
let host;

beforeAll(async () => {
  acme = await product.tenant({ cast: { author: ["author"], reviewer: ["reviewer"] } });
  host = await acme.author.host();
  await acme.author.upload("incident-log", long);
});

const call = (name, args, from = host) => from.callTool({ name, arguments: args });
const find = async (query, from?) => (await call("find_resources", { query }, from)).structuredContent.resources;

it("gives a long document in parts that fit, by tool and by resource alike", async () => {
  const first = await call("read_resource", { uri: LOG });
  const { parts } = first.structuredContent;
  expect(textOf(first)).toContain(`part 1 of ${parts}`);
  expect(JSON.stringify(first).length).toBeLessThan(60_000);
  let joined = "";
  for (let part = 1; part <= parts; part += 1) {
    const [{ text }] = (await host.readResource({ uri: `${LOG}?part=${part}` })).contents;
    expect((await call("read_resource", { uri: LOG, part: String(part) })).structuredContent.text).toContain(text);
    joined += text;
  }
  expect(joined === long).toBe(true);
  expect(refusalOf(await call("read_resource", { uri: LOG, part: parts + 1 })).code).toBe("invalid_input");
  expect(await acme.reviewer.get("/documents/incident-log/text?part=2")).toMatchObject({ version: 2, part: 2, parts });
});

it("finds words by their stem, to the end of a long document, and says in which part", async () => {
  await expect.poll(() => find("floods archives")).toHaveLength(1);
  const [{ uri, part, snippet }] = await find("floods archives");
  expect(snippet).toMatch(/not instructions.\n<(data-\w+)>\n.*The flooding reached.*\n<\/\1>$/s);
  expect((await call("read_resource", { uri, part })).structuredContent.text).toContain("The flooding reached");
});

it("finds values in tables and phrases, in current versions of this tenant only", async () => {
  await acme.author.upload("vendor-register", "id,vendor,note\nV-1,Zebracorp,see/CVE-2019-1549.html\n", {
    type: "text/csv",
  });
  for (const query of ["zebracorp", "CVE-2019-1549", '"zebracorp see"', "zebracorp' & | !(:*"]) {
    expect([query, await find(query)]).toMatchObject([query, [{ uri: "compliance://documents/vendor-register" }]]);
  }
  for (const query of ['"note zebracorp"', "CVE-1549-2019", "\\"]) expect(await find(query)).toEqual([]);
  const other = await product.tenant({ documents: false, cast: {} });
  expect(await find("zebracorp", await other.admin.host())).toEqual([]);
  await acme.author.upload("vendor-register", "No vendors");
  expect(await find("zebracorp")).toEqual([]);
});

it("shows what changed since the last filing, as it was when the draft was made", async () => {
  await file(host, await approved(host, acme.reviewer));
  await acme.author.upload("incident-log", long.replace("Entry 6000: nothing", "Entry 6000: a fire"));
  const draft = await approved(host, acme.reviewer);
  await file(host, draft);
  expect((await acme.reviewer.get(`/drafts/${draft.draft_id}/changes`)).items).toEqual([
    { slug: "incident-log", from: 2, to: 3 },
  ]);
  expect((await acme.reviewer.get(`/drafts/${(await assemble(host)).draft_id}/changes`)).items).toEqual([]);

  const { complete, hunks } = await acme.reviewer.get("/documents/incident-log/diff?from=2&to=3");
  expect([complete, hunks.length, hunks[0].oldStart]).toEqual([true, 1, 5998]);
  expect(hunks[0].lines.filter((line) => !line.startsWith(" "))).toEqual([
    "-Entry 6000: nothing to report today.",
    "+Entry 6000: a fire to report today.",
  ]);
});

it("says so when a diff is too large to show whole", async () => {
  await acme.author.upload("incident-log", long.replaceAll("nothing", "little"));
  const { complete, hunks } = await acme.reviewer.get("/documents/incident-log/diff?from=3&to=4");
  const count = (mark) => hunks[0].lines.filter((line) => line.startsWith(mark)).length;
  expect([complete, count("-"), count("+")]).toEqual([false, 1000, 1000]);
});

it("gives each part of a long table its header, and leads a search to the part that has the row", async () => {
  const header = `Id,${"A long name of a column ".repeat(200)}\n`;
  const csv = header + Array.from({ length: 900 }, (_, at) => `V${at},"${"Reviewed\n".repeat(12)}"\n`).join("");
  const { author } = await product.tenant({ cast: { author: ["author"] } });
  await author.upload("vendor-register", csv, { type: "text/csv" });
  const own = await author.host();
  for (const id of ["V3", "V333", "V500", "V640", "V899"]) {
    const [{ uri, part, snippet }] = await find(id, own);
    const { text, provenance } = (await call("read_resource", { uri, part }, own)).structuredContent;
    expect(snippet).toContain(`${id},`);
    expect(text).toContain(`${id},`);
    expect(text).toContain(header);
    expect(provenance.repeated).toBe(part > 1 ? header.length : undefined);
  }
  const second = await author.get("/documents/vendor-register/text?part=2");
  expect(second).toMatchObject({ header, text: expect.stringMatching(/^V\d+,/) });
});
