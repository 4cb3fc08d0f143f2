import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  APICallError,
  type LanguageModel,
  type LanguageModelMiddleware,
  type LanguageModelUsage,
  wrapLanguageModel,
} from "ai";
import { isRecord, MAX_UPSTREAM_BYTES, Refusal } from "#core";
import { limitBody, type Outbound, OutboundError } from "#outbound";
import type { Model } from "./settings.ts";

export { generateText, jsonSchema, stepCountIs, tool } from "ai";

// Otherwise the library prints its warnings outside our log.
globalThis.AI_SDK_LOG_WARNINGS = false;

type Endpoint = Parameters<typeof wrapLanguageModel>[0]["model"];

/** The cap on one answer. It leaves a model that thinks the room to think first. */
export const ANSWER_TOKENS = 32_000;
const SMALLER_CAPS = [8_192, 4_096];

/** Vendors refuse a cap above the model's own, which they do not publish in one way. So a smaller one is tried. */
const fittingCap: LanguageModelMiddleware = {
  specificationVersion: "v3",
  async wrapGenerate({ model, params }) {
    for (let cap = params.maxOutputTokens; ; ) {
      try {
        return await model.doGenerate({ ...params, maxOutputTokens: cap });
      } catch (error) {
        const isOverCap =
          APICallError.isInstance(error) &&
          [400, 422].includes(error.statusCode ?? 0) &&
          /tokens/i.test(error.responseBody ?? "");
        cap = SMALLER_CAPS.find((smaller) => smaller < (cap ?? 0));
        if (!isOverCap || !cap) throw error;
      }
    }
  },
};

/** OpenAI's newer models take tools only in the Responses API. A proxy that lacks it is asked by Chat Completions. */
const responsesOr = (chat: Endpoint): LanguageModelMiddleware => ({
  specificationVersion: "v3",
  async wrapGenerate({ model, params }) {
    // Unless told otherwise, that API stores each answer, and makes every argument of a tool required.
    const tools = params.tools?.map((one) => ({ ...one, strict: false }));
    try {
      return await model.doGenerate({ ...params, tools, providerOptions: { openai: { store: false } } });
    } catch (error) {
      if (!APICallError.isInstance(error) || ![404, 405, 501].includes(error.statusCode ?? 0)) throw error;
      return chat.doGenerate(params);
    }
  },
});

/** Always gives a model object: the library sends a model named by a string to a third party's gateway. */
export function languageModel(
  outbound: Outbound,
  { provider, model, baseUrl: baseURL }: Model,
  apiKey: string | undefined,
): LanguageModel {
  const fetch: typeof globalThis.fetch = async (url, { method, headers, body, signal } = {}) => {
    const response = await outbound.open(new URL(String(url)), { method, headers, body, signal });
    const limited =
      response.body &&
      limitBody(response.body, MAX_UPSTREAM_BYTES, (cause) => new OutboundError(`Its answer was ${cause}.`));
    return new Response(limited, { status: response.status, headers: response.headers });
  };
  // With no key given, the vendors' libraries would read one from this process's environment.
  const settings = { baseURL, apiKey: apiKey ?? "", fetch };
  if (provider === "openai") {
    const openai = createOpenAI(settings);
    const middleware = [fittingCap, responsesOr(openai.chat(model))];
    return wrapLanguageModel({ model: openai.responses(model), middleware });
  }
  const vendor =
    provider === "anthropic" ? createAnthropic(settings) : createOpenAICompatible({ ...settings, name: "compatible" });
  return wrapLanguageModel({ model: vendor(model), middleware: fittingCap });
}

/** Says why an answer ended, and how much of it was thought. */
export function endingOf({ finishReason, usage }: { finishReason: string; usage: LanguageModelUsage }): string {
  const thought = usage.outputTokenDetails.reasoningTokens;
  return `Its finish reason was ${finishReason}${thought ? `, after ${thought} tokens of reasoning` : ""}.`;
}

/** The vendor's code for an error. Only what has the form of a code is taken. */
function codeOf({ data }: APICallError): string | undefined {
  const { code, type } = isRecord(data) && isRecord(data.error) ? data.error : { code: null, type: null };
  return [code, type].find((one): one is string => typeof one === "string" && /^[a-z_.]{1,64}$/i.test(one));
}

function whyOf(error: unknown): string {
  if (error instanceof OutboundError) return error.message;
  if (!(error instanceof Error)) return "Its answer could not be read.";
  return error.name === "TimeoutError" ? "It took too long." : whyOf(error.cause);
}

/** The endpoint's own words are left out, since they may quote the key. */
export function refuseFor(error: unknown): never {
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  const code = APICallError.isInstance(error) && codeOf(error);
  const why =
    status && status >= 300 ? `It answered with status ${status}${code ? ` and the code ${code}` : ""}.` : whyOf(error);
  throw new Refusal("upstream_failed", `The model gave no answer. ${why}`, status ? { result: { status } } : {});
}
