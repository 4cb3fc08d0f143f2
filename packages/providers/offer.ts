import { Refusal, toStorable } from "#core";
import {
  type Command,
  Expression,
  type Json,
  Judge,
  outsideCommand,
  type Provider,
  Relayed,
  validatorOf,
} from "#invoke";
import type { CommandDefinition, Connector, Definitions, McpConnector } from "./connector.ts";
import type { Connectors } from "./connectors.ts";
import { FailureRule } from "./failure.ts";
import type { HttpLine } from "./line.ts";
import { acceptedInput, listedInput, listedOutput, withShortIntegers } from "./mcp/integers.ts";
import type { Monitor } from "./monitor.ts";
import {
  commandsOf,
  type Entry,
  effectOf,
  isCurrent,
  outsideDefinitionOf,
  policyNamesOf,
  type Registered,
} from "./record.ts";
import { relayOf } from "./relay.ts";
import { McpCallSession } from "./sessions/call.ts";

/** One revision of a provider, with what it takes to call it. */
export interface Offer {
  provider: Registered;
  definitions: Definitions;
  judge: Judge;
  failedWhen: Expression | undefined;
  connectors: Connectors;
  monitor: Monitor;
  /** Every exchange with the service goes through this, so that no secret comes back in a result or an error. */
  over<T>(line: HttpLine, work: Promise<T>): Promise<T>;
}

function commandOf(
  { provider, judge, failedWhen, connectors, monitor, over }: Offer,
  connector: Connector,
  entry: Entry,
  accepted: CommandDefinition,
): Command {
  const isMcp = provider.kind === "mcp";
  const { title, description, keywords } = accepted;
  // An OpenAPI operation's schemas were given room for long integers when they were made.
  const inputSchema = isMcp ? listedInput(accepted.inputSchema) : accepted.inputSchema;
  const outputSchema = isMcp && accepted.outputSchema ? listedOutput(accepted.outputSchema) : accepted.outputSchema;
  const definition = isMcp ? { ...accepted, inputSchema: acceptedInput(accepted.inputSchema), outputSchema } : accepted;
  const validate = validatorOf(definition.inputSchema);
  const effect = effectOf(provider, entry);
  const rules = connector.inputRules?.(definition, effect === "read");
  const failure = new FailureRule(entry.key, failedWhen);
  return outsideCommand({
    ...{ title, description, inputSchema, outputSchema, keywords, judge },
    pinned: provider.pinned.includes(entry.key),
    heldBack: entry.heldBack,
    speaksMcp: isMcp,
    target: { names: policyNamesOf(provider, entry), key: entry.key, effect, values: rules?.values },
    keepsNull: rules?.keepsNull,
    definition: outsideDefinitionOf(provider, entry),
    validate(input) {
      if (typeof input !== "object" || input === null || Array.isArray(input))
        throw new Refusal("invalid_input", "The input must be an object.");
      if (rules) return rules.admit(input as Json, validate);
      const given = withShortIntegers(definition.inputSchema, input as Json);
      validate(given);
      return given;
    },
    preview: (input) => toStorable(connector.preview(provider.url, definition, input)),
    requireCredential: (by) => connectors.line(provider, by).requireCredential(),
    // An operation is sent as it was pinned. A tool is sent by name, so the server may mean something else by it now.
    async confirmDefinition(by) {
      if (provider.kind === "mcp") await monitor.confirm(provider, entry, by);
    },
    isCurrent: (tx) => isCurrent(tx, provider),
    session: isMcp
      ? (call) => {
          const line = connectors.line(provider, call.by);
          const check = (): Promise<string | undefined> => over(line, (connector as McpConnector).checkSession(line));
          return new McpCallSession(connectors.context, line, check, call, effect);
        }
      : undefined,
    send(by, input, attempt) {
      const line = connectors.line(provider, by);
      const reply = over(line, connector.call(line, definition, input, attempt, failure));
      return provider.kind === "mcp" ? reply.then((result) => failure.applyToResult(result)) : reply;
    },
  });
}

/** What a registered provider adds to its tenant's catalog. Only accepted definitions are in it. */
export async function offerOf(
  provider: Registered,
  definitions: Definitions,
  connectors: Connectors,
  monitor: Monitor,
): Promise<Provider & { source: Offer }> {
  const over = <T>(line: HttpLine, work: Promise<T>): Promise<T> =>
    monitor.observe(
      provider,
      work.then(
        (result) => line.scrub(result),
        (error: unknown) => {
          if (error instanceof Relayed) throw new Relayed(line.scrub(error.answer));
          if (error instanceof Error)
            Object.assign(error, { message: line.scrub(error.message), stack: line.scrub(error.stack) });
          throw error;
        },
      ),
    );
  const offer: Offer = {
    provider,
    definitions,
    judge: new Judge(provider.name, provider.policy),
    failedWhen: provider.failedWhen ? new Expression(provider.failedWhen) : undefined,
    connectors,
    monitor,
    over,
  };
  const connector = await connectors.of(provider);
  const byHash = new Map(definitions.commands.map((definition) => [definition.hash, definition]));
  return {
    source: offer,
    commands: commandsOf(provider).map((entry) =>
      commandOf(offer, connector, entry, byHash.get(entry.hash) as CommandDefinition),
    ),
    resources: [],
    prompts: [],
    ...(provider.kind === "mcp" && { relay: relayOf(offer, connector as McpConnector) }),
  };
}
