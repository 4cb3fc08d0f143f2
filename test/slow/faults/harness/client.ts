import { setTimeout as pause } from "node:timers/promises";
import { LEGACY, MODERN, modernRequest } from "../../../support/members/hosts.ts";
import type { Dice } from "./dice.ts";
import type { Outcome, Verdict } from "./history.ts";
import type { Stage } from "./stage.ts";
import type { Tenant } from "./tenant.ts";

const PATIENCE_MS = 45_000;
const TRIES = 100;

export interface Reply {
  outcome: Outcome;
  /** The result, or the refusal with its `code`. */
  body?;
  headers?: Headers;
}

export const legacyRequest = (method: string, params, session?: string) => ({
  headers: {
    "content-type": "application/json",
    "mcp-protocol-version": LEGACY,
    ...(session && { "mcp-session-id": session }),
  },
  body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
});

function outcomeOf(response: Response, body): Outcome {
  if (response.status === 503) return response.headers.has("retry-after") ? "unavailable" : "broken";
  if (response.status === 500 || body.error?.code === -32603) return "error";
  return response.ok && !body.error && !body.result?.isError ? "ok" : "refused";
}

/** What an answer, of the API or of MCP, says became of a consequential call. Most say only that this one ran nothing. */
function verdictIn({ outcome, body }: Reply): Verdict | undefined {
  if (outcome === "ok") return "done";
  if (outcome !== "refused") return undefined;
  const refusal = body.jsonrpc ? body.result?._meta?.["countersign/refusal"] : body;
  if (refusal?.code === "outcome_unknown") return "unknown";
  // Over MCP, what the service said is passed on as it is.
  return !refusal || (refusal.code === "upstream_failed" && refusal.result) ? "failed" : undefined;
}

/** One actor of a tenant. Each call goes to any replica, and into the history. */
export class Client {
  constructor(
    readonly stage: Stage,
    readonly tenant: Tenant,
    readonly dice: Dice,
    private readonly key?: string,
  ) {}

  /** The same actor, whose calls are all attempts at one consequential call. */
  attempting(key: string): Client {
    return new Client(this.stage, this.tenant, this.dice, key);
  }

  api(method: string, path: string, input?, token = this.tenant.tokens.api): Promise<Reply> {
    const isText = typeof input === "string";
    return this.#send(`${method} ${path}`, `/api/v1${path}`, token, {
      method,
      headers: input && { "content-type": isText ? "text/markdown" : "application/json" },
      body: isText ? input : JSON.stringify(input),
    });
  }

  async mcp(method: string, params, era = this.dice.pick([MODERN, LEGACY]), session?: string): Promise<Reply> {
    const { slug, tokens } = this.tenant;
    const request = era === MODERN ? modernRequest(method, params) : legacyRequest(method, params, session);
    const reply = await this.#send(method, `/t/${slug}/mcp`, tokens.host, { method: "POST", ...request });
    return { ...reply, body: reply.body?.result };
  }

  /** Through the API or either era of MCP. */
  async run(name: string, input): Promise<Reply> {
    if (this.dice.int(0, 2) === 0) return this.api("POST", `/commands/${name}`, input);
    const { outcome, body } = await this.mcp("tools/call", { name, arguments: input });
    return { outcome, body: body?._meta?.["countersign/refusal"] ?? body?.structuredContent };
  }

  /** Tries until there is an answer, as a client does with a call that is safe to repeat. */
  async insist(call: () => Promise<Reply>): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      const reply = await call();
      if (!["lost", "unavailable", "error"].includes(reply.outcome) || tries === TRIES) return reply;
      await pause(Math.min(50 * tries, 500));
    }
  }

  async #send(what: string, path: string, token: string, init): Promise<Reply> {
    const call = { what, key: this.key, replica: this.dice.pick(this.stage.available), start: Date.now() };
    const signal = AbortSignal.timeout(PATIENCE_MS);
    let reply: Reply;
    let answer = "";
    this.stage.inFlight.add(call);
    try {
      const headers = { ...init.headers, authorization: `Bearer ${token}` };
      const response = await fetch(this.stage.urlOf(call.replica) + path, { ...init, headers, signal });
      answer = await response.text();
      const body = JSON.parse(answer);
      reply = { outcome: outcomeOf(response, body), body, headers: response.headers };
    } catch (error) {
      answer ||= String(error);
      reply = { outcome: error instanceof TypeError ? "lost" : "broken" };
    }
    this.stage.inFlight.delete(call);
    if (reply.outcome === "ok") this.stage.served++;
    const told = this.key && verdictIn(reply);
    this.tenant.history.calls.push({ ...call, end: Date.now(), outcome: reply.outcome, answer, told });
    return reply;
  }
}
