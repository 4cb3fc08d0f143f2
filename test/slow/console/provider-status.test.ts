import { describe, expect, it } from "vitest";
import { accessibilityFaults, button, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { BANK, useGateway } from "../../support/product/gateway.ts";

const gateway = useGateway();
const open = useConsole();
const KEY = { type: "header", name: "X-Api-Key", value: "first-key" };
const EVERYONE = { name: "everyone", access: "allow" };

const admin = (method: string, path: string, body?) => gateway.tenant.admin.api(method, path, body);
const check = async (name: string) => (await admin("POST", `/providers/${name}/check`)).body.health;
const healthOf = async (name: string) => (await admin("GET", `/providers/${name}`)).body.health;

async function visit(path: string) {
  const page = await open(`${gateway.product.origin}/t/${gateway.tenant.slug}/${path}`);
  await signInAs(page, gateway.tenant.admin);
  return page;
}

describe("an OpenAPI service's health", () => {
  it("is unknown until it is tried, and then follows what its base address answers to the credential", async () => {
    const service = await gateway.bank("probed", {}, { credential: KEY });
    expect(await healthOf("probed")).toBeNull();
    const states = {};
    for (const status of [200, 401, 403, 404, 500, 501, 503, 204]) {
      service.routes["/"] = () => ({ status });
      states[status] = (await check("probed")).state;
    }
    expect(states).toEqual({
      ...{ 200: "healthy", 204: "healthy" },
      ...{ 401: "failing", 500: "failing", 503: "failing" },
      ...{ 403: "unconfirmed", 404: "unconfirmed", 501: "unconfirmed" },
    });
    const sent = service.requests.map(({ method, path, headers }) => `${method} ${path} ${headers["x-api-key"]}`);
    expect(new Set(sent)).toEqual(new Set(["HEAD / first-key"]));

    await gateway.register("probed", { kind: "openapi", credential: { ...KEY, value: "second-key" } });
    expect(await healthOf("probed")).toBeNull();
  });

  it("stays failing after a call's 500, whatever its base address says, until a call works", async () => {
    const service = await gateway.bank("called", { "/echo": () => ({ status: 500 }) });
    await admin("POST", "/commands/called_echo", {});
    expect(await check("called")).toMatchObject({ state: "failing", source: "call", ok: false });
    service.routes["/echo"] = () => ({ body: {} });
    await admin("POST", "/commands/called_echo", {});
    await expect.poll(() => healthOf("called")).toMatchObject({ state: "healthy", source: "call" });
  });

  it("is not probed where an admin has said that reading the base address has an effect", async () => {
    const spec = { ...BANK, paths: { "/": { get: { operationId: "fire" } } } };
    const service = await gateway.bank("trigger", {}, { spec, effects: { fire: "consequential" } });
    expect([(await check("trigger")).state, service.requests]).toEqual(["unconfirmed", []]);
  });

  it("is shown with when it was last known, and not at all once the provider is removed", async () => {
    const service = await gateway.bank("shown", { "/": () => ({ status: 401 }) }, { credential: KEY });
    const page = await visit("providers/shown");
    await sees(page, "Not checked");
    await button(page, "Check now").click();
    await sees(page, "shown refused its credential");
    expect(await page.getByText("Healthy").count()).toBe(0);
    expect(await accessibilityFaults(page)).toEqual([]);
    delete service.routes["/"];
    await button(page, "Check now").click();
    await sees(page, "Healthy");
    await sees(page, "Last known from a check on");

    await button(page, "Remove").click();
    await button(page, "Remove the provider").click();
    await page.waitForURL(/providers$/);
    await page.goBack();
    await sees(page, /no such provider|not found|could not be/i);
    expect(await page.getByText("Healthy").count()).toBe(0);
  });
});

it("says that a verdict with no input checked no argument, and gives the new policy's verdict once that is saved", async () => {
  const cap = { name: "cap", commands: ["judged_people"], require: "input.salary != 'all'" };
  await gateway.bank("judged", {}, { policy: { rules: [EVERYONE, cap] } });
  const page = await visit("providers/judged");
  await page.getByLabel("Command name").fill("judged_people");
  await button(page, "Explain").click();
  await sees(page, "May be allowed");
  await sees(page, /arguments went unchecked.*"cap"/);

  await page.getByLabel("Input").fill('{"salary": "mine"}');
  await page.getByText("May be allowed").waitFor({ state: "detached" });
  await button(page, "Explain").click();
  const allowed = page.getByText("Allowed", { exact: true });
  await allowed.waitFor();
  await page.getByLabel("Rules").fill("rules:\n  - name: nobody\n    access: deny\n");
  await button(page, "Save the policy").click();
  await page.getByText("Denied", { exact: true }).waitFor();
  expect(await allowed.count()).toBe(0);
});

it("changes a credential while the description's URL is down, unless the service refuses the new one", async () => {
  const service = await gateway.service({ "/spec": () => ({ body: BANK }) });
  const place = { kind: "openapi", spec: `${service.url}/spec`, baseUrl: service.url };
  await gateway.register("rotated", { ...place, credential: KEY });
  const rotate = (value: string) => admin("PUT", "/providers/rotated", { ...place, credential: { ...KEY, value } });

  service.routes["/spec"] = () => ({ status: 503 });
  expect((await rotate("second-key")).body).toMatchObject({
    commandCount: 3,
    changeDigest: null,
    health: { state: "failing", problem: expect.stringContaining("503") },
  });
  service.routes["/spec"] = () => ({ status: 401 });
  expect((await rotate("mistyped-key")).body.detail).toContain("refused its credential");
  await admin("POST", "/commands/rotated_echo", {});
  expect(service.requestsTo("/echo")[0].headers["x-api-key"]).toBe("second-key");
});

it("offers a connection only to members whom the policy allows something", async () => {
  const { author, reviewer, slug } = gateway.tenant;
  const { url } = await gateway.service();
  const credential = { type: "oauth", authorizationUrl: `${url}/a`, tokenUrl: `${url}/t`, clientId: "gateway" };
  await gateway.register("personal", { kind: "openapi", spec: BANK, baseUrl: url, credential, roles: ["author"] });
  const begin = async (person) => (await person.api("POST", "/connections/personal/authorization")).status;
  expect((await author.get("/connections")).items).toEqual([{ provider: "personal", connected: false, usable: true }]);
  expect([(await reviewer.get("/connections")).items, await begin(reviewer), await begin(author)]).toEqual([
    [],
    403,
    200,
  ]);

  const page = await open(`${gateway.product.origin}/t/${slug}/account`);
  await signInAs(page, reviewer);
  await sees(page, "No provider that you may use takes your own account.");
});

it("says beside the credential which API key the description demands", async () => {
  const components = { securitySchemes: { k: { type: "apiKey", in: "query", name: "app_key" } } };
  await gateway.bank("wanting", {}, { spec: { ...BANK, components, security: [{ k: [] }] }, credential: KEY });
  const page = await visit("providers/wanting");
  await page.getByText("the description demands the query parameter app_key").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
});
