import { LRUCache } from "lru-cache";
import type { Command, Source, SourceLoader } from "#catalog";
import { bytesOf, can, digestOf, MAPPING_CACHE_ENTRIES, type Principal } from "#core";
import type { Tx } from "#db";
import type { Ledger } from "#ledger";
import { limitsFields, PolicyEvaluator } from "#policy";
import { describeCommand, listingCommand } from "./describe.ts";
import type { Dialect } from "./dialects/dialect.ts";
import { dialectOf } from "./dialects/index.ts";
import { findCommand } from "./find.ts";
import { type Shape, shapesOf } from "./mapping.ts";
import { listMappings, operationOf, type RequireService, type Service, type Stored } from "./store.ts";
import { type Backing, canonicalCommands, type Subject } from "./subject.ts";
import { verbsOf } from "./verbs.ts";
import { writeCommandOf } from "./write.ts";

interface Mapped extends Stored {
  digest: string;
  service: Service;
  evaluator: PolicyEvaluator;
  dialect: Dialect;
  shapes: Shape[];
}

function backingOf({ service, evaluator }: Mapped, from: Source, by: Principal, wanted: string): Backing | undefined {
  const operation = operationOf(service, wanted);
  const over = operation && from.commands.find(({ name }) => name === operation.names[0]);
  if (!over) return undefined;
  const { denial, rules } = evaluator.evaluate(by, { ...operation, effect: over.effect });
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
export function canonicalSource(ledger: Ledger, requireService: RequireService): SourceLoader {
  const built = new WeakMap<Source, LRUCache<string, Source>>();
  const offered = new WeakMap<Source, { earlier: Source[]; offer: Source }>();

  async function load(tx: Tx): Promise<Mapped[]> {
    const all: Mapped[] = [];
    for (const { provider, mapping } of await listMappings(tx)) {
      const [service, dialect] = [await requireService(tx, provider), dialectOf(mapping)];
      const [evaluator, shapes] = [new PolicyEvaluator(provider, service.policy), shapesOf(dialect.objects, mapping)];
      all.push({ provider, mapping, digest: digestOf(mapping), service, evaluator, dialect, shapes });
    }
    return all;
  }

  function build(mapped: Mapped, from: Source, by: Principal): Source {
    const { dialect, shapes, digest } = mapped;
    const operations = shapes.flatMap((shape) => verbsOf(dialect, shape).map(([, operation]) => operation));
    const wanted = new Set([...operations, ...(dialect.listing ? [dialect.listing.operation] : [])]);
    const backings = new Map([...wanted].map((operation) => [operation, backingOf(mapped, from, by, operation)]));
    const key = JSON.stringify([digest, [...backings.values()].map((one) => [one?.allowed, one?.rules])]);
    const cache = built.get(from) ?? new LRUCache<string, Source>({ max: MAPPING_CACHE_ENTRIES });
    const provider = cache.get(key) ?? { commands: commandsOf(mapped, backings), resources: [], prompts: [] };
    built.set(from, cache.set(key, provider));
    return provider;
  }

  /** If a command that was added after the mapping has the same name, that command wins. */
  function withoutClashes(provider: Source, earlier: Source[]): Source {
    const known = offered.get(provider);
    if (known?.earlier.length === earlier.length && known.earlier.every((one, at) => one === earlier[at]))
      return known.offer;
    const taken = new Set(earlier.flatMap(({ commands }) => commands.map(({ name }) => name)));
    const commands = provider.commands.filter(({ name }) => !taken.has(name));
    const offer = commands.length === provider.commands.length ? provider : { ...provider, commands };
    offered.set(provider, { earlier, offer });
    return offer;
  }

  return async (by, earlier) =>
    (await ledger.cached(by, "mappings", load, sizeOf)).flatMap((mapped) => {
      const from = earlier.findLast(({ commands }) => commands[0]?.provider === mapped.provider);
      return from ? withoutClashes(build(mapped, from, by), earlier) : [];
    });
}
