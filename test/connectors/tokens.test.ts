import { expect, it, onTestFinished } from "vitest";
import { callApi } from "../support/members/person.ts";
import { useGateway } from "../support/product/gateway.ts";
import { ScriptedConnector } from "../support/upstreams/scripted-connector.ts";

const gateway = useGateway();
const { product } = gateway;
const make = (body, person = gateway.tenant.admin) => person.api("POST", "/connectors", body);

/** Everything that is stored, logged or shown about connectors. */
async function kept() {
  const tables = ["connectors", "approvals", "ledger"].map(
    (name) => `select t::text from tenant.${name} t where tenant_id = $1`,
  );
  const logs = product.replicas.map((replica) => replica.log());
  return JSON.stringify([
    await gateway.sql(tables.join(" union all ")),
    logs,
    await gateway.tenant.admin.get("/connectors"),
  ]);
}

it("is made by an admin, shown once, and good for nothing but a link", async () => {
  const { admin, author, auditor } = gateway.tenant;
  expect((await make({ name: "lab" }, author)).status).toBe(403);
  expect((await make({ name: "Lab/1" })).body.code).toBe("invalid_input");
  const { token } = (await make({ name: "lab" })).body;
  expect(token).toMatch(/^cs_connector_/);
  expect(await kept()).not.toContain(token.slice(-43));
  expect((await callApi(product.origin, token, "GET", "/me")).status).toBe(401);
  expect((await make({ name: "lab" })).status).toBe(409);

  expect((await author.api("GET", "/connectors")).status).toBe(403);
  expect((await auditor.get("/connectors")).items).toMatchObject([
    { name: "lab", createdBy: await admin.id(), connected: false, lastHeardAt: null, instances: [], servers: [] },
  ]);
  expect((await auditor.api("DELETE", "/connectors/lab")).status).toBe(403);
  expect((await admin.api("DELETE", "/connectors/lab")).status).toBe(204);
  expect((await admin.api("DELETE", "/connectors/lab")).status).toBe(404);
  const types = (await auditor.get("/ledger?limit=100")).items.map(({ type }) => type);
  expect(types).toEqual(expect.arrayContaining(["connector.created", "connector.revoked"]));
});

it("waits for a reviewer under dual control, who sees each provider that it would serve", async () => {
  const { admin, author, reviewer } = gateway.tenant;
  const stateOf = async (id: string) => (await reviewer.get(`/approvals/${id}`)).state;
  const connector = await new ScriptedConnector((await make({ name: "office" })).body.token).attach(product.origin);
  onTestFinished(() => connector.stop());
  const desk = { kind: "mcp", connector: "office", server: "desk" };
  await gateway.register("desk", desk);
  await gateway.bank("bank");
  const calls = [await gateway.approved("desk_move", {}), await gateway.approved("bank_pay", { amount: 1 })];
  expect((await admin.api("PUT", "/dual-control", { enabled: true })).status).toBe(200);
  const adding = (await admin.api("PUT", "/providers/second", desk)).body.approvalId;

  const { approvalId: replacing } = (await make({ name: "office", replace: true })).body;
  expect((await reviewer.get(`/approvals/${replacing}`)).request.subject).toMatchObject({ getsCallsTo: ["desk"] });
  expect(await admin.get("/connectors/office")).toMatchObject({
    connected: true,
    instances: [{ id: connector.instance }],
    servers: expect.arrayContaining([expect.objectContaining({ name: "desk", providers: ["desk"] })]),
  });

  // Revoking needs nobody else, and is no way around the approval.
  expect((await admin.api("DELETE", "/connectors/office")).status).toBe(204);
  expect(await stateOf(replacing)).toBe("void");
  const { code, approvalId } = (await make({ name: "office" })).body;
  expect(code).toBe("approval_required");
  expect((await reviewer.get(`/approvals/${approvalId}`)).title).toContain("which will get the calls to desk");
  await reviewer.decide(approvalId, "approve");
  expect((await author.api("POST", `/approvals/${approvalId}/run`)).body.token).toBeUndefined();
  const { token } = (await admin.api("POST", `/approvals/${approvalId}/run`)).body;
  expect(token).toMatch(/^cs_connector_/);
  expect((await admin.api("POST", `/approvals/${approvalId}/run`)).body.token).toBeUndefined();
  expect(await kept()).not.toContain(token.slice(-43));
  expect(await Promise.all([...calls, adding].map(stateOf))).toEqual(["void", "approved", "void"]);
});
