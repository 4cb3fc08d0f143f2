import { z } from "zod";
import {
  DEFAULT_PAGE_ITEMS,
  holdsWords,
  type Json,
  MAX_COMPLETIONS,
  MAX_PAGE_ITEMS,
  oneLine,
  type Page,
  type PageRequest,
  type Principal,
  pageThrough,
  Refusal,
  readCursor,
  writeCursor,
} from "#core";
import type { AccessLog } from "#ledger";
import { listingBudget } from "#policy";
import { inTurn } from "#threads";
import type { Command } from "./command.ts";
import { type Reading, withText } from "./content.ts";
import { flattenContents, flattenMessages } from "./flatten.ts";
import type { HostChannel } from "./host-channel.ts";
import { isOpenTo, type Listing, listingOf } from "./listing.ts";
import { holds, prefixOf, Sources } from "./load-sources.ts";
import { parseArguments, type RenderedPrompt, render } from "./prompts.ts";
import { searchCommands } from "./search.ts";
import type {
  Completion,
  PromptListing,
  Relay,
  ResourceContent,
  ResourceLink,
  SearchHit,
  Source,
  SourceLoaders,
  TemplateListing,
} from "./source.ts";

/** Either Countersign's own content, or an upstream's MCP result to pass on. */
type Served<T> = { own: T } | { relayed: Json };

/** A ledger entry that changes a tenant's catalog has a subject with this prefix. */
export const CATALOG_URI = "countersign://offer/";

const NO_RESOURCE = "There is no such resource, or it is not yours to read.";

const byName = new WeakMap<Source, Map<string, Command>>();

function commandOf(source: Source, name: string): Command | undefined {
  if (!byName.has(source)) byName.set(source, new Map(source.commands.map((command) => [command.name, command])));
  return byName.get(source)?.get(name);
}

/** The commands, resources and prompts of a tenant's sources, as far as one member may see them. */
export class Catalog {
  readonly #sources: Sources;

  /** If two sources offer the same name or URI, the earlier source wins. */
  constructor(
    loaders: SourceLoaders,
    private readonly accessLog: AccessLog,
  ) {
    this.#sources = new Sources(loaders);
  }

  async command(by: Principal, name: string): Promise<Command | undefined> {
    const among = (sources: Source[]): Command | undefined =>
      sources.map((source) => commandOf(source, name)).find(Boolean);
    return among(await this.#sources.own(by)) ?? among(await this.#sources.services(by, { command: name }));
  }

  /** Every command, including those that this member may not run. */
  async allCommands(by: Principal): Promise<Command[]> {
    return (await this.#sources.all(by)).flatMap(({ commands }) => commands);
  }

  async listing(by: Principal): Promise<Listing> {
    return listingOf(by, await this.#sources.all(by));
  }

  /** The commands that a member may run: all of them, or those that a query finds, best first. */
  async commandsFor(by: Principal, query = ""): Promise<Command[]> {
    const { commands } = await this.listing(by);
    if (query.trim() === "") return commands;
    const usable = new Set(commands);
    const groups = (await this.#sources.all(by)).map((source) => source.commands);
    const found = new Set(await searchCommands(by.tenantId, groups, query, (command) => usable.has(command)));
    const holdsQuery = ({ name, title, description }: Command): boolean =>
      holdsWords(`${name} ${title} ${description}`, query);
    for (let at = 0; at < commands.length; at += MAX_PAGE_ITEMS) {
      const some = commands.slice(at, at + MAX_PAGE_ITEMS);
      for (const command of await inTurn(by.tenantId, () => some.filter(holdsQuery))) found.add(command);
    }
    return [...found];
  }

  /** A command, if the member may run it. */
  async usableCommand(by: Principal, name: string): Promise<Command | undefined> {
    const command = await this.command(by, name);
    if (!command || !isOpenTo(by, command)) return undefined;
    const policy = command.policy?.();
    return !policy || (await policy.evaluator.allows(by, policy.target)) ? command : undefined;
  }

  /** Finds a command that the member may run, or refuses with similar names. */
  async requireCommand(by: Principal, name: string): Promise<Command> {
    const command = await this.usableCommand(by, name);
    if (command) return command;
    const similar = await this.similarTo(by, name);
    throw new Refusal("not_found", "There is no such command, or it is not yours to run.", { similar });
  }

  async similarTo(by: Principal, name: string): Promise<string[]> {
    return (await this.commandsFor(by, name.slice(0, 100))).slice(0, 3).map((command) => command.name);
  }

  async templates(by: Principal): Promise<TemplateListing[]> {
    const own = (await this.#sources.families(by))
      .filter(({ uriTemplate }) => uriTemplate.includes("{"))
      .map(({ uriTemplate, name, title, description }) => ({ uriTemplate, name, title, description }));
    return [...own, ...(await this.#sources.fromRelays(by, (relay, budget) => relay.templates(by, budget)))];
  }

  /** Lists each resource family in turn, and then the upstreams' resources. One page may span several of them. */
  async listResources(by: Principal, cursor?: string, limit = DEFAULT_PAGE_ITEMS): Promise<Page<ResourceLink>> {
    const list = `${by.tenantId}/resources`;
    const families = await this.#sources.families(by);
    const upstreams = async (_by: Principal, page: PageRequest): Promise<Page<ResourceLink>> => {
      const budget = listingBudget();
      const lists = await Promise.all((await this.#sources.relays(by)).map((relay) => relay.listResources(by, budget)));
      const firstOfEach = new Map(
        lists
          .flat()
          .filter(({ uri }) => !families.some((family) => holds(family, uri)))
          .toReversed()
          .map((link) => [link.uri, link]),
      );
      return pageThrough(list, [...firstOfEach.values()].reverse(), page);
    };
    const sources = [...families.filter(({ unlisted }) => !unlisted), { list: upstreams }];
    let [index, inner] = readCursor(list, cursor, z.tuple([z.int().min(0), z.string().nullable()])) ?? [0, null];
    const items: ResourceLink[] = [];
    for (let source = sources[index]; source && items.length < limit; source = sources[index]) {
      const page = await source.list(by, { cursor: inner ?? undefined, limit: limit - items.length });
      items.push(...page.items);
      inner = page.nextCursor;
      if (inner === null) index += 1;
    }
    const more = index < sources.length - ((await this.#sources.relays(by)).length > 0 ? 0 : 1);
    return { items, nextCursor: more ? writeCursor(list, [index, inner]) : null };
  }

  async search(by: Principal, query: string): Promise<SearchHit[]> {
    return (
      await Promise.all((await this.#sources.families(by)).map((family) => family.search?.(by, query) ?? []))
    ).flat();
  }

  /** Reads a resource. `?part=N` on the URI of one of our own resources reads one part of it. */
  readContents(
    by: Principal,
    uri: string,
    channel?: HostChannel,
    reading: Reading = {},
  ): Promise<Served<ResourceContent>> {
    return this.accessLog.around(by, "read", uri, async () => {
      const [, whole = uri, asked] = /^(.*)\?part=(\d{1,6})$/.exec(uri) ?? [];
      const match = await this.#sources.match(by, whole);
      if (!match) return { relayed: await this.#readUpstream(by, uri, channel) };
      const content = await match.family.read(by, match.key);
      if (!content) throw new Refusal("not_found", NO_RESOURCE);
      return { own: await withText(content, asked === undefined ? reading : { part: Number(asked) }) };
    });
  }

  /** Any resource as text, whole or one part of it. */
  async readResource(by: Principal, uri: string, part?: number): Promise<ResourceContent> {
    const served = await this.readContents(by, uri, undefined, { part });
    return "own" in served ? served.own : withText(flattenContents(served.relayed), { part });
  }

  /** A link to a resource, or undefined if the member may not read it. */
  async linkTo(by: Principal, uri: string): Promise<ResourceLink | undefined> {
    if (!(await this.mayWatch(by, uri.replace(/\?part=\d{1,6}$/, "")))) return undefined;
    const listed = await (await this.#sources.match(by, uri))?.family.list(by, { limit: MAX_PAGE_ITEMS });
    return listed?.items.find((link) => link.uri === uri) ?? { uri, name: uri, title: uri };
  }

  /** For a source that is not in the catalog yet: those of its command and prompt names that are already in use. */
  async namesTakenFrom(by: Principal, source: Source): Promise<string[]> {
    if ((await this.#sources.own(by)).includes(source)) return [];
    const clashes = (own: { name: string }[], others: { name: string }[]): string[] =>
      own.map(({ name }) => name).filter((name) => others.some((other) => other.name === name));
    return [
      ...clashes(source.commands, await this.allCommands(by)),
      ...clashes(source.prompts, await this.prompts(by)),
    ];
  }

  async mayWatch(by: Principal, uri: string): Promise<boolean> {
    const match = await this.#sources.match(by, uri);
    return match ? match.family.mayWatch(by, match.key) : (await this.#sources.relaysOffering(by, uri)).length > 0;
  }

  /** Whether the ledger records changes to this URI. A final `*` asks about any URI with that prefix. */
  async announcesChanges(by: Principal, pattern: string): Promise<boolean> {
    const start = pattern.replace(/\*$/, "");
    if (start.includes("*") || !/^(?!approvals:)[a-z]+:\/\//.test(start)) return false;
    return (await this.#sources.families(by)).some(
      (family) => holds(family, start) || (start !== pattern && prefixOf(family).startsWith(start)),
    );
  }

  /** Watches one upstream resource or, with no URI, the upstreams' lists. The ledger announces changes to our own. */
  async watchUpstream(by: Principal, uri: string | undefined, changed: () => void): Promise<() => void> {
    if (uri !== undefined && (await this.#sources.match(by, uri))) return () => {};
    const relays = await (uri === undefined ? this.#sources.relays(by) : this.#sources.relaysOffering(by, uri));
    const stops = await Promise.all(relays.map((relay) => relay.watch(by, uri, changed)));
    return () => {
      for (const stop of stops) stop();
    };
  }

  /** Whether a ledger entry changed this member's list of resources. */
  async changesList(by: Principal, { type, subject }: { type: string; subject: string }): Promise<boolean> {
    const match = await this.#sources.match(by, subject);
    return Boolean(match?.family.listChangedBy.some((listed) => listed === type)) && this.mayWatch(by, subject);
  }

  /** Whether a ledger entry may have changed which tools, prompts and resources there are. */
  changesCatalog({ subject }: { subject: string }): boolean {
    return subject.startsWith(CATALOG_URI);
  }

  /** Answers MCP's `completion/complete`. */
  async complete(by: Principal, asked: Completion): Promise<Json> {
    const { ref, argument } = asked;
    const values = await this.#candidates(by, asked);
    if (values) {
      const typed = argument.value.trim().toLowerCase();
      return {
        completion: {
          values: values.filter((value) => value.toLowerCase().startsWith(typed)).slice(0, MAX_COMPLETIONS),
        },
      };
    }
    if (ref.type === "ref/prompt") return (await this.#relayOfPrompt(by, ref.name)).complete(by, asked);
    const [relay] = await this.#sources.fromRelays(by, async (one, budget) =>
      (await one.templates(by, budget)).some(({ uriTemplate }) => uriTemplate === ref.uri) ? [one] : [],
    );
    if (!relay) throw new Refusal("not_found", "There is no such resource template.");
    return relay.complete(by, asked);
  }

  async prompts(by: Principal): Promise<PromptListing[]> {
    const own = (await this.#sources.prompts(by)).map(({ name, title, description, arguments: asked }) => ({
      name,
      title,
      description,
      arguments: asked.map(({ name, description, required }) => ({ name, description, required })),
    }));
    return [...own, ...(await this.#sources.fromRelays(by, (relay, budget) => relay.prompts(by, budget)))];
  }

  /** Renders a prompt. With no arguments, one of our own prompts gives its template. */
  promptMessages(
    by: Principal,
    name: string,
    given?: Record<string, string>,
    channel?: HostChannel,
  ): Promise<Served<RenderedPrompt & { title: string }>> {
    return this.accessLog.around(by, "prompt", name, async () => {
      const prompt = (await this.#sources.prompts(by)).find((candidate) => candidate.name === name);
      if (!prompt)
        return { relayed: await (await this.#relayOfPrompt(by, name)).getPrompt(by, name, given ?? {}, channel) };
      return {
        own: { title: prompt.title, ...(await render(by, prompt, given ? parseArguments(prompt, given) : {}, this)) },
      };
    });
  }

  /** Any prompt as text. */
  async getPrompt(by: Principal, name: string, given?: Record<string, string>): Promise<RenderedPrompt> {
    const served = await this.promptMessages(by, name, given);
    return "own" in served ? served.own : flattenMessages(served.relayed);
  }

  /** The values that could complete an argument of our own prompts or templates. Undefined for an upstream's. */
  async #candidates(by: Principal, { ref, argument }: Completion): Promise<string[] | undefined> {
    if (ref.type === "ref/prompt") {
      const prompt = (await this.#sources.prompts(by)).find(({ name }) => name === ref.name);
      return prompt && ((await prompt.arguments.find(({ name }) => name === argument.name)?.suggestions?.(by)) ?? []);
    }
    const family = (await this.#sources.families(by)).find(({ uriTemplate }) => uriTemplate === ref.uri);
    if (!family) return undefined;
    const { items } = await family.list(by, { limit: MAX_PAGE_ITEMS });
    return items.map(({ uri }) => uri.slice(prefixOf(family).length));
  }

  /** Upstreams that keep their own URIs can offer the same one, so each is tried in turn. */
  async #readUpstream(by: Principal, uri: string, channel: HostChannel | undefined): Promise<Json> {
    const relays = await this.#sources.relaysOffering(by, uri);
    for (const relay of relays) {
      try {
        return await relay.readResource(by, uri, channel);
      } catch (error) {
        if (relay === relays.at(-1)) throw error;
      }
    }
    throw new Refusal("not_found", NO_RESOURCE);
  }

  async #relayOfPrompt(by: Principal, name: string): Promise<Relay> {
    const [relay] = await this.#sources.fromRelays(by, async (one, budget) =>
      (await one.prompts(by, budget)).some((prompt) => prompt.name === name) ? [one] : [],
    );
    if (relay) return relay;
    const names = (await this.prompts(by)).slice(0, MAX_COMPLETIONS).map((prompt) => prompt.name);
    throw new Refusal(
      "not_found",
      `There is no workflow ${oneLine(name.slice(0, 100))}. There are: ${names.join(", ")}.`,
    );
  }
}
