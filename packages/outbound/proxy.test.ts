import { expect, it, onTestFinished } from "vitest";
import { startOutboundProxy } from "../../test/support/network/outbound-proxy.ts";
import { loopbackCertificate } from "../../test/support/network/tls.ts";
import { startReceiver } from "../../test/support/upstreams/receiver.ts";
import { Outbound } from "./outbound.ts";
import { proxyFor } from "./proxy.ts";

// No name is really looked up, and the proxy leads every tunnel to the test's own server.
const NAMES = { "listed.test": ["127.0.0.1"], "private.test": ["127.0.0.2"], "mixed.test": ["127.0.0.2", "127.0.0.1"] };
const resolve = (name, _options, done) =>
  NAMES[name]
    ? done(
        null,
        NAMES[name].map((address) => ({ address, family: 4 })),
      )
    : done(new Error("ENOTFOUND"));

async function behindProxy({ user = "", certificate = undefined, except = [] } = {}) {
  const [proxy, receiver] = await Promise.all([startOutboundProxy(), startReceiver(undefined, certificate)]);
  const url = proxy.url.replace("//", `//${user}`);
  const outbound = new Outbound(["127.0.0.1"], { https: url, http: url, except }, resolve);
  onTestFinished(() => outbound.close().then(proxy.stop).then(receiver.stop));
  const at = (host: string) => new URL(receiver.url.replace("127.0.0.1", host));
  const targets = () => proxy.asked.map(({ target }) => target.replace(/:\d+$/, ""));
  return { proxy, receiver, outbound, at, targets };
}

const WAYS = [
  (outbound, url) => outbound.send(url, { method: "POST" }),
  (outbound, url) => outbound.open(url, { method: "POST" }, { once: true }),
  (outbound, url) => outbound.request(url, { method: "POST", headers: {} }),
];

it.each(WAYS)("sends through the proxy, whose password the service never sees (%#)", async (send) => {
  const { proxy, receiver, outbound, at, targets } = await behindProxy({ user: "me:p%40ss@" });
  await send(outbound, at("listed.test"));
  expect([targets(), proxy.asked[0].authorization]).toEqual([["127.0.0.1"], `Basic ${btoa("me:p@ss")}`]);
  expect(receiver.requests.map(({ headers }) => [headers.host, headers["proxy-authorization"]])).toEqual([
    [at("listed.test").host, undefined],
  ]);
});

it.each(WAYS)("knows that nothing was sent when the proxy refuses or is down (%#)", async (send) => {
  const { proxy, outbound, at } = await behindProxy();
  for (proxy.refusal of [403, 407, 502]) {
    const message = `The outbound proxy refused the connection (${proxy.refusal}).`;
    await expect(send(outbound, at("127.0.0.1"))).rejects.toMatchObject({ sent: false, message });
  }
  proxy.stop();
  await expect(send(outbound, at("127.0.0.1"))).rejects.toMatchObject({ sent: false });
});

it("asks the proxy for no forbidden address, and for no unknown name without TLS", async () => {
  const { outbound, at, targets } = await behindProxy();
  for (const host of ["127.0.0.2", "private.test"])
    await expect(outbound.send(at(host), { method: "GET" })).rejects.toThrow("OUTBOUND_ALLOW");
  await expect(outbound.send(at("unknown.test"), { method: "GET" })).rejects.toThrow("no address");
  expect(targets()).toEqual([]);
});

it("leaves a name to the proxy only if it may be public, and then needs a certificate for it", async () => {
  const certificate = loopbackCertificate();
  onTestFinished(certificate.remove);
  const { receiver, outbound, at, targets } = await behindProxy({ certificate });
  for (const host of ["listed.test", "unknown.test", "mixed.test", "private.test", "intranet", "db.internal"])
    await expect(outbound.send(at(host), { method: "GET" })).rejects.toMatchObject({ sent: false });
  expect([targets(), receiver.requests]).toEqual([["listed.test", "unknown.test", "127.0.0.1"], []]);
});

it("goes straight to what is excepted, under the same guard", async () => {
  const { outbound, at, targets } = await behindProxy({ except: [".test"] });
  expect((await outbound.send(at("listed.test"), { method: "GET" })).status).toBe(200);
  await expect(outbound.send(at("private.test"), { method: "GET" })).rejects.toThrow("OUTBOUND_ALLOW");
  outbound.skipProxyFor(at("127.0.0.1").href);
  expect((await outbound.send(at("127.0.0.1"), { method: "GET" })).status).toBe(200);
  expect(targets()).toEqual([]);
});

it.each([
  ["*", "a.test", true],
  ["a.test", "b.a.test", true],
  ["*.A.test", "a.test", true],
  ["a.test", "ba.test", false],
  ["a.test:443", "a.test", true],
  ["a.test:8443", "a.test", false],
  ["10.0.0.0/8", "10.1.2.3", true],
  ["2.3", "10.1.2.3", false],
  ["fd00::1", "fd00::1", true],
  ["[fd00::1]:443", "fd00::1", true],
])("reads the exception %s for %s as %s", (entry, host, direct) => {
  expect(!proxyFor({ https: "http://proxy.test", except: [entry] }, true, host, 443)).toBe(direct);
});

it.each(["127.0.0.1", "127.0.1.1", "::1", "localhost", "app.localhost"])(
  "leaves %s only to a proxy on this machine",
  (host) => {
    const through = (http: string) => proxyFor({ http }, false, host, 80)?.href;
    expect([through("http://proxy.test"), through("http://[::1]:3128")]).toEqual([undefined, "http://[::1]:3128/"]);
  },
);
