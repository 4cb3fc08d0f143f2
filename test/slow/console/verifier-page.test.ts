import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync, zipSync } from "fflate";
import { afterAll, expect, it } from "vitest";
import { KEYS, makeBundle, RESOLVED, relisted, stampOf } from "../../support/compliance/made-bundle.ts";
import {
  accessibilityFaults,
  button,
  overflowsSideways,
  PHONE,
  sees,
  useConsole,
} from "../../support/members/console.ts";
import { runCli } from "../../support/product/cli.ts";
import { openAuthorities } from "../../support/upstreams/timestamp-authority.ts";

const open = useConsole();
const authorities = openAuthorities();
const folder = mkdtempSync(join(tmpdir(), "countersign-page-"));
afterAll(() => {
  rmSync(folder, { recursive: true });
  authorities.close();
});

function saved(name: string, content: string | Uint8Array) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** A zip whose only file has bytes after its deflate stream, which a lenient reader would not see. */
function withHiddenBytes() {
  const content = Buffer.from("a.b.c");
  const zip = Buffer.from(zipSync({ "receipt.jws": Buffer.concat([deflateSync(content), content]) }, { level: 0 }));
  const honest = Buffer.from(zipSync({ "receipt.jws": content }));
  for (const header of [0, zip.indexOf("PK\x01\x02") + 2]) {
    zip.writeUInt16LE(8, header + 8);
    honest.copy(zip, header + 14, 14, 18);
    zip.writeUInt32LE(content.length, header + 22);
  }
  return zip;
}

/** The two lay a verdict out differently, and spell an invisible character differently. */
const words = (text: string) => text.replace(/\\u202e|U\+202E/g, "RLO").replace(/[\s|]/g, "");

it("gives the CLI's verdict from a file, offline, and shows people's text as text", async () => {
  const file = join(folder, "page.html");
  expect(await runCli(["verifier-page", "-o", file])).toMatchObject({ code: 0 });
  await authorities.certify("clock", "stamps");
  const markup = '<img src=x onerror="alert(1)">\u202e';
  const made = await makeBundle({
    ...{ steps: RESOLVED, outcome: "failed", input: { to: markup } },
    editRecord: (record) => Object.assign(record, { name: markup, comment: markup }),
  });
  const stamp = await stampOf(await made.checkpoint(made.seq), (query) => authorities.reply("clock", query));
  const files = await relisted({ ...made.files, ...stamp });
  const brought = {
    "--jwks": saved("keys.json", JSON.stringify(KEYS)),
    "--checkpoint": saved("kept.jws", await made.checkpoint(made.size + 2)),
    "--consistency": saved("proof.json", JSON.stringify(made.consistency(made.size, made.size + 2))),
    "--timestamp-cert": authorities.pathOf("clock"),
  };
  const released = join(
    "test/fixtures",
    readdirSync("test/fixtures").find((name) => name.startsWith("0.1.")),
  );
  const cases = [
    [join(released, "bundle.zip"), { "--jwks": join(released, "jwks.json") }, "The bundle holds.\n"],
    [saved("changed.zip", zipSync(await relisted({ ...files, "request.json": "{}" }))), brought, "request.json: "],
    [saved("hidden.zip", withHiddenBytes()), brought, "receipt.jws: It is damaged"],
    [saved("good.zip", zipSync(files)), brought, "says CN=clock"],
  ];
  const printing = Promise.all(cases.map(([zip, flags]) => runCli(["verify", zip, ...Object.entries(flags).flat()])));

  const page = await open("about:blank", PHONE);
  await page.context().setOffline(true);
  await page.goto(pathToFileURL(file).href);
  await page.getByLabel("Bundle").setInputFiles(cases[0][0]);
  await page.getByLabel("Public keys").setInputFiles(brought["--checkpoint"]);
  await button(page, "Verify").click();
  await sees(page, "kept.jws is not a key set");

  const LABELS = ["Public keys", "Kept checkpoints", "Consistency proofs", "Timestamp certificate"];
  for (const [index, [zip, flags, expected]] of cases.entries()) {
    await page.getByLabel("Bundle").setInputFiles(zip);
    for (const [at, path] of Object.values(flags).entries()) await page.getByLabel(LABELS[at]).setInputFiles(path);
    expect(await page.locator("#verdict").count()).toBe(0);
    await button(page, "Verify").click();
    const { stdout } = (await printing)[index];
    expect(stdout).toContain(expected);
    expect(stdout).not.toContain("\u202e");
    expect(words(await page.locator("#verdict").textContent())).toBe(words(stdout));
  }
  expect(await page.locator("img").count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await overflowsSideways(page)).toBe(false);
  const policy = await page.locator("meta[http-equiv]").getAttribute("content");
  expect(policy.replace(/'sha256-\S+'/g, "OWN")).toBe(
    "default-src 'none'; script-src OWN; style-src OWN; base-uri 'none'; form-action 'none'",
  );
});
