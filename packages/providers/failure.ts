import { isRecord, type Json, oneLine } from "#core";
import type { Reply } from "#invoke";
import { bind, Expression } from "#policy";
import type { Provider } from "./record.ts";
import { invalidField } from "./refusals.ts";

const VARIABLES = { openapi: ["status", "body", "command"], mcp: ["result", "body", "command"] };

/** Refuses a `failedWhen` that could never be evaluated. */
export function checkFailedWhen(kind: Provider["kind"], source: string): void {
  try {
    const expression = new Expression(source);
    const [stranger] = expression.paths.find(([root = ""]) => !VARIABLES[kind].includes(root)) ?? [];
    if (stranger) throw new Error(`there is no ${stranger} here, only ${VARIABLES[kind].join(", ")}`);
    if (expression.paths.length === 0) expression.holds({});
  } catch (error) {
    const problem = oneLine((error as Error).message).slice(0, 400);
    throw invalidField("failedWhen", `${problem}.`, `This expression cannot be used: ${problem}.`);
  }
}

/** Services also send JSON as plain text. */
function dataIn(body: unknown): unknown {
  try {
    return typeof body === "string" ? JSON.parse(body) : body;
  } catch {
    return body;
  }
}

/** Recognises a failed call whose HTTP status or `isError` does not say so. */
export class FailureRule {
  /** `expression` is the provider's `failedWhen`. With none, `{"ok": false}` fails a write over HTTP. */
  constructor(
    private readonly key: string,
    private readonly expression?: Expression,
  ) {}

  failsAnswer(status: number, body: unknown, isRead: boolean): boolean {
    if (this.expression) return this.#holds({ status, body: dataIn(body) });
    if (isRead || status >= 300) return false;
    const data = dataIn(body);
    return isRecord(data) && data.ok === false;
  }

  /** Whether a write's lost body could have reported a failure. A body that was too large was not `{"ok": false}`. */
  dependsOnBody(wasTooLarge: boolean): boolean {
    return this.expression ? this.expression.paths.some(([root]) => root === "body") : !wasTooLarge;
  }

  /** An MCP tool's reply, marked as an error if the rule says that it is one. */
  applyToResult(reply: Reply): Reply {
    if (reply.failed || !this.expression) return reply;
    const result = reply.output;
    const text = [result.content].flat().find((block): block is Json => isRecord(block) && block.type === "text")?.text;
    if (!this.#holds({ result, body: result.structuredContent ?? dataIn(text) })) return reply;
    return { ...reply, output: { ...result, isError: true }, failed: true };
  }

  /** An answer that lacks a field which the expression reads has not reported a failure. */
  #holds(values: Json): boolean {
    try {
      return this.expression?.holds(bind({ ...values, command: { key: this.key } })) ?? false;
    } catch {
      return false;
    }
  }
}
