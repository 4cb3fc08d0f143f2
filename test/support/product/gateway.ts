import { afterAll, beforeAll, expect } from "vitest";
import { startHttpService } from "../upstreams/http-service.ts";
import { McpUpstream } from "../upstreams/mcp-upstream.ts";
import { useOwnProduct, useProduct } from "./product.ts";
import { GATEWAY_ENV } from "./replica.ts";

const query = (name: string) => ({ name, in: "query", schema: { type: "string" } });
const body = (properties) => ({
  content: { "application/json": { schema: { type: "object", required: ["amount"], properties } } },
});

/** Two reads and a write. */
export const BANK = {
  openapi: "3.0.3",
  info: { title: "Bank", version: "1" },
  paths: {
    "/people": {
      get: { operationId: "people", summary: "List people", parameters: [query("fields"), query("salary")] },
    },
    "/echo": { get: { operationId: "echo" } },
    "/payments": {
      post: {
        operationId: "pay",
        summary: "Make a payment",
        requestBody: body({ amount: { type: "number" }, to: { type: "array", items: { type: "string" } } }),
      },
    },
  },
};

/** A new tenant on the shared product, and ways to put services behind it. */
export const useGateway = () => gatewayOn(useProduct());

/** The same on a product of the file's own. */
export const useOwnGateway = (replicas = 2) => gatewayOn(useOwnProduct({ replicas, env: GATEWAY_ENV }));

function gatewayOn(product) {
  const started = [];
  const gateway = {
    product,
    tenant: undefined,
    /** SQL as the superuser, in which $1 is the tenant's id. */
    sql: (text: string, values = []) => product.sql(text, [gateway.tenant.id, ...values]),
    async register(name: string, registration, admin = gateway.tenant.admin) {
      const { status, body } = await admin.api("PUT", `/providers/${name}`, registration);
      expect(status, JSON.stringify(body)).toBe(200);
      return body;
    },
    async service(routes = {}) {
      const service = await startHttpService(routes);
      started.push(service);
      return service;
    },
    async bank(name: string, routes = {}, settings = {}) {
      const service = await gateway.service(routes);
      await gateway.register(name, { kind: "openapi", spec: BANK, baseUrl: service.url, ...settings });
      return service;
    },
    async upstream(options) {
      const upstream = await McpUpstream.start(options);
      started.push(upstream);
      return upstream;
    },
    /** Opens a request by calling, and has it approved. */
    async approved(command: string, input, { author, reviewer } = gateway.tenant) {
      const { body } = await author.api("POST", `/commands/${command}`, input);
      expect(body.code, JSON.stringify(body)).toBe("approval_required");
      expect((await reviewer.decide(body.approvalId, "approve")).body.state).toBe("approved");
      return body.approvalId;
    },
  };
  beforeAll(async () => {
    gateway.tenant = await product.tenant({ documents: false });
  });
  afterAll(() => Promise.all(started.map((one) => one.stop())));
  return gateway;
}
