import type { ServerResponse } from "node:http";
import type { Dice } from "./dice.ts";
import { type Answer, ODD_ANSWERS } from "./history.ts";

/** Gives what a service answers to each call of one kind. One in four is odd, after an opening that has each answer. */
export function scriptOf(dice: Dice, protocol: keyof typeof ODD_ANSWERS, only?: "by chance"): () => Answer {
  const odd = ODD_ANSWERS[protocol];
  const opening: Answer[] = only ? [] : ["success", ...dice.shuffled(odd)];
  return () => opening.shift() ?? (dice.int(0, 3) === 0 ? dice.pick(odd) : "success");
}

const JSON_TYPE = { "content-type": "application/json" };

/** Answers a call that has had its effect. `id` is that of an MCP request, and `url` where the call arrived. */
export function answerOddly(response: ServerResponse, answer: Exclude<Answer, "success">, url: string, id?: unknown) {
  const refusal = (message: string) =>
    JSON.stringify(id === undefined ? { error: message } : { jsonrpc: "2.0", id, error: { code: -32000, message } });
  const ways: Record<typeof answer, () => unknown> = {
    "400, session expired": () =>
      response.writeHead(400, JSON_TYPE).end(refusal("Card charged, but the checkout session has expired")),
    "429": () => response.writeHead(429, { ...JSON_TYPE, "retry-after": "0" }).end(refusal("Too many requests")),
    "503": () => response.writeHead(503, { "retry-after": "0" }).end("Not processed. Please try again."),
    // To the same address, so that a gateway which follows it has the effect again.
    "307": () => response.writeHead(307, { location: url }).end(),
    "not JSON-RPC": () => response.writeHead(200, JSON_TYPE).end('{"charged": true}'),
    "cut short": () =>
      response
        .writeHead(200, { ...JSON_TYPE, "content-length": 200 })
        .write('{"jsonrpc": "2.', () => response.destroy()),
    dropped: () => response.destroy(),
  };
  ways[answer]();
}
