import { startHttpService } from "./http-service.ts";

/** A text, a value to answer as JSON, or `{tool, input}` to call a tool. */
type Turn = string | object;

function messageOf(turn: Turn, id: number) {
  if (!turn.tool) return { role: "assistant", content: typeof turn === "string" ? turn : JSON.stringify(turn) };
  const call = {
    id: `call_${id}`,
    type: "function",
    function: { name: turn.tool, arguments: JSON.stringify(turn.input) },
  };
  return { role: "assistant", content: null, tool_calls: [call] };
}

/** An endpoint on loopback that speaks OpenAI's chat completions and responses, and Anthropic's messages, and answers from `script` in order. */
export async function startModel(script: Turn[] = []) {
  const requests = [];
  const next = ({ text }) => {
    requests.push(JSON.parse(text));
    return script.shift();
  };
  const service = await startHttpService({
    "/v1/chat/completions": (request) => {
      const turn = next(request);
      if (turn === undefined)
        return { status: 400, body: { error: { message: `No turn is left for ${request.headers.authorization}` } } };
      const choice = {
        index: 0,
        message: messageOf(turn, requests.length),
        finish_reason: turn.tool ? "tool_calls" : "stop",
      };
      return {
        body: {
          id: "c",
          created: 1,
          model: "scripted",
          choices: [choice],
          usage: { prompt_tokens: 100, completion_tokens: 10 },
        },
      };
    },
    "/v1/responses": (request) => {
      const content = [{ type: "output_text", text: messageOf(next(request), 0).content, annotations: [] }];
      const output = [{ type: "message", role: "assistant", id: "m", content }];
      return { body: { created_at: 1, output, usage: { input_tokens: 100, output_tokens: 10 } } };
    },
    "/v1/messages": (request) => {
      const content = [{ type: "text", text: messageOf(next(request), 0).content }];
      return {
        body: {
          type: "message",
          id: "m",
          model: "scripted",
          content,
          stop_reason: "end_turn",
          usage: { input_tokens: 100, output_tokens: 10 },
        },
      };
    },
  });
  return {
    script,
    /** Their bodies. */
    requests,
    received: service.requests,
    baseUrl: `${service.url}/v1`,
    stop: service.stop,
    /** Makes it the model of this admin's tenant. */
    setFor: (admin, provider = "compatible") =>
      admin.api("PUT", "/model", {
        provider,
        model: "scripted",
        baseUrl: `${service.url}/v1`,
        apiKey: "model-key-4f9a",
      }),
  };
}
