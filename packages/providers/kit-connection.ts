import type { Command } from "#catalog";
import { digestOf, type Json, type Principal, parseInput, Refusal, sha256, toStorable } from "#core";
import { type KitServiceSpec, kitServiceCommand, type ServiceOperation } from "#invoke";
import { PolicyEvaluator, type Target } from "#policy";
import { approvedIn } from "./credentials/approval-statement.ts";
import type { LoadedProvider } from "./loaded.ts";
import type { KitCommands } from "./plan.ts";
import { BUILT_IN_HASH, isCurrent, serviceDefinitionOf } from "./record.ts";
import { isSafeMethod } from "./redirects.ts";

const targetOf = ({ name, effect }: KitServiceSpec): Target => ({ names: [name], key: name, effect });

function operationOf(
  spec: KitServiceSpec,
  command: Command,
  { provider, drivers, guard }: LoadedProvider,
): ServiceOperation {
  const { name, records, each } = spec;
  return {
    ...command,
    records: records ?? null,
    evaluator: new PolicyEvaluator(
      provider,
      each && ((input) => each.values(input).map((value) => ({ ...input, [each.field]: value }))),
    ),
    target: targetOf(spec),
    definition: serviceDefinitionOf(provider, { key: name, hash: BUILT_IN_HASH }),
    validate: async (input) => parseInput(spec.input, input),
    preview: (input) => toStorable(spec.preview(provider.url, input)),
    requireCredential: (by) => drivers.client(provider, by).requireCredential(),
    // The definition is our own, so the service cannot have changed it.
    confirmDefinition: async () => {},
    isCurrent: (tx) => isCurrent(tx, provider),
    send(by, input, attempt) {
      const client = drivers.client(provider, by);
      const { id, url, credential, secret } = provider;
      const account = sha256(`${id} ${digestOf({ url, secret })} ${credential?.type === "oauth" ? by.memberId : ""}`);
      // What a command reads before its write is not the call that was approved.
      const fetch = (to: URL, init: RequestInit): Promise<Response> =>
        client.fetch(to, isSafeMethod(init.method ?? "GET") ? init : { ...init, approved: approvedIn(attempt, name) });
      const lent = { url, account, fetch, scrub: client.scrub.bind(client) };
      return guard(client, spec.send(lent, input, attempt));
    },
  };
}

/** Lets kits' commands call tenants' providers. */
export class KitConnection implements KitCommands {
  readonly #governed = new Map<string, { provider: string; names: string[]; fields: string[]; target: Target }>();

  constructor(private readonly load: (by: Principal, provider: string) => Promise<LoadedProvider | undefined>) {}

  command<I extends Json>(typed: KitServiceSpec<I>): Command {
    const spec = typed as unknown as KitServiceSpec;
    const { name, provider } = spec;
    const known = new WeakMap<LoadedProvider, ServiceOperation>();
    const command: Command = kitServiceCommand(spec, async (by) => {
      const loaded = await this.load(by, provider);
      if (loaded?.provider.kind !== "openapi") {
        const message = `Nothing ran: ${name} needs an OpenAPI provider named ${provider}. ${spec.setup}`;
        const forPeople = `This needs an OpenAPI service named ${provider}. An admin adds it under Providers.`;
        throw new Refusal("conflict", message, { provider, forPeople });
      }
      const outside = known.get(loaded) ?? operationOf(spec, command, loaded);
      known.set(loaded, outside);
      return outside;
    });
    const fields = [...Object.keys(command.inputSchema.properties ?? {}), ...(spec.each ? [spec.each.field] : [])];
    this.#governed.set(name, { provider, names: [name], fields, target: targetOf(spec) });
    return command;
  }

  targetsAt(provider: string): Target[] {
    return this.governedBy(provider).map(({ target }) => target);
  }

  governedBy(provider: string): { names: string[]; fields: string[]; target: Target }[] {
    return [...this.#governed.values()].filter((one) => one.provider === provider);
  }
}
