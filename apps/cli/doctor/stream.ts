import { Fault } from "./findings.ts";
import { DO_NOT_BUFFER } from "./fixes.ts";
import { mcpRequest } from "./request.ts";
import { describe, type Target } from "./target.ts";

const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";
const MAX_PREAMBLE = 64 * 1024;

/** An ordinary answer comes first, so that a slow server is not taken for a buffering proxy. */
export async function checkToken(target: Target, token: string): Promise<void> {
  const reply = await target.ask(target.path, mcpRequest("tools/list", { authorization: `Bearer ${token}` }));
  if (reply.json.result) return;
  throw new Fault(
    `With the token, ${describe(reply)}`,
    reply.status === 401
      ? ["Use a current token for this MCP URL, and give every replica the same SECRET_KEY and PUBLIC_URL."]
      : ["Have the proxy pass on the body and every Mcp-* header unchanged."],
  );
}

async function hearsAcknowledgement(response: Response): Promise<boolean> {
  let heard = "";
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    heard += text;
    if (heard.includes(ACKNOWLEDGED) || heard.length > MAX_PREAMBLE) break;
  }
  return heard.includes(ACKNOWLEDGED);
}

/** The server acknowledges at once and keeps the stream open, so a proxy that buffers never passes that event on. */
export async function checkStream(target: Target, token: string): Promise<string> {
  const params = { notifications: { toolsListChanged: true } };
  const request = mcpRequest("subscriptions/listen", { authorization: `Bearer ${token}` }, params);
  const silent = ({ name }: Error): never => {
    const what = name === "TimeoutError" ? `No event came in ${target.seconds} s` : "The stream was cut";
    throw new Fault(`${what}, though ordinary requests work. Hosts would never hear of a change.`, DO_NOT_BUFFER);
  };
  const response = await target.open(target.path, request).catch(silent);
  if (!response.headers.get("content-type")?.startsWith("text/event-stream")) {
    await response.body?.cancel();
    throw new Fault(
      `The answer is ${response.status}, and not a stream.`,
      response.status === 429 ? ["Close some of this member's hosts, or raise LIMIT_STREAMS."] : DO_NOT_BUFFER,
    );
  }
  if (await hearsAcknowledgement(response).catch(silent)) return "Its first event arrives without being held back.";
  throw new Fault("The stream ended before its first event.", DO_NOT_BUFFER);
}
