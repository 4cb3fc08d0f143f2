import { type Composition, Validated } from "#api";
import { type Command, UpstreamError } from "#catalog";
import {
  fence,
  type Json,
  MAX_COMPOSER_ROUNDS,
  MAX_COMPOSER_SECONDS,
  MAX_COMPOSER_TOKENS,
  MAX_COMPOSITIONS,
  type Principal,
  Refusal,
} from "#core";
import { countAttempt } from "#identity";
import { routeCommand } from "#invoke";
import { type MotionContext, openModel } from "#motions";
import { FORMAT } from "./format.ts";
import { COMPOSER_TOOLS, METHOD } from "./tools.ts";

/** Runs the Composer with the tenant's model, which gets a host's three read-only tools and acts as the author. */
async function compose(context: MotionContext, by: Principal, description: string): Promise<Composition> {
  const { catalog, invoker } = context.commands();
  if (!(await catalog.command(by, COMPOSER_TOOLS.validate)))
    throw new Refusal("not_found", "The motions kit is off. An admin can turn it on under Settings.");
  const opened = await openModel(context, by.tenantId);
  if (!opened)
    throw new Refusal(
      "conflict",
      "The organisation has set no model. An admin can set one, or you can use the prompt compose_motion in your own host.",
    );
  await countAttempt(context.db.directory, `compose ${by.memberId}`, MAX_COMPOSITIONS, "compositions");
  const { ai, model } = opened;
  const result: Composition = {
    source: "",
    valid: false,
    problems: [],
    previews: [],
    rounds: [],
    tokens: { input: 0, output: 0 },
  };

  async function use(action: string, name: string, input: Json): Promise<string> {
    try {
      const { command, output } = await invoker.invoke(by, name, input, { effect: "read" });
      const checked = name === COMPOSER_TOOLS.validate ? Validated.parse(output) : undefined;
      if (checked && !result.valid) Object.assign(result, checked, { source: input.source });
      const detail = checked
        ? checked.problems.map(({ message }) => message).join(" ") || "It is valid."
        : String(input.query ?? input.name);
      result.rounds.push({ action, detail });
      return command.present(output);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof UpstreamError)) throw error;
      result.rounds.push({ action, detail: error.message });
      return error.message;
    }
  }

  const tools = Object.entries(COMPOSER_TOOLS).map(async ([action, name]) => {
    const { description, inputSchema } = (await catalog.command(by, name)) ?? {};
    return [
      name,
      ai.tool({
        description,
        inputSchema: ai.jsonSchema<Json>(inputSchema as object),
        execute: (input) => use(action, name, input),
      }),
    ];
  });
  let ending = "";
  const { text } = await ai
    .generateText({
      model,
      system: `${METHOD}\n\n${FORMAT}`,
      prompt: fence("the description of the job", description),
      tools: Object.fromEntries(await Promise.all(tools)),
      onStepFinish({ usage, finishReason }) {
        ending = ai.endingOf({ usage, finishReason });
        result.tokens.input += usage.inputTokens ?? 0;
        result.tokens.output += usage.outputTokens ?? 0;
      },
      stopWhen: [
        ai.stepCountIs(MAX_COMPOSER_ROUNDS),
        () => result.valid || result.tokens.input + result.tokens.output > MAX_COMPOSER_TOKENS,
      ],
      maxOutputTokens: ai.ANSWER_TOKENS,
      maxRetries: 0,
      abortSignal: AbortSignal.timeout(MAX_COMPOSER_SECONDS * 1000),
    })
    // If the model fails after writing a draft, give the draft: its tokens have been paid for.
    .catch((error: unknown) => (result.source ? { text: "" } : ai.refuseFor(error)));
  const written = /```(?:ya?ml)?\n(.*?)```/s.exec(text)?.[1];
  if (written && !result.valid) await use("validate", COMPOSER_TOOLS.validate, { source: written });
  if (!result.source)
    throw new Refusal("upstream_failed", `The model wrote no motion. ${ending} ${text.slice(0, 500)}`.trim());
  return result;
}

export const draftMotionCommand = (context: MotionContext): Command =>
  routeCommand("POST /motions/composition", "compose motions", (by, { body }) =>
    compose(context, by, body.description),
  );
