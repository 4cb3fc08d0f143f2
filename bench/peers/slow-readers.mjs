// Many hosts that each read one answer slowly. It prints the status, length and CRC-32 of what each got.
import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { crc32 } from "node:zlib";

const { url, headers, body, readers, bytesPerSecond } = JSON.parse(process.env.READING);

async function read() {
  const [response] = await once(request(url, { method: "POST", headers, agent: false }).end(body), "response");
  const began = performance.now();
  let [bytes, crc, isRefused] = [0, 0, false];
  for await (const chunk of response) {
    if (bytes === 0) isRefused = chunk.includes("rate_limited");
    bytes += chunk.length;
    crc = crc32(chunk, crc);
    const ahead = (1000 * bytes) / bytesPerSecond - (performance.now() - began);
    if (ahead > 20) await pause(ahead);
  }
  return isRefused ? "refused" : { status: response.statusCode, bytes, crc };
}

console.log(JSON.stringify(await Promise.all(Array.from({ length: readers }, read))));
