import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { Authenticator } from "../support/members/passkey.ts";
import { callApi } from "../support/members/person.ts";
import { useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
const { product } = gateway;
let serial = 0;

/** Sends a request but for its last byte. The function that it gives sends that, and gives the answer. */
async function begin(token: string, method: string, path: string, body: string, type = "application/json") {
  const headers = { authorization: `Bearer ${token}`, "content-type": type, "content-length": body.length };
  const outgoing = request(`${product.origin}/api/v1${path}`, { method, headers });
  const answered = once(outgoing, "response");
  await new Promise((written) => outgoing.write(body.slice(0, -1), written));
  // The token of a request that arrived earlier has been checked by the time that a later one is answered.
  await callApi(product.origin, token, "GET", "/me");
  return async () => {
    outgoing.end(body.slice(-1));
    return json((await answered)[0]);
  };
}

const DECIDE = "api approvals:decide";

/** Each begins a member's change, and gives how to finish it. */
const CHANGES = {
  async "a decision"(member) {
    const { body } = await gateway.tenant.author.api("POST", "/commands/bank_pay", { amount: serial });
    const { digest } = await member.get(`/approvals/${body.approvalId}`);
    const decision = JSON.stringify({ decision: "approve", digest });
    return begin(await member.apiToken(DECIDE), "POST", `/approvals/${body.approvalId}/decisions`, decision);
  },
  "an upload": async (member) =>
    begin(await member.apiToken(), "PUT", "/documents/risk-register", `Risk ${serial}`, "text/markdown"),
  "a command": async (member) =>
    begin(await member.apiToken(), "POST", "/commands/assemble_compliance_pack", '{"period": "2026-Q1"}'),
  "a write to a service": async (member) =>
    begin(await member.apiToken(), "POST", "/commands/free_pay", '{"amount": 1}'),
  async "a new passkey"(member) {
    const token = await member.apiToken(DECIDE);
    const { body: options } = await callApi(product.origin, token, "GET", "/me/passkey-options");
    const made = new Authenticator((await member.get("/me")).passkeyOrigin).create(options);
    return begin(token, "PUT", "/me/passkey", JSON.stringify(made));
  },
};

const ENDINGS = {
  "their sign-in is reset": (admin, id) => admin.api("POST", `/members/${id}/reset`),
  "they are removed": (admin, id) => admin.api("DELETE", `/members/${id}`),
  async "their grants are revoked"(admin, id) {
    for (const grant of (await admin.get("/grants?limit=200")).items)
      if (grant.memberId === id) await admin.api("DELETE", `/grants/${grant.id}`);
  },
  "they lose their roles": (admin, id) => admin.api("PUT", `/members/${id}/roles`, { roles: ["auditor"] }),
};

describe("changes that a member began, and whose bodies are finished afterwards", () => {
  it.each(Object.entries(ENDINGS))("are refused once %s", async (ending, end) => {
    const { admin, add } = gateway.tenant;
    serial += 1;
    await gateway.bank("bank");
    const service = await gateway.bank("free", {}, { effects: { "*": "write" } });
    const member = await add(`member${serial}`, ["author", "reviewer"]);
    const keepsAccess = ending === "they lose their roles";
    const finishers = {};
    for (const [name, start] of Object.entries(CHANGES))
      if (!keepsAccess || name !== "a new passkey") finishers[name] = await start(member);

    await end(admin, await member.id());
    const { entries } = await admin.get("/ledger/verification");
    for (const [name, finish] of Object.entries(finishers))
      expect((await finish()).code, name).toMatch(keepsAccess ? /^(policy_denied|not_eligible)$/ : /^unauthenticated$/);
    expect([(await admin.get("/ledger/verification")).entries, service.requests]).toEqual([entries, []]);
  });
});
