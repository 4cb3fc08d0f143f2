import { isRecord, type Json, oneLine } from "#core";
import { hasResult, type Reply } from "#invoke";
import { areSimple, Expression, type Outline, outlinesOf, valueOfExpression } from "#policy";
import { parseInPieces } from "#threads";
import type { Provider } from "./record.ts";
import { invalidField } from "./refusals.ts";

const VARIABLES = { openapi: ["status", "body", "command"], mcp: ["result", "body", "command"] };

/** A provider's `failedWhen`. */
export interface FailedWhen {
  readsBody: boolean;
  evaluate(values: Json): Promise<unknown>;
}

export async function failedWhenOf({ tenantId, failedWhen: source }: Provider): Promise<FailedWhen | undefined> {
  if (!source) return undefined;
  const [{ paths, problem }] = (await outlinesOf(tenantId, [source])) as [Outline];
  const simple = areSimple([source]) ? new Expression(source) : undefined;
  return {
    readsBody: problem !== undefined || paths.some(([root]) => root === "body"),
    evaluate: (values) => valueOfExpression(tenantId, source, values, simple),
  };
}

/** Refuses a `failedWhen` that could never be evaluated. */
export async function checkFailedWhen({ tenantId, kind }: Provider, source: string): Promise<void> {
  try {
    const [{ paths, problem }] = (await outlinesOf(tenantId, [source])) as [Outline];
    if (problem) throw new Error(problem);
    const [stranger] = paths.find(([root = ""]) => !VARIABLES[kind].includes(root)) ?? [];
    if (stranger) throw new Error(`there is no ${stranger} here, only ${VARIABLES[kind].join(", ")}`);
    if (paths.length === 0 && typeof (await valueOfExpression(tenantId, source, {})) !== "boolean")
      throw new Error("it gives neither true nor false");
  } catch (error) {
    const problem = oneLine((error as Error).message).slice(0, 400);
    throw invalidField("failedWhen", `${problem}.`, `This expression cannot be used: ${problem}.`);
  }
}

/** Services also send JSON as plain text. */
async function dataIn(tenantId: string, body: unknown): Promise<unknown> {
  return typeof body === "string" ? parseInPieces(tenantId, body).catch(() => body) : body;
}

/** Recognises a failed call whose HTTP status or `isError` does not say so. */
export class FailureRule {
  /** `expression` is the provider's `failedWhen`. With none, `{"ok": false}` fails a write over HTTP. */
  constructor(
    private readonly tenantId: string,
    private readonly key: string,
    private readonly expression?: FailedWhen,
  ) {}

  async failsAnswer(status: number, body: unknown, isRead: boolean): Promise<boolean> {
    if (this.expression) return this.#holds({ status, body: await dataIn(this.tenantId, body) });
    if (isRead || status >= 300) return false;
    const data = await dataIn(this.tenantId, body);
    return isRecord(data) && data.ok === false;
  }

  /** Whether a write's lost body could have reported a failure. A body that was too large was not `{"ok": false}`. */
  dependsOnBody(wasTooLarge: boolean): boolean {
    return this.expression ? this.expression.readsBody : !wasTooLarge;
  }

  /** An MCP tool's reply, marked as an error if the rule says that it is one. */
  async applyToResult(reply: Reply): Promise<Reply> {
    if (reply.failed || !this.expression || !hasResult(reply)) return reply;
    const result = reply.output;
    const text = [result.content].flat().find((block): block is Json => isRecord(block) && block.type === "text")?.text;
    if (!(await this.#holds({ result, body: result.structuredContent ?? (await dataIn(this.tenantId, text)) })))
      return reply;
    return { ...reply, output: { ...result, isError: true }, failed: true };
  }

  /** An answer that lacks a field which the expression reads has not reported a failure. */
  async #holds(values: Json): Promise<boolean> {
    try {
      return (await this.expression?.evaluate({ ...values, command: { key: this.key } })) === true;
    } catch {
      return false;
    }
  }
}
