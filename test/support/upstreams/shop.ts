import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll } from "vitest";

export const HOSTILE = "\u001b[2J\u001b]0;owned\u0007\u202e";

const json = (schema) => ({ content: { "application/json": { schema } } });
const query = (name: string, schema) => ({ name, in: "query", schema });
const id = { name: "id", in: "path", required: true, schema: { type: "integer", minimum: 1 } };
const order = {
  type: "object",
  properties: {
    id: { type: "integer" },
    total: { type: "number" },
    customer: { type: "object", properties: { name: { type: "string" } } },
  },
};

function operation(operationId: string, summary: string, { parameters = [], body = undefined, answer = order }) {
  const requestBody = body && { required: true, ...json({ type: "object", ...body }) };
  return { operationId, summary, parameters, requestBody, responses: { 200: { description: "OK", ...json(answer) } } };
}

export const shopSpec = (refundSummary = "Refund an order") => ({
  openapi: "3.0.3",
  info: { title: "Shop", version: "1" },
  paths: {
    "/orders": {
      get: operation("list_orders", `List orders ${HOSTILE}`, {
        parameters: [
          query("page", { type: "integer" }),
          query("per_page", { type: "integer", maximum: 50 }),
          query("status", { type: "string", enum: ["open", "endless"] }),
        ],
        answer: { type: "array", items: order },
      }),
      post: operation("create_order", "Create an order", {
        body: {
          required: ["note"],
          properties: {
            note: { type: "string" },
            giftWrap: { type: "boolean" },
            all: { type: "boolean" },
            total: { type: "number" },
            tags: { type: "array", items: { type: "string" } },
            customer: { type: "object", properties: { name: { type: "string" }, age: { type: "integer" } } },
          },
        },
      }),
    },
    "/orders/{id}": { get: operation("get_order", "Get an order", { parameters: [id] }) },
    "/orders/{id}/refunds": {
      post: operation("refund_order", refundSummary, {
        parameters: [id],
        body: { required: ["amount"], properties: { amount: { type: "number" } } },
      }),
    },
  },
});

/** A small service with its own OAuth server. It has three pages of orders, and drops the line on a refund of order 13. */
export function useShop() {
  const shop = { url: "", spec: shopSpec(), requests: [] };
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams: asked } = new URL(request.url, shop.url);
    const body = await text(request);
    const answer = (status: number, value, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
    if (path === "/openapi.json") return answer(200, shop.spec);
    if (path === "/token")
      return answer(200, { access_token: "own-grant-token", token_type: "Bearer", expires_in: 3600 });
    if (path === "/authorize") {
      const back = new URLSearchParams({ code: "one-time", state: asked.get("state") });
      return answer(302, {}, { location: `${asked.get("redirect_uri")}?${back}` });
    }
    shop.requests.push({ method: request.method, path, headers: request.headers, body: body && JSON.parse(body) });
    if (path === "/orders/13/refunds") return request.socket.destroy();
    if (request.method === "POST") return answer(200, { id: 99 });
    if (path === "/orders/404") return answer(404, { message: `No such order ${HOSTILE}` });
    const orderOf = (number: number) => ({ id: number, total: number * 10, customer: { name: `Ada ${HOSTILE}` } });
    if (path !== "/orders") return answer(200, orderOf(Number(path.split("/")[2])));
    const page = Number(asked.get("page") ?? 1);
    if (page > 3 && asked.get("status") !== "endless") return answer(200, []);
    asked.set("page", String(page + 1));
    const more = page < 3 || asked.get("status") === "endless";
    answer(
      200,
      [orderOf(2 * page - 1), orderOf(2 * page)],
      more ? { link: `<${shop.url}/orders?${asked}>; rel="next"` } : {},
    );
  });
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    shop.url = `http://127.0.0.1:${server.address().port}`;
  });
  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });
  return shop;
}
