import { type Command, type Source, UpstreamError } from "#catalog";
import { type Json, Refusal, toStorable } from "#core";
import { type Calling, providerCommand, requireFit } from "#invoke";
import { PolicyEvaluator } from "#policy";
import { changeInPieces, inTurn } from "#threads";
import type { HttpServiceClient } from "./client.ts";
import type { CommandDefinition, Definitions, Driver, InputRules, McpDriver } from "./driver.ts";
import type { Drivers } from "./drivers.ts";
import { effectOf } from "./effects.ts";
import { FailureRule, failedWhenOf } from "./failure.ts";
import type { LoadedProvider } from "./loaded.ts";
import { exposedDisplay } from "./mcp/display.ts";
import { acceptedInput, withShortIntegers } from "./mcp/integers.ts";
import { describedInput } from "./mcp/tool-schemas.ts";
import type { Monitor } from "./monitor.ts";
import {
  type AcceptedDefinition,
  commandsOf,
  isCurrent,
  type Provider,
  policyNamesOf,
  serviceDefinitionOf,
} from "./record.ts";
import { relayOf } from "./relay.ts";
import { McpCallSession } from "./sessions/call.ts";

function commandOf(
  loaded: LoadedProvider,
  driver: Driver,
  entry: AcceptedDefinition,
  accepted: CommandDefinition,
): Command {
  const { provider, evaluator } = loaded;
  const isMcp = provider.kind === "mcp";
  const effect = effectOf(provider, entry);
  const rules = driver.inputRules?.(accepted, effect === "read");
  const listing = {
    title: accepted.title,
    description: accepted.description,
    keywords: accepted.keywords,
    display: exposedDisplay(provider.namespace, accepted.display),
    // An OpenAPI operation's schemas were given room for long integers when they were made.
    inputSchema: isMcp ? describedInput(accepted.inputSchema) : accepted.inputSchema,
    outputSchema: accepted.outputSchema,
    evaluator,
    pinned: provider.pinned.includes(entry.key),
    heldBack: entry.heldBack,
    speaksMcp: isMcp,
    target: { names: policyNamesOf(provider, entry), key: entry.key, effect, values: rules?.values },
    keepsNull: rules?.keepsNull,
  };
  return providerCommand(listing, () => {
    const definition = isMcp ? { ...accepted, inputSchema: acceptedInput(accepted.inputSchema) } : accepted;
    return callingOf(loaded, driver, entry, definition, rules);
  });
}

function callingOf(
  { provider, failedWhen, drivers, monitor, guard }: LoadedProvider,
  driver: Driver,
  entry: AcceptedDefinition,
  definition: CommandDefinition,
  rules: InputRules | undefined,
): Calling {
  const validate = (value: unknown): Promise<void> => requireFit(provider.tenantId, definition.inputSchema, value);
  const failure = new FailureRule(provider.tenantId, entry.key, failedWhen);
  return {
    definition: serviceDefinitionOf(provider, entry),
    async validate(input) {
      if (typeof input !== "object" || input === null || Array.isArray(input))
        throw new Refusal("invalid_input", "The input must be an object.");
      if (rules) return rules.admit(input as Json, validate);
      const given = withShortIntegers(definition.inputSchema, input as Json);
      await validate(given);
      return given;
    },
    preview: (input) => toStorable(driver.preview(provider.url, definition, input)),
    requireCredential: (by) => drivers.client(provider, by).requireCredential(),
    // An OpenAPI call is built from the pinned definition. A tool is called by name, and may have changed.
    async confirmDefinition(by) {
      if (provider.kind === "mcp") await monitor.confirm(provider, entry, by);
    },
    isCurrent: (tx) => isCurrent(tx, provider),
    session:
      provider.kind === "mcp"
        ? (call) => {
            const client = drivers.client(provider, call.by);
            const check = (older: boolean): Promise<string | undefined> =>
              guard(client, (driver as McpDriver).checkSession(client, older));
            return new McpCallSession(drivers.context, client, check, call, effectOf(provider, entry));
          }
        : undefined,
    send(by, input, attempt) {
      const client = drivers.client(provider, by);
      const reply = guard(client, driver.call(client, definition, input, attempt, failure));
      return provider.kind === "mcp" ? reply.then((result) => failure.applyToResult(result)) : reply;
    },
  };
}

/** What a registered provider adds to its tenant's catalog. Only accepted definitions are in it. */
export async function sourceOf(
  provider: Provider,
  definitions: Definitions,
  drivers: Drivers,
  monitor: Monitor,
): Promise<Source & { loaded: LoadedProvider }> {
  const guard = <T>(client: HttpServiceClient, work: Promise<T>): Promise<T> =>
    monitor.observe(
      provider,
      work.then(
        (result) => changeInPieces(provider.tenantId, result, (part) => client.scrub(part)),
        (error: unknown) => {
          if (error instanceof UpstreamError) throw new UpstreamError(client.scrub(error.answer));
          if (error instanceof Error)
            Object.assign(error, { message: client.scrub(error.message), stack: client.scrub(error.stack) });
          throw error;
        },
      ),
    );
  const loaded: LoadedProvider = {
    provider,
    definitions,
    evaluator: new PolicyEvaluator(provider),
    failedWhen: await failedWhenOf(provider),
    drivers,
    monitor,
    guard,
  };
  const driver = await drivers.of(provider);
  const byHash = new Map(definitions.commands.map((definition) => [definition.hash, definition]));
  const commands: Command[] = [];
  for (const entry of commandsOf(provider)) {
    const accepted = byHash.get(entry.hash) as CommandDefinition;
    const make = (): Command => commandOf(loaded, driver, entry, driver.adapt?.(accepted, provider) ?? accepted);
    commands.push(await inTurn(provider.tenantId, make));
  }
  return {
    loaded,
    commands,
    resources: [],
    prompts: [],
    ...(provider.kind === "mcp" && { relay: relayOf(loaded, driver as McpDriver) }),
  };
}
