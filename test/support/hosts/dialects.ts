/** The name under which each host knows the gateway. */
export const SERVER = "countersign";

const textIn = (content): string =>
  typeof content === "string" ? content : (content ?? []).map(({ text }) => text).join("\n");
const unprefixed = (tools, prefix: string) =>
  Object.fromEntries(
    tools.flatMap(([name, schema]) => (name.startsWith(prefix) ? [[name.slice(prefix.length), schema]] : [])),
  );

let ids = 0;

// A dialect reads a request to a model's vendor: whether it is a turn of the conversation, the gateway's `tools` in it
// by name, and the last tool's `result`. It writes the events of an answer that makes a `call`, or has a `text` to say.

const responseOf = (item) => [
  { type: "response.created", response: { id: `resp_${++ids}` } },
  { type: "response.output_item.done", item },
  { type: "response.completed", response: { id: `resp_${ids}` } },
];

const RESPONSES = {
  isTurn: ({ input }) => Boolean(input),
  result: ({ input }) => textIn(input.findLast(({ type }) => type?.endsWith("call_output"))?.output),
  say: (text: string) => responseOf({ type: "message", role: "assistant", content: [{ type: "output_text", text }] }),
};

/** OpenAI's Responses, where the model first searches for tools. */
export const TOOL_SEARCH = {
  ...RESPONSES,
  findTools: () =>
    responseOf({
      type: "tool_search_call",
      call_id: `call_${++ids}`,
      execution: "client",
      arguments: { query: SERVER, limit: 100 },
    }),
  tools({ input }) {
    const found = input.findLast(({ type }) => type === "tool_search_output").tools;
    const tools = found.filter(({ name }) => name === `mcp__${SERVER}`).flatMap((namespace) => namespace.tools);
    return Object.fromEntries(tools.map(({ name, parameters }) => [name, parameters]));
  },
  call: (name: string, input) =>
    responseOf({
      type: "function_call",
      call_id: `call_${++ids}`,
      namespace: `mcp__${SERVER}`,
      name,
      arguments: JSON.stringify(input),
    }),
};

const exec = (input: string) => responseOf({ type: "custom_tool_call", call_id: `call_${++ids}`, name: "exec", input });

/** OpenAI's Responses, where the model writes JavaScript that calls the tools, and knows them by their declarations. */
export const CODE_MODE = {
  ...RESPONSES,
  findTools: () =>
    exec(`// @exec: {"max_output_tokens": 50000}
      text(JSON.stringify(ALL_TOOLS.map(({ name, description }) => [name, description.split("declare const").pop()])))`),
  tools: (body) => unprefixed(JSON.parse(/^\[\[.*/m.exec(RESPONSES.result(body))[0]), `mcp__${SERVER}__`),
  call: (name: string, input) =>
    exec(`const result = await tools.mcp__${SERVER}__${name}(${JSON.stringify(input)});
      text(result.structuredContent ?? result.content[0].text);`),
};

const candidateOf = (part) => [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];

export const GEMINI = {
  isTurn: ({ tools }) => tools?.length > 0,
  tools: ({ tools }) =>
    unprefixed(
      tools.flatMap((tool) => tool.functionDeclarations ?? []).map((one) => [one.name, one.parametersJsonSchema]),
      `mcp_${SERVER}_`,
    ),
  result({ contents }) {
    const { response } = contents
      .flatMap(({ parts }) => parts)
      .findLast((part) => part.functionResponse).functionResponse;
    return response.output ?? response.error;
  },
  call: (name: string, args) => candidateOf({ functionCall: { name: `mcp_${SERVER}_${name}`, args } }),
  say: (text: string) => candidateOf({ text }),
};

const chunksOf = (delta, finish_reason: string) => [
  { id: `chat_${++ids}`, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
  { id: `chat_${ids}`, choices: [{ index: 0, delta: {}, finish_reason }] },
];

export const CHAT_COMPLETIONS = {
  isTurn: ({ tools }) => tools?.length > 0,
  tools: ({ tools }) =>
    unprefixed(
      tools.map((tool) => [tool.function.name, tool.function.parameters]),
      `${SERVER}_`,
    ),
  result: ({ messages }) => textIn(messages.findLast(({ role }) => role === "tool").content),
  call(name: string, input) {
    const called = { name: `${SERVER}_${name}`, arguments: JSON.stringify(input) };
    return chunksOf(
      { tool_calls: [{ index: 0, id: `call_${++ids}`, type: "function", function: called }] },
      "tool_calls",
    );
  },
  say: (content: string) => chunksOf({ content }, "stop"),
};
