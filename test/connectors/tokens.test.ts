import { expect, it } from "vitest";
import { callApi } from "../support/members/person.ts";
import { useGateway } from "../support/product/gateway.ts";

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
