import { setTimeout as sleep } from "node:timers/promises";
import { BOTH, form, McpUpstream, ROOTS, rpcError, said, sample } from "../upstreams/mcp-upstream.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const WAV = "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQIAAAAAAA==";

const text = (text: string) => ({ type: "text", text });
const image = { type: "image", data: PNG, mimeType: "image/png" };
const embedded = (uri: string, text: string) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text } });
const giving = (...content) => ({ run: () => ({ content }) });
const messages = (...contents) => ({ messages: contents.map((content) => ({ role: "user", content })) });
const taking = (name: string) => ({ type: "object", properties: { [name]: { type: "string" } }, required: [name] });
const required = (...names: string[]) => names.map((name) => ({ name, description: name, required: true }));
const asking = (questions, state?: string) => ({
  run: async (_, call) => said(`${state ? "state-ok " : ""}${JSON.stringify(await call.ask(questions, state))}`),
});
/** A tool that sends its question as a request of its own, which 2026 has no way to do. */
const askingAsIn2025 = ({ run, ...definition }) => ({
  ...definition,
  run: (args, call) => (call.session ? run(args, call) : said("This client cannot be sent requests.")),
});
const titled = (...titles: string[]) => titles.map((title, index) => ({ const: `value${index + 1}`, title }));
const OPTIONS = { type: "string", enum: ["option1", "option2", "option3"] };
const confirm = form("Please confirm", { ok: { type: "boolean" } });
const user_name = form("What is your name?");

async function logs(_, call) {
  for (const step of ["execution started", "processing data", "execution completed"])
    await call.log("info", `Tool ${step}`);
  return said("Logged.");
}

const tools = {
  test_simple_text: giving(text("This is a simple text response for testing.")),
  test_image_content: giving(image),
  test_audio_content: giving({ type: "audio", data: WAV, mimeType: "audio/wav" }),
  test_embedded_resource: giving(embedded("test://embedded-resource", "This is an embedded resource content.")),
  test_multiple_content_types: giving(text("Three kinds:"), image, embedded("test://mixed-content-resource", "123")),
  test_error_handling: {
    run: () => ({ ...said("This tool intentionally returns an error for testing"), isError: true }),
  },
  test_tool_with_logging: { run: logs },
  test_logging_tool: { run: logs },
  test_tool_with_progress: {
    async run(_, call) {
      for (const done of [0, 50, 100]) await call.progress(done, 100);
      return said("Done.");
    },
  },
  test_sampling: {
    inputSchema: taking("prompt"),
    run: async ({ prompt }, call) => said(`LLM response: ${(await call.ask({ a: sample(prompt) })).a.content.text}`),
  },
  test_elicitation: {
    inputSchema: taking("message"),
    async run({ message }, call) {
      const { a } = await call.ask({ a: form(message, { username: { type: "string" }, email: { type: "string" } }) });
      return said(`User response: ${JSON.stringify(a)}`);
    },
  },
  test_elicitation_sep1034_defaults: asking({
    defaults: form("Check these", {
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    }),
  }),
  test_elicitation_sep1330_enums: asking({
    enums: form("Choose", {
      untitledSingle: OPTIONS,
      titledSingle: { type: "string", oneOf: titled("First Option", "Second Option", "Third Option") },
      legacyEnum: { type: "string", enum: ["opt1", "opt2", "opt3"], enumNames: ["One", "Two", "Three"] },
      untitledMulti: { type: "array", items: OPTIONS },
      titledMulti: { type: "array", items: { anyOf: titled("First Choice", "Second Choice", "Third Choice") } },
    }),
  }),
  test_x_mcp_header: {
    inputSchema: { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } },
    run: ({ region }) => said(`In ${region}`),
  },
  test_missing_capability: asking({ answer: sample("Anything") }),
  test_streaming_elicitation: giving(text("Nothing came before this.")),
  test_input_required_result_elicitation: asking({ user_name }),
  test_input_required_result_sampling: asking({ capital_question: sample("What is the capital of France?") }),
  test_input_required_result_list_roots: asking({ client_roots: ROOTS }),
  test_input_required_result_request_state: asking({ confirm }, "asked"),
  test_input_required_result_multiple_inputs: asking(
    { user_name, greeting: sample("Greet"), client_roots: ROOTS },
    "3",
  ),
  test_input_required_result_multi_round: {
    async run(_, call) {
      if (call.state !== "round-2") await call.ask({ step1: user_name }, "round-1");
      return said(JSON.stringify(await call.ask({ step2: form("Colour?", { color: { type: "string" } }) }, "round-2")));
    },
  },
  test_input_required_result_tampered_state: {
    run(args, call) {
      if (call.state !== undefined && call.state !== "signed") throw rpcError(-32602, "The state was changed");
      return asking({ confirm }, "signed").run(args, call);
    },
  },
  test_input_required_result_capabilities: {
    run(args, call) {
      const { sampling, elicitation } = call.meta["io.modelcontextprotocol/clientCapabilities"];
      return asking({ ...(sampling && { greeting: sample("Greet") }), ...(elicitation && { user_name }) }).run(
        args,
        call,
      );
    },
  },
};

for (const name of ["sampling", "elicitation", "elicitation_sep1034_defaults", "elicitation_sep1330_enums"])
  tools[`test_${name}`] = askingAsIn2025(tools[`test_${name}`]);

const asTask = (work) => ({ run: (args, call) => call.task((task) => work(task, args)) });

const taskTools = {
  greet: { inputSchema: taking("name"), run: ({ name }) => said(`Hello, ${name}!`) },
  slow_compute: {
    run({ seconds }, call) {
      const compute = ({ signal }) => sleep(seconds * 1000, said("Computed."), { signal });
      return call.takesTasks ? call.task(compute) : compute(call);
    },
  },
  failing_job: asTask(() => sleep(200, { ...said("The job failed."), isError: true })),
  protocol_error_job: asTask(() => Promise.reject(rpcError(-32603, "The job broke down."))),
  confirm_delete: asTask(async (task) => said(JSON.stringify(await task.requireInput({ confirm })))),
  multi_input: asTask(async (task) => said(JSON.stringify(await task.requireInput({ confirm, user_name })))),
  test_tool_with_task: {
    async run(_, call) {
      const answers = await call.ask({ user_name });
      return call.task(() => said(`Hello, ${answers.user_name.content.name}!`));
    },
  },
};

const prompts = {
  test_simple_prompt: { description: "Simple", run: () => messages(text("This is a simple prompt for testing.")) },
  test_prompt_with_arguments: {
    description: "With arguments",
    arguments: required("arg1", "arg2"),
    run: ({ arg1, arg2 }) => messages(text(`Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`)),
  },
  test_prompt_with_embedded_resource: {
    description: "With a resource",
    arguments: required("resourceUri"),
    run: ({ resourceUri }) =>
      messages(embedded(resourceUri, "Embedded resource content for testing."), text("Use it.")),
  },
  test_prompt_with_image: { description: "With an image", run: () => messages(image, text("Analyze the image.")) },
  test_input_required_result_prompt: {
    description: "With a question",
    async run(_, call) {
      const answers = await call.ask({ user_context: form("What context?", { context: { type: "string" } }) });
      return messages(text(answers.user_context.content.context));
    },
  },
};

const resources = {
  "test://static-text": { description: "Text", mimeType: "text/plain", text: "This is the static text resource." },
  "test://static-binary": { description: "An image", mimeType: "image/png", blob: PNG },
  "test://watched-resource": { description: "Watched", mimeType: "text/plain", text: "Watch this." },
};

const template = {
  uriTemplate: "test://template/{id}/data",
  name: "data",
  read(uri: string) {
    const id = /^test:\/\/template\/(\w+)\/data$/.exec(uri)?.[1];
    return id && { mimeType: "application/json", text: JSON.stringify({ id, data: `Data for ID: ${id}` }) };
  },
};

/** The server that the scenarios of the official conformance suite describe, in both eras at one address. */
export async function startConformanceUpstream() {
  const upstream = await McpUpstream.start({
    era: BOTH,
    hasTasks: true,
    tools: Object.assign(tools, taskTools),
    prompts,
    resources,
    templates: [template],
  });
  for (const kind of ["tool", "prompt"]) {
    tools[`test_trigger_${kind}_change`] = {
      run() {
        upstream.announce(`${kind}s`);
        return said("Announced.");
      },
    };
  }
  return upstream;
}
