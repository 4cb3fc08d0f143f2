import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import { expect } from "vitest";
import { modernRequest } from "../test/support/members/hosts.ts";
import { documentOf } from "./calls.ts";
import { peerFile } from "./servers.ts";

const MIB = 2 ** 20;
export const READERS = 64;

/** Makes a tenant with documents of 25 MiB. In `read`, 64 hosts read them, each at 2 MiB a second. */
export async function prepareSlowReaders(product, documents = 1) {
  const { admin } = await product.tenant({ documents: false, cast: {} });
  const token = await admin.hostToken();
  const readings = [];
  for (let index = 0; index < documents; index++) {
    const text = documentOf(25 * MIB, `Policy ${index}`);
    await admin.api("PUT", `/library/d${index}`, { title: "Policy" });
    expect((await admin.upload(`d${index}`, text, { type: "text/plain" })).status).toBe(200);
    const { headers, body } = modernRequest("resources/read", { uri: (await admin.get(`/library/d${index}`)).uri });
    readings.push({ text, body, headers: { ...headers, authorization: `Bearer ${token}` } });
  }
  async function readSlowly({ headers, body }) {
    const reading = { url: admin.mcpUrl(), headers, body, readers: READERS / documents, bytesPerSecond: 2 * MIB };
    const env = { READING: JSON.stringify(reading) };
    return JSON.parse((await promisify(execFile)(process.execPath, [peerFile("slow-readers.mjs")], { env })).stdout);
  }
  return {
    /** The readers are another process, so that they do not delay what this one measures. */
    read: () => Promise.all(readings.map(readSlowly)),
    /** Each must have the whole document. Only those who waited for room, behind other documents, may have been refused. */
    async check(answers) {
      for (const [index, { text, headers, body }] of readings.entries()) {
        const whole = Buffer.from(await (await fetch(admin.mcpUrl(), { method: "POST", headers, body })).arrayBuffer());
        expect(JSON.parse(whole.toString()).result.contents[0].text === text).toBe(true);
        const served = answers[index].filter((answer) => documents === 1 || answer !== "refused");
        expect(served).toEqual(served.map(() => ({ status: 200, bytes: whole.length, crc: crc32(whole) })));
      }
    },
  };
}
