import { randomUUID } from "node:crypto";
import type { Command, Source } from "#catalog";
import { bytesOf, can, digestOf, MAPPING_CACHE_BYTES, type Principal, TenantCache } from "#core";
import type { Tx } from "#db";
import type { Ledger } from "#ledger";
import { type Budget, limitsFields, listingBudget } from "#policy";
import { inTurn } from "#threads";
import { describeCommand, listingCommand } from "./describe.ts";
import type { Dialect } from "./dialects/dialect.ts";
import { dialectOf } from "./dialects/index.ts";
import { findCommand } from "./find.ts";
import { type Shape, shapesOf } from "./mapping.ts";
import { listMappings, operationOf, type Service, type Stored } from "./store.ts";
import { type Backing, canonicalCommands, type Subject } from "./subject.ts";
import { verbsOf } from "./verbs.ts";
import { writeCommandOf } from "./write.ts";

interface Mapped extends Stored {
  digest: string;
  dialect: Dialect;
  shapes: Shape[];
}

/** A provider as it is loaded. */
interface Backer {
  service: Service;
  source: Source;
}

async function backingOf(
  { service, source }: Backer,
  by: Principal,
  wanted: string,
  budget: Budget,
): Promise<Backing | undefined> {
  const over = await inTurn(by.tenantId, () => {
    const operation = operationOf(service, wanted);
    return operation && source.commands.find(({ name }) => name === operation.names[0]);
  });
  const policy = over?.policy?.();
  if (!over || !policy) return undefined;
  const { denial, rules } = await policy.evaluator.evaluate(by, policy.target, undefined, budget);
  return { over, allowed: !denial && can(by, over.permission), rules: rules.filter(limitsFields) };
}

function commandsOf(
  { provider, mapping: { preset }, dialect, shapes }: Mapped,
  backings: Map<string, Backing | undefined>,
): Command[] {
  const commands = shapes.flatMap((shape) => {
    const verbs = verbsOf(dialect, shape).map(([verb, operation]) => [verb, backings.get(operation)] as const);
    const subject: Subject = { provider, dialect, shape, verbs: Object.fromEntries(verbs) };
    const mapping = { preset: preset ?? null, ...shape };
    return verbs.flatMap(([verb, backing]) => {
      if (!backing) return [];
      const command =
        verb === "find" || verb === "describe"
          ? { find: findCommand, describe: describeCommand }[verb](subject, backing.over, mapping)
          : writeCommandOf(subject, verb, backing.over, mapping);
      canonicalCommands.set(command, { subject, verb });
      return command;
    });
  });
  const lister = dialect.listing && backings.get(dialect.listing.operation);
  return dialect.listing && lister
    ? [...commands, listingCommand(provider, dialect.listing, shapes, lister.over)]
    : commands;
}

/** The provider behind a mapping is cached elsewhere. */
const sizeOf = (all: Mapped[]): number => bytesOf(all.map(({ mapping, shapes }) => [mapping, shapes]));

/** The commands with canonical names. All members get the same definitions; those with equal policy share a copy. */
export function canonicalSource(
  ledger: Ledger,
  providerNamed: (by: Principal, name: string) => Promise<Backer | undefined>,
): (by: Principal, earlier: Source[]) => Promise<Source[]> {
  // An entry is reached through its provider's source, so that it keeps no provider in memory.
  const built = new WeakMap<Source, { id: string; copies: WeakMap<object, Source> }>();
  const tickets = new TenantCache<object>({ maxBytes: MAPPING_CACHE_BYTES });
  const offered = new WeakMap<Source, { earlier: WeakSet<Source>; count: number; offer: Source }>();

  async function load(tx: Tx): Promise<Mapped[]> {
    return (await listMappings(tx)).map(({ provider, mapping }) => {
      const dialect = dialectOf(mapping);
      return { provider, mapping, digest: digestOf(mapping), dialect, shapes: shapesOf(dialect.objects, mapping) };
    });
  }

  async function build(mapped: Mapped, from: Backer, by: Principal, budget: Budget): Promise<Source> {
    const { dialect, shapes, digest } = mapped;
    const operations = shapes.flatMap((shape) => verbsOf(dialect, shape).map(([, operation]) => operation));
    const backings = new Map<string, Backing | undefined>();
    for (const operation of new Set([...operations, ...(dialect.listing ? [dialect.listing.operation] : [])]))
      backings.set(operation, await backingOf(from, by, operation, budget));
    const { id, copies } = built.get(from.source) ?? { id: randomUUID(), copies: new WeakMap<object, Source>() };
    built.set(from.source, { id, copies });
    const key = JSON.stringify([id, digest, [...backings.values()].map((one) => [one?.allowed, one?.rules])]);
    return inTurn(by.tenantId, () => {
      const ticket = tickets.get(by.tenantId, key) ?? {};
      const known = copies.get(ticket);
      if (known) return known;
      const copy = { commands: commandsOf(mapped, backings), resources: [], prompts: [] };
      copies.set(tickets.set(by.tenantId, key, ticket, bytesOf(copy)), copy);
      return copy;
    });
  }

  /** If a command that was added after the mapping has the same name, that command wins. */
  function withoutClashes(provider: Source, earlier: Source[]): Source {
    if (earlier.length === 0) return provider;
    const known = offered.get(provider);
    if (known?.count === earlier.length && earlier.every((one) => known.earlier.has(one))) return known.offer;
    const taken = new Set(earlier.flatMap(({ commands }) => commands.map(({ name }) => name)));
    const commands = provider.commands.filter(({ name }) => !taken.has(name));
    const offer = commands.length === provider.commands.length ? provider : { ...provider, commands };
    offered.set(provider, { earlier: new WeakSet(earlier), count: earlier.length, offer });
    return offer;
  }

  return async (by, earlier) => {
    const budget = listingBudget();
    const sources: Source[] = [];
    for (const mapped of await ledger.cached(by, "mappings", load, sizeOf)) {
      const from = await providerNamed(by, mapped.provider);
      if (from) sources.push(withoutClashes(await build(mapped, from, by, budget), earlier));
    }
    return sources;
  };
}
