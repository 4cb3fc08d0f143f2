import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { WebSocket } from "ws";
import { CONNECTOR_LINK_PATH } from "#api";
import { BANK } from "../product/gateway.ts";

const SERVERS = [
  { name: "desk", kind: "mcp", perMember: false, approvedOnly: [] },
  { name: "the bank", kind: "openapi", perMember: false, approvedOnly: [] },
];
const TOOLS = ["look", "move"].map((name) => ({ name, description: name, inputSchema: { type: "object" } }));

/** Opens a link, and gives the socket or the status of the refusal. */
export function dial(origin: string, token: string): Promise<WebSocket | number> {
  const socket = new WebSocket(origin + CONNECTOR_LINK_PATH, { headers: { authorization: `Bearer ${token}` } });
  return new Promise((resolve, reject) => {
    socket.on("open", () => resolve(socket)).on("error", reject);
    socket.on("unexpected-response", (_request, response) => resolve(response.resume().statusCode));
  });
}

/** A connector that is its own servers, so that a test sees each frame and decides each answer. */
export class ScriptedConnector {
  readonly instance = randomUUID();
  readonly frames = [];
  socket: WebSocket;
  /** The code with which its last link closed. */
  closed: Promise<number>;
  /** Sees each call of a tool or an operation first. With true, it has answered, or chosen not to. */
  onCall: (frame) => boolean | undefined = () => false;

  constructor(readonly token: string) {}

  /** The requests that called a tool or an operation. */
  get calls() {
    return this.frames.filter(({ text, path }) => text?.includes('"tools/call"') || path);
  }

  /** Resolves once it is welcomed, or the link has closed. */
  async attach(origin: string) {
    const socket = await dial(origin, this.token);
    if (typeof socket === "number") throw new Error(`The link was refused with ${socket}`);
    this.socket = socket;
    this.closed = once(socket, "close").then(([code]) => code);
    socket.on("message", (message) => {
      for (const frame of JSON.parse(String(message))) {
        this.frames.push(frame);
        if (frame.type === "request") this.#serve(frame);
      }
    });
    this.send({ type: "hello", instance: this.instance, version: "test", servers: SERVERS });
    await Promise.race([once(socket, "message"), this.closed]);
    return this;
  }

  send(...frames) {
    this.socket.send(JSON.stringify(frames));
  }

  answer({ id }, body, status = 200, headers = {}) {
    const head = { type: "head", id, status, headers: { "content-type": "application/json", ...headers } };
    this.send(head, { type: "data", id, text: body ? JSON.stringify(body) : "" }, { type: "end", id });
  }

  result(frame, result, headers = {}) {
    this.answer(frame, { jsonrpc: "2.0", id: JSON.parse(frame.text).id, result }, 200, headers);
  }

  async stop() {
    if (this.socket.readyState === WebSocket.OPEN) this.send({ type: "bye" });
    await this.closed;
  }

  #serve(frame) {
    if (frame.spec) return this.answer(frame, BANK);
    if (frame.path && this.onCall(frame)) return;
    if (frame.server !== "desk") return this.answer(frame, { path: frame.path });
    const session = frame.headers["mcp-session-id"];
    if (session && !session.startsWith(this.instance)) return this.answer(frame, undefined, 500);
    if (frame.method !== "POST") return this.answer(frame, undefined, 405);
    const { id, method, params } = JSON.parse(frame.text);
    if (method === "initialize") {
      const { protocolVersion } = params;
      const result = { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "desk", version: "1" } };
      return this.result(frame, result, { "mcp-session-id": `${this.instance}.${randomUUID()}` });
    }
    if (!session || id === undefined) return this.answer(frame, undefined, session ? 202 : 400);
    if (method !== "tools/call") return this.result(frame, method === "tools/list" ? { tools: TOOLS } : {});
    if (!this.onCall(frame)) this.result(frame, { content: [{ type: "text", text: this.instance }] });
  }
}
