// A stdio server whose tools do what a connector must cope with. With REVISION it speaks only 2026.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { REVISION, JOURNAL } = process.env;
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const heard = [];
const held = [];
const answers = new Map();
const ask = (method, params) =>
  new Promise((resolve) => {
    const id = `question ${answers.size}`;
    answers.set(id, resolve);
    send({ id, method, params });
  });

const TOOLS = {
  about: () => text({ pid: process.pid, env: process.env, args: process.argv.slice(2), cwd: process.cwd() }),
  heard: () => text(heard),
  write: (_params, line) => text(line),
  confirm: ({ requestState }) =>
    requestState
      ? text("confirmed")
      : { resultType: "input_required", requestState: "1", inputRequests: { sure: { method: "elicitation/create" } } },
  noise() {
    console.error(`to the log \u001b[2J${process.env.API_KEY}`);
    process.stdout.write('Ready.\n{"level":30,"id":2}\n\nLoading...');
    return text("after noise");
  },
  large: ({ arguments: { chars } }) => text("é".repeat(chars)),
  crash: () => process.exit(3),
  helper: () => text(spawn("sleep", ["60"], { stdio: "ignore" }).pid),
  hold({ _meta, arguments: { label } }) {
    send({
      method: "notifications/progress",
      params: { progressToken: _meta.progressToken, progress: 1, message: label },
    });
    return new Promise((resolve) => held.push(() => resolve(text(label))));
  },
  async ask({ arguments: { method = "elicitation/create" } }) {
    send({ method: "notifications/message", params: { level: "info", data: "asking" } });
    return text(await ask(method, { message: "Sure?" }));
  },
  change() {
    send({ method: "notifications/resources/updated", params: { uri: "test://one" } });
    send({ method: "notifications/tools/list_changed" });
    return text("changed");
  },
};

const capabilities = { tools: { listChanged: true } };
const METHODS = {
  ...(REVISION
    ? { "server/discover": () => ({ supportedVersions: [REVISION], capabilities }) }
    : { initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities }) }),
  "tools/list": () => ({ tools: Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: "object" } })) }),
  "tools/call": (params, line) => TOOLS[params.name](params, line),
  "resources/subscribe": () => ({}),
  "prompts/list": () => ({ released: held.splice(0).map((release) => release()).length }),
};

createInterface(process.stdin).on("line", async (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  heard.push({ id, method, params });
  if (JOURNAL && method === "tools/call") appendFileSync(JOURNAL, `${params.name}\n`);
  if (!method) answers.get(id)(result ?? { error });
  else if (method === "subscriptions/listen") {
    const _meta = { "io.modelcontextprotocol/subscriptionId": id };
    send({ method: "notifications/subscriptions/acknowledged", params: { _meta } });
  } else if (METHODS[method]) send({ id, result: await METHODS[method](params, line) });
  else if (id !== undefined) send({ id, error: { code: -32601, message: "Method not found" } });
});
