import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { Browser } from "../../support/members/browser.ts";
import { type ProxyFault, startProxy } from "../../support/network/faulty-proxy.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { freePort } from "../../support/product/ports.ts";
import { Product } from "../../support/product/product.ts";

const product = new Product();
let proxy: Awaited<ReturnType<typeof startProxy>>;
let admin;

beforeAll(async () => {
  proxy = await startProxy();
  await product.start({ env: { PUBLIC_URL: proxy.origin } });
  proxy.upstreamPort = product.replicas[0].port;
  product.origin = proxy.origin;
  ({ admin } = await product.tenant({ documents: false, cast: {} }));
  await admin.hostToken();
});
beforeEach(() => {
  proxy.fault = {};
});
afterAll(async () => {
  await product.stop();
  proxy.stop();
});

async function diagnose(url = admin.mcpUrl(), flags = [], token = undefined) {
  const env = { COUNTERSIGN_TOKEN: token ?? (await admin.hostToken()) };
  const { code, stdout, stderr } = await runCli(["doctor", url, "--json", ...flags], env);
  expect(stdout + stderr).not.toContain(env.COUNTERSIGN_TOKEN);
  const { checks } = JSON.parse(stdout);
  const named = (wanted: string) => checks.filter(({ status }) => status === wanted).map(({ check }) => check);
  const first = checks.find(({ status }) => status === "failed");
  return { code, failed: named("failed"), unchecked: named("not_checked"), said: [first?.detail, first?.fix].join() };
}

it("signs in as a new host through a faithful proxy, passes every check, and revokes its grant", async () => {
  const doctor = startCli(["doctor", admin.mcpUrl(), "--no-browser"]);
  onTestFinished(() => void doctor.child.kill());
  const url = await vi.waitUntil(() => /^ {2}(http\S+)\n/m.exec(doctor.stderr)?.[1], { timeout: 30_000 });
  await fetch(await new Browser().authorize(url, admin));
  expect(await doctor.exited).toBe(0);
  expect(doctor.stdout).toContain("10 passed, 0 failed, 0 not checked.");
  const grants = JSON.stringify(await admin.get("/grants"));
  expect(grants).toContain("Test host");
  expect(grants).not.toContain("countersign doctor");
});

it("never passes the stream with --no-sign-in, and takes localhost and a trailing slash", async () => {
  const url = `${admin.mcpUrl().replace("127.0.0.1", "localhost")}/`;
  expect(await diagnose(url, ["--no-sign-in"])).toMatchObject({ code: 0, unchecked: ["sign_in", "stream"] });
});

const answering = (prefix: string, status: number, headers = {}, body = ""): ProxyFault => ({
  request: ({ url }, outgoing) => url.startsWith(prefix) && outgoing.writeHead(status, headers).end(body),
});
const sendingHost = (host: () => string): ProxyFault => ({
  request: ({ headers }) => Object.assign(headers, { host: host() }),
});

it.each<[string, ProxyFault, string[], string]>([
  [
    "drops Authorization",
    { request: ({ headers }) => delete headers.authorization },
    ["authorization_header"],
    "proxy_set_header Authorization",
  ],
  [
    "drops WWW-Authenticate",
    { response: ({ headers }) => delete headers["www-authenticate"] },
    ["challenge"],
    "no WWW-Authenticate",
  ],
  ["rewrites Host to a name", sendingHost(() => "gateway.example"), ["reach"], "proxy_set_header Host"],
  [
    "rewrites Host to its upstream",
    sendingHost(() => `127.0.0.1:${proxy.upstreamPort}`),
    ["challenge", "resource_metadata"],
    "proxy_set_header Host",
  ],
  ["redirects", answering("/t/", 308, { location: "/elsewhere" }), ["reach"], 'redirects to "/elsewhere"'],
  ["has no replica", answering("/", 502), ["reach"], "/readyz"],
  [
    "answers well-known addresses with HTML",
    answering("/.well-known/", 200, { "content-type": "text/html" }, "<h1>Welcome</h1>"),
    ["resource_metadata", "issuer_metadata", "unknown_well_known"],
    "location ^~ /.well-known/",
  ],
  [
    "hides headers from browsers",
    { response: ({ headers }) => delete headers["access-control-expose-headers"] },
    ["cors"],
    "www-authenticate",
  ],
  ["blocks registration", answering("/register", 403), ["registration"], "POST /register"],
])("names the fault and the fix when the proxy %s", async (_name, fault, failed, advice) => {
  proxy.fault = fault;
  expect(await diagnose()).toMatchObject({ code: 1, failed, said: expect.stringContaining(advice) });
});

it("finds a proxy that buffers streams", async () => {
  proxy.fault = { buffers: true };
  const found = await diagnose(admin.mcpUrl(), ["--timeout", "4"]);
  expect(found).toMatchObject({ code: 1, failed: ["stream"], said: expect.stringContaining("proxy_buffering off") });
});

it("finds a PUBLIC_URL that is not the address typed, by its port or by its name", async () => {
  const named = await product.addReplica({ PUBLIC_URL: "https://countersign.example" });
  for (const [{ url }, failed] of [
    [product.replicas[0], ["resource_metadata", "issuer_metadata"]],
    [named, ["reach"]],
  ]) {
    const found = await diagnose(admin.mcpUrl(url), ["--no-sign-in"]);
    expect(found).toMatchObject({ code: 1, failed, said: expect.stringContaining(`PUBLIC_URL=${url}`) });
  }
});

it("tells a closed port, a port without TLS and a bad token apart", async () => {
  expect((await diagnose(`http://127.0.0.1:${await freePort()}`)).said).toContain("ECONNREFUSED");
  expect((await diagnose(proxy.origin.replace("http", "https"))).said).toContain("does not speak TLS");
  const found = await diagnose(admin.mcpUrl(), [], "stale-token");
  expect(found).toMatchObject({ code: 1, failed: ["sign_in"], unchecked: ["stream"] });
});

it("prints the server's words inert", async () => {
  proxy.fault = answering("/", 500, {}, JSON.stringify({ detail: "\u001b[2J\u009b\u202e\nok   forged" }));
  const { stdout } = await runCli(["doctor", admin.mcpUrl()]);
  expect(stdout).toContain("\\u001b[2J\\u009b\\u202e\\nok   forged");
  expect(stdout).not.toMatch(/^ok/m);
});
