import { expect, it } from "vitest";
import { startReceiver } from "../../test/support/upstreams/receiver.ts";
import { classifyAddress } from "./addresses.ts";
import { Cookies } from "./cookies.ts";
import { Outbound } from "./outbound.ts";

// Addresses are judged as plain values. The only connections are to the test's own server.
it.each([
  "127.0.0.1",
  "0.0.0.0",
  "10.1.2.3",
  "172.16.0.1",
  "192.168.1.1",
  "169.254.169.254",
  "100.64.0.1",
  "224.0.0.1",
  "198.18.0.1",
  "::1",
  "::",
  "fe80::1",
  "fd00:ec2::254",
  "::ffff:10.0.0.1",
  "::7f00:1",
  "64:ff9b::a00:1",
  "2002:a00:1::",
])("forbids %s", (address) => {
  expect(classifyAddress(address, [])).toBe("forbidden");
});

it("allows public addresses, and private ones that the operator lists", () => {
  const judged = ["8.8.8.8", "2606:4700::1", "10.1.2.3", "::ffff:10.1.2.3", "::1", "10.2.0.1"].map((address) =>
    classifyAddress(address, ["10.1.0.0/16", "::1"]),
  );
  expect(judged).toEqual(["public", "public", "listed", "listed", "listed", "forbidden"]);
});

it("checks the address that it connects to, by name or literal, and follows no redirect", async () => {
  const receiver = await startReceiver((_request, response) =>
    response.writeHead(307, { location: "/elsewhere" }).end(),
  );
  const [closed, open] = [new Outbound([]), new Outbound(["127.0.0.1"])];
  const urls = ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"].map((host) =>
    receiver.url.replace("127.0.0.1", host),
  );
  for (const url of urls) await expect(closed.send(url, { method: "GET" })).rejects.toThrow("OUTBOUND_ALLOW");
  expect(receiver.requests).toEqual([]);
  expect((await open.send(urls[1], { method: "GET" })).status).toBe(307);
  expect(receiver.requests).toHaveLength(1);
  await Promise.all([closed.close(), open.close(), receiver.stop()]);
});

it("names itself in every kind of request, unless the caller gives a name", async () => {
  const receiver = await startReceiver();
  const [outbound, url] = [new Outbound(["127.0.0.1"]), new URL(receiver.url)];
  await outbound.send(url, { method: "POST", body: "{}" });
  await outbound.open(url, {});
  await outbound.request(url, { method: "GET", headers: {} });
  await outbound.send(url, { method: "GET", headers: { "User-Agent": "other/1" } });
  const names = receiver.requests.map(({ headers }) => headers["user-agent"].split("/")[0]);
  expect(names).toEqual(["countersign", "countersign", "countersign", "other"]);
  await Promise.all([outbound.close(), receiver.stop()]);
});

it("keeps the newest value of each cookie, and none that has expired or cannot be sent", () => {
  const cookies = new Cookies();
  cookies.take(["a=1; Path=/; HttpOnly", "b=2", "c=3", "d=x%20y==; Expires=Fri, 01 Jan 2100 00:00:00 GMT"]);
  cookies.take(["a=4", "b=; Max-Age=0", "c=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"]);
  cookies.take(["", "nameless", "e=\u0001", `f=${"x".repeat(9_000)}`]);
  expect(cookies.header).toBe("d=x%20y==; a=4");
});

it("refuses an answer that is too large", async () => {
  const receiver = await startReceiver((_request, response) => response.end(Buffer.alloc(2 * 2 ** 20)));
  const outbound = new Outbound(["127.0.0.1"]);
  await expect(outbound.send(receiver.url, { method: "GET" })).rejects.toThrow("MAX_SIZE");
  await Promise.all([outbound.close(), receiver.stop()]);
});
