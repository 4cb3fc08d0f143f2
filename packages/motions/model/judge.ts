import { countTokens } from "#catalog";
import { checkDepth, fence, MAX_MODEL_CALL_SECONDS, Refusal } from "#core";
import { requireFit } from "#invoke";
import type { MotionContext } from "../context.ts";
import type { JudgeStep } from "../definition.ts";
import { openModel } from "./open.ts";

export interface Verdict {
  value: unknown;
  tokens: { input: number; output: number };
}

const MIN_ANSWER_TOKENS = 50;
// Text with more characters than this for each token of the budget is refused without counting.
const MAX_CHARS_A_TOKEN = 16;

async function answerIn(
  tenantId: string,
  text: string,
  schema: JudgeStep["judge"]["schema"],
  tokens: Verdict["tokens"],
  ending: string,
): Promise<unknown> {
  try {
    const value: unknown = JSON.parse(text.trim().replace(/^```(json)?|```$/g, ""));
    checkDepth(value);
    await requireFit(tenantId, schema, value);
    return value;
  } catch (error) {
    const why = error instanceof Refusal ? error.message.replace("Invalid input. ", "") : `It is not JSON. ${ending}`;
    throw new Refusal("invalid_input", `The model's answer does not fit the schema. ${why}`, { tokens });
  }
}

/** Asks the model for one value. The schema is put in the prompt, because some vendors' structured output is a tool. */
export async function judge(
  context: MotionContext,
  tenantId: string,
  { judge: asked }: JudgeStep,
  input: unknown,
): Promise<Verdict | undefined> {
  const opened = await openModel(context, tenantId);
  if (!opened) return undefined;
  const { instructions, schema, maxTokens } = asked;
  const system = `${instructions}\n\nAnswer with only JSON that fits this schema: ${JSON.stringify(schema)}`;
  const prompt = fence("what you are to judge", JSON.stringify(input));
  const counted =
    prompt.length > MAX_CHARS_A_TOKEN * maxTokens ? Infinity : await countTokens(tenantId, `${system}\n${prompt}`);
  if (counted + MIN_ANSWER_TOKENS > maxTokens) {
    throw new Refusal(
      "too_large",
      `The input leaves no room for an answer within ${maxTokens} tokens. No model was called. Filter it, or raise maxTokens.`,
    );
  }
  const { ai, model } = opened;
  const limits = {
    maxOutputTokens: Math.min(maxTokens - counted, ai.ANSWER_TOKENS),
    maxRetries: 0,
    abortSignal: AbortSignal.timeout(MAX_MODEL_CALL_SECONDS * 1000),
  };
  const answer = await ai.generateText({ model, system, prompt, ...limits }).catch(ai.refuseFor);
  const { text, usage, finishReason } = answer;
  const advice = finishReason === "length" ? " Raise maxTokens, which must also cover a model's reasoning." : "";
  const tokens = {
    input: usage.inputTokens ?? counted,
    output: usage.outputTokens ?? (await countTokens(tenantId, text)),
  };
  return { value: await answerIn(tenantId, text, schema, tokens, ai.endingOf(answer) + advice), tokens };
}
