import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { fileURLToPath } from "node:url";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { vi } from "vitest";
import { WebSocketServer } from "ws";
import { APPROVAL_STATEMENT_TYPE } from "#api";
import { launchConnector } from "./connector.ts";

export const SCRIPTED_STDIO = fileURLToPath(new URL("../upstreams/scripted-stdio.mjs", import.meta.url));
export const scripted = (settings = {}) => ({ command: process.execPath, args: [SCRIPTED_STDIO], ...settings });
export const TOKEN = "token-of-the-connector";

/** The gateway's end of a link, for sending a connector what a real gateway never would. */
export async function startStandInGateway(certificate?) {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const jwks = JSON.stringify({ keys: [{ ...(await exportJWK(publicKey)), kid: "one" }] });
  const serve = (_request, response) => response.end(jwks);
  const server = certificate ? createSecureServer(certificate, serve) : createServer(serve);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `${certificate ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  const exchanges = [];
  const connectors = [];
  const sockets = new WebSocketServer({
    server,
    verifyClient: ({ req }) => req.headers.authorization === `Bearer ${TOKEN}`,
  });
  const send = (frame) => gateway.socket.send(JSON.stringify([frame]));
  sockets.on("connection", (socket) => {
    gateway.socket = socket;
    socket.on("message", (message) => {
      gateway.received += message;
      for (const frame of JSON.parse(message)) {
        if ("id" in frame) exchanges[frame.id].take(frame);
        else if (frame.type === "hello") {
          gateway.hello = frame;
          send({ type: "welcome", issuer: url, tenant: gateway.tenant, connector: "office" });
        }
      }
    });
  });

  const gateway = {
    url,
    tenant: { id: randomUUID(), slug: "acme" },
    socket: undefined,
    hello: undefined,
    /** All that connectors have sent. */
    received: "",

    launch(file, env = {}, token = TOKEN) {
      connectors.push(launchConnector(url, token, file, env));
      return connectors.at(-1);
    },
    async connect(file, env = {}) {
      const connector = gateway.launch(file, env);
      await connector.connected();
      return connector;
    },

    /** Starts an exchange. `done` resolves once it is over. */
    open(request) {
      const id = exchanges.length;
      let over: (answer) => void;
      const answer = {
        bytes: Buffer.alloc(0),
        done: new Promise((resolve) => {
          over = resolve;
        }),
        messages: () =>
          (String(answer.bytes).match(/^(data: )?\{.*/gm) ?? []).map((line) => JSON.parse(line.replace("data: ", ""))),
        next: (method) =>
          vi.waitUntil(() => answer.messages().find((one) => one.method === method), { timeout: 20_000, interval: 5 }),
        value: () => JSON.parse(answer.messages().at(-1).result.content[0].text),
        abort: () => send({ type: "abort", id }),
        take({ type, text, base64, ...rest }) {
          if (type === "data")
            answer.bytes = Buffer.concat([answer.bytes, Buffer.from(text ?? base64, text ? "utf8" : "base64")]);
          else Object.assign(answer, rest);
          if (type === "end" || type === "refused") over(answer);
        },
      };
      exchanges.push(answer);
      send({ type: "request", id, method: "POST", path: "", headers: {}, ...request });
      return answer;
    },

    /** Speaks MCP to a server as one member: with no session, or in one after `initialized`. */
    client(server, member?) {
      const headers = {};
      const open = (request) =>
        gateway.open({ server, member, ...request, headers: { ...headers, ...request.headers } });
      const post = (message, extra?) => open({ text: JSON.stringify({ jsonrpc: "2.0", ...message }), headers: extra });
      const start = (name, input = {}, params = {}, extra?) =>
        post({ id: 1, method: "tools/call", params: { name, arguments: input, ...params } }, extra);
      const client = {
        ...{ headers, open, post, start },
        call: (...given) => start(...given).done,
        value: async (...given) => (await start(...given).done).value(),
        async initialized() {
          const { headers: answered, reason } = await post({ id: 0, method: "initialize", params: {} }).done;
          if (reason) throw new Error(reason);
          headers["mcp-session-id"] = answered["mcp-session-id"];
          return client;
        },
      };
      return client;
    },

    sign({ server, ...claims }, { typ = APPROVAL_STATEMENT_TYPE, key = privateKey } = {}) {
      const iat = Math.floor(Date.now() / 1000);
      return new SignJWT({
        ...{ iss: url, aud: `connector://office/${server}`, iat, exp: iat + 60, tenant: gateway.tenant },
        ...{ request: randomUUID(), process: gateway.hello.instance, approvers: [{ id: randomUUID(), email: null }] },
        ...claims,
      })
        .setProtectedHeader({ alg: "ES256", kid: "one", typ })
        .sign(key);
    },

    async stop() {
      await Promise.all(connectors.map((connector) => connector.stop()));
      server.close();
      server.closeAllConnections();
    },
  };
  return gateway;
}
