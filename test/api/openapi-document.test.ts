import { beforeAll, expect, it } from "vitest";
import { OPERATIONS } from "#api";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
let described;

beforeAll(async () => {
  const { paths } = await (await fetch(`${product.origin}/api/openapi.json`)).json();
  described = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      route: `${method.toUpperCase()} ${path.replace("/api/v1", "").replace(/\{(\w+)\}/g, ":$1")}`,
      ...operation,
    })),
  );
});

it("has every operation, and no other", () => {
  expect(described.map(({ route }) => route).sort()).toEqual(Object.keys(OPERATIONS).sort());
});

it("has a schema for every JSON answer", () => {
  const notJson = [];
  for (const { route, responses } of described) {
    const successes = Object.entries(responses).filter(([status]) => status.startsWith("2"));
    expect(successes, route).toHaveLength(1);
    const [[status, { content }]] = successes;
    if (status === "204") expect(content, route).toBeUndefined();
    else if (content["application/json"]) expect(content["application/json"].schema.type, route).toBe("object");
    else notJson.push(route);
  }
  expect(notJson.sort()).toEqual([
    "GET /access/export",
    "GET /approvals/:id/bundle",
    "GET /calls/export",
    "GET /documents/:slug/content",
    "GET /drafts/:id/pdf",
    "GET /drafts/:id/xlsx",
    "GET /filings/:id/bundle",
    "GET /filings/:id/pdf",
    "GET /filings/:id/xlsx",
    "GET /ledger/export",
    "GET /providers/:name/spec",
  ]);
});

it("gives each refusal under the status that it really comes with", async () => {
  const { author, auditor, admin } = await product.tenant({ documents: false });
  const refusals = {
    "GET /approvals/:id": await author.api("GET", "/approvals/00000000-0000-4000-8000-000000000000"),
    "GET /ledger": await author.api("GET", "/ledger"),
    "PUT /documents/:slug": await author.upload("risk-register", "a", { headers: { "if-match": '"7"' } }),
    "PUT /dual-control": await admin.api("PUT", "/dual-control", { enabled: "yes" }),
    "DELETE /members/:id": await admin.api("DELETE", `/members/${await admin.id()}`),
    "POST /invitations": await auditor.api("POST", "/invitations", { email: "a@b.example", roles: ["admin"] }),
  };
  for (const [route, { status, body }] of Object.entries(refusals)) {
    const { responses } = described.find((operation) => operation.route === route);
    expect(responses[status]?.content["application/problem+json"].schema.properties.code.enum, route).toContain(
      body.code,
    );
  }
});
