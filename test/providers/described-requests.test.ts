import { expect, it } from "vitest";
import { useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
const run = async (command, input = {}) =>
  (await gateway.tenant.author.api("POST", `/commands/${command}`, input)).body;
const specWith = (paths) => ({ spec: { openapi: "3.0.3", paths }, effects: { "*": "read" } });
const KEYS = [
  { in: "header", name: "X-One", value: "first-hidden" },
  { in: "header", name: "X-Two", value: "second-hidden" },
  { in: "query", name: "key", value: "third&hidden" },
];

it("sends every key in its place, to the service alone, and shows none", async () => {
  const { admin } = gateway.tenant;
  const elsewhere = await gateway.service();
  const routes = {
    "/people": () => ({ body: KEYS.map(({ value }) => encodeURIComponent(value)) }),
    "/echo": () => ({ status: 302, headers: { location: `${elsewhere.url}/there` } }),
  };
  const bank = await gateway.bank("keys", routes, { credential: { type: "keys", keys: KEYS } });
  const save = (keys) => admin.api("PUT", "/providers/keys", { kind: "openapi", credential: { type: "keys", keys } });
  const names = KEYS.map(({ value: _value, ...key }) => key);
  expect((await save(names)).status).toBe(200);
  for (const keys of [names.slice(1), [KEYS[0], names[1]], [KEYS[0], KEYS[0]], []])
    expect((await save(keys)).status).toBe(400);

  const answer = await run("keys_people", { fields: "a" });
  expect(answer.body).toEqual(["[secret]", "[secret]", "[secret]"]);
  const [sent] = bank.requestsTo("/people");
  expect(sent.headers).toMatchObject({ "x-one": "first-hidden", "x-two": "second-hidden" });
  expect(JSON.stringify(sent)).toContain("fields=a&key=third%26hidden");
  await run("keys_echo");
  expect(elsewhere.requests).toHaveLength(1);
  const logs = gateway.product.replicas.map((replica) => replica.log());
  const seen = [elsewhere.requests, await admin.get("/providers"), await admin.get("/ledger"), logs];
  expect(JSON.stringify(seen)).not.toMatch(/(first|second|third).{1,3}hidden/);
});

it("warns of a key that the description demands and the credential does not send", async () => {
  const { admin } = gateway.tenant;
  const [one, two, key] = KEYS.map(({ value: _value, ...place }) => ({ type: "apiKey", ...place }));
  const components = { securitySchemes: { one, two, key, bearer: { type: "http", scheme: "bearer" } } };
  const paths = {
    "/a": { get: {}, put: {} },
    "/either": { get: { security: [{ key: [] }, { bearer: [] }] } },
    "/open": { get: { security: [] }, put: { security: [{ key: [] }, {}] }, post: { security: [{ bearer: [] }] } },
  };
  const { url: baseUrl } = await gateway.service();
  const save = async (more) => (await admin.api("PUT", "/providers/wants", { kind: "openapi", baseUrl, ...more })).body;
  const spec = { openapi: "3.0.3", components, paths, security: [{ one: [], two: [] }] };
  expect((await save({ spec })).credentialWarnings).toEqual([
    expect.stringContaining("For 2 operations, the description demands the header X-One and the header X-Two. No cred"),
    expect.stringContaining("1 operation, the description demands the query parameter key, or the header Authoriz"),
  ]);
  const warnings = async (credential) => (await save({ credential })).credentialWarnings;
  expect(await warnings({ type: "header", value: "Bearer x" })).toEqual([expect.stringContaining("X-Two. The stored")]);
  expect(await warnings({ type: "keys", keys: KEYS.slice(1) })).toEqual([expect.stringContaining("X-One")]);
  expect(await warnings({ type: "keys", keys: [{ ...KEYS[0], name: "x-one" }, ...KEYS.slice(1)] })).toEqual([]);
  expect(await save({ spec: { ...spec, security: [] }, credential: null })).toMatchObject({
    credentialWarnings: [expect.stringContaining("query parameter key")],
    changeDigest: null,
  });
});

it("does not ask for a token that is stored, and still takes one", async () => {
  const parameters = [{ name: "token", in: "header", required: true }];
  const credential = { type: "header", value: "Bearer stored" };
  await gateway.bank("chat", {}, { ...specWith({ "/me": { get: { operationId: "me", parameters } } }), credential });
  expect([(await run("chat_me")).status, (await run("chat_me", { token: "x" })).status]).toEqual([200, 200]);
});

it("sends a multipart body that is described as a list of files as files", async () => {
  const content = { "multipart/form-data": { schema: { type: "array", items: { type: "object" } } } };
  const paths = { "/files": { post: { operationId: "attach", requestBody: { content } } } };
  const service = await gateway.bank("issues", {}, specWith(paths));
  await run("issues_attach", {
    file: [{ base64: btoa("one"), filename: "a.txt" }, "two"],
    other: { base64: btoa("3") },
  });
  const [{ text }] = service.requestsTo("/files");
  expect(text).toMatch(/name="file"; filename="a.txt"\r\n.*\r\n\r\none\r\n/);
  expect(text).toMatch(/name="file"; filename="file"\r\n.*\r\n\r\ntwo\r\n/);
  expect(text).toMatch(/name="other"; filename="other"\r\n.*\r\n\r\n3\r\n/);
});

it("pages as an admin says, and holds no definition back for it", async () => {
  const { admin } = gateway.tenant;
  await gateway.bank("paged", { "/people": () => ({ body: { rows: [1], resume: "t" } }) });
  const set = (paging) => admin.api("PATCH", "/providers/paged", { paging });
  const paging = { parameter: "fields", next: "body.resume" };
  expect((await set({ ...paging, next: "resume" })).status).toBe(400);
  expect((await set(paging)).body).toMatchObject({ paging, changeDigest: null });
  expect((await run("paged_people")).next).toEqual({ fields: "t" });
  await set(null);
  expect(await run("paged_people")).not.toHaveProperty("next");
});

it("writes nested parts, a demanded header and a port as their descriptions say", async () => {
  const body = (type, properties, more = {}) => ({ content: { [type]: { schema: { properties }, ...more } } });
  const upload = {
    operationId: "upload",
    description: "The request must have a `X-Atlassian-Token: no-check` header.",
    requestBody: body("multipart/form-data", { link: {} }, { encoding: { link: { style: "deepObject" } } }),
  };
  const ports = { type: "array", items: { type: "string", format: "int-or-string" } };
  const expose = { operationId: "expose", requestBody: body("application/json", { ports }) };
  const service = await gateway.bank("odd", {}, specWith({ "/upload": { post: upload }, "/expose": { post: expose } }));
  await run("odd_upload", { link: { create: true, tags: ["a"] } });
  await run("odd_expose", { ports: [8080, "http"] });
  const [uploaded, exposed] = service.requests;
  expect(uploaded.text).toMatch(/name="link\[create\]"\r\n\r\ntrue\r\n.*name="link\[tags\]\[0\]"\r\n\r\na\r\n/s);
  expect([uploaded, exposed].map(({ headers }) => headers["x-atlassian-token"])).toEqual(["no-check", undefined]);
  expect(exposed.text).toBe('{"ports":[8080,"http"]}');
});
