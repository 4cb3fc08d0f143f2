import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, type LanguageModel } from "ai";
import { MAX_UPSTREAM_BYTES, Refusal } from "#core";
import { limitBody, type Outbound, OutboundError } from "#outbound";
import type { Model } from "./settings.ts";

export { generateText, jsonSchema, stepCountIs, tool } from "ai";

// Otherwise the library prints its warnings outside our log.
globalThis.AI_SDK_LOG_WARNINGS = false;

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
  if (provider === "anthropic") return createAnthropic(settings)(model);
  if (provider === "openai") return createOpenAI(settings).chat(model);
  return createOpenAICompatible({ ...settings, name: "compatible" })(model);
}

function whyOf(error: unknown): string {
  if (error instanceof OutboundError) return error.message;
  if (!(error instanceof Error)) return "Its answer could not be read.";
  return error.name === "TimeoutError" ? "It took too long." : whyOf(error.cause);
}

/** The endpoint's own words are left out, since they may quote the key. */
export function refuseFor(error: unknown): never {
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  const why = status && status >= 300 ? `It answered with status ${status}.` : whyOf(error);
  throw new Refusal("upstream_failed", `The model gave no answer. ${why}`, status ? { result: { status } } : {});
}
