import { z } from "zod";
import {
  can,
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
import type { Command } from "./command.ts";
import { type Reading, withText } from "./content.ts";
import { flattenContents, flattenMessages } from "./flatten.ts";
import type { HostChannel } from "./host-channel.ts";
import { parseArguments, type RenderedPrompt, render } from "./prompts.ts";
import { searchCommands } from "./search.ts";
import type {
  Completion,
  Prompt,
  PromptListing,
  Relay,
  ResourceContent,
  ResourceFamily,
  ResourceLink,
  SearchHit,
  Source,
  SourceLoader,
  TemplateListing,
} from "./source.ts";

/** Either Countersign's own content, or an upstream's MCP result to pass on. */
type Served<T> = { own: T } | { relayed: Json };

/** A ledger entry that changes a tenant's catalog has a subject with this prefix. */
export const CATALOG_URI = "countersign://offer/";

const NO_RESOURCE = "There is no such resource, or it is not yours to read.";

const prefixOf = (family: ResourceFamily): string => family.uriTemplate.replace(/\{.*/, "");

const holds = (family: ResourceFamily, uri: string): boolean =>
  family.uriTemplate.includes("{") ? uri.startsWith(prefixOf(family)) : uri === family.uriTemplate;

const byName = new WeakMap<Source, Map<string, Command>>();

function commandOf(source: Source, name: string): Command | undefined {
  if (!byName.has(source)) byName.set(source, new Map(source.commands.map((command) => [command.name, command])));
  return byName.get(source)?.get(name);
}

/** The commands, resources and prompts of a tenant's sources, as far as one member may see them. */
export class Catalog {
  readonly #known = new WeakMap<Principal, Promise<Source[]>>();

  /** If two sources offer the same name or URI, the earlier source wins. */
  constructor(
    private readonly loaders: SourceLoader[],
    private readonly accessLog: AccessLog,
  ) {}

  async command(by: Principal, name: string): Promise<Command | undefined> {
    for (const source of await this.#sources(by)) {
      const command = commandOf(source, name);
      if (command) return command;
    }
    return undefined;
  }

  /** Every command, including those that this member may not run. */
  async allCommands(by: Principal): Promise<Command[]> {
    return (await this.#sources(by)).flatMap(({ commands }) => commands);
  }

  /** The commands that a member may run: all of them, or those that a query finds, best first. */
  async commandsFor(by: Principal, query = ""): Promise<Command[]> {
    const may = (command: Command): boolean =>
      can(by, command.permission) &&
      (command.permission !== "administer" || by.client.trusted) &&
      !command.heldBack &&
      command.allows(by);
    const groups = (await this.#sources(by)).map(({ commands }) => commands);
    if (query.trim() === "") return groups.flat().filter(may);
    const literal = groups
      .flat()
      .filter(({ name, title, description }) => holdsWords(`${name} ${title} ${description}`, query));
    return [...new Set([...(await searchCommands(groups, query, may)), ...literal.filter(may)])];
  }

  /** Finds a command that the member may run, or refuses with similar names. */
  async requireCommand(by: Principal, name: string): Promise<Command> {
    const command = (await this.commandsFor(by)).find((one) => one.name === name);
    if (command) return command;
    const similar = await this.similarTo(by, name);
    throw new Refusal("not_found", "There is no such command, or it is not yours to run.", { similar });
  }

  async similarTo(by: Principal, name: string): Promise<string[]> {
    return (await this.commandsFor(by, name.slice(0, 100))).slice(0, 3).map((command) => command.name);
  }

  async templates(by: Principal): Promise<TemplateListing[]> {
    const own = (await this.#families(by))
      .filter(({ uriTemplate }) => uriTemplate.includes("{"))
      .map(({ uriTemplate, name, title, description }) => ({ uriTemplate, name, title, description }));
    return [...own, ...(await this.#relays(by)).flatMap((relay) => relay.templates(by))];
  }

  /** Lists each resource family in turn, and then the upstreams' resources. One page may span several of them. */
  async listResources(by: Principal, cursor?: string, limit = DEFAULT_PAGE_ITEMS): Promise<Page<ResourceLink>> {
    const list = `${by.tenantId}/resources`;
    const families = await this.#families(by);
    const upstreams = async (_by: Principal, page: PageRequest): Promise<Page<ResourceLink>> => {
      const lists = await Promise.all((await this.#relays(by)).map((relay) => relay.listResources(by)));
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
    const more = index < sources.length - ((await this.#relays(by)).length > 0 ? 0 : 1);
    return { items, nextCursor: more ? writeCursor(list, [index, inner]) : null };
  }

  async search(by: Principal, query: string): Promise<SearchHit[]> {
    return (await Promise.all((await this.#families(by)).map((family) => family.search?.(by, query) ?? []))).flat();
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
      const match = await this.#match(by, whole);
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
    const listed = await (await this.#match(by, uri))?.family.list(by, { limit: MAX_PAGE_ITEMS });
    return listed?.items.find((link) => link.uri === uri) ?? { uri, name: uri, title: uri };
  }

  /** For a source that is not in the catalog yet: those of its command and prompt names that are already in use. */
  async namesTakenFrom(by: Principal, source: Source): Promise<string[]> {
    if ((await this.#sources(by)).includes(source)) return [];
    const clashes = (own: { name: string }[], others: { name: string }[]): string[] =>
      own.map(({ name }) => name).filter((name) => others.some((other) => other.name === name));
    return [
      ...clashes(source.commands, await this.allCommands(by)),
      ...clashes(source.prompts, await this.prompts(by)),
    ];
  }

  async mayWatch(by: Principal, uri: string): Promise<boolean> {
    const match = await this.#match(by, uri);
    return match
      ? match.family.mayWatch(by, match.key)
      : (await this.#relays(by)).some((relay) => relay.offers(by, uri));
  }

  /** Whether the ledger records changes to this URI. A final `*` asks about any URI with that prefix. */
  async announcesChanges(by: Principal, pattern: string): Promise<boolean> {
    const start = pattern.replace(/\*$/, "");
    if (start.includes("*") || !/^(?!approvals:)[a-z]+:\/\//.test(start)) return false;
    return (await this.#families(by)).some(
      (family) => holds(family, start) || (start !== pattern && prefixOf(family).startsWith(start)),
    );
  }

  /** Watches one upstream resource or, with no URI, the upstreams' lists. The ledger announces changes to our own. */
  async watchUpstream(by: Principal, uri: string | undefined, changed: () => void): Promise<() => void> {
    const relays = uri !== undefined && (await this.#match(by, uri)) ? [] : await this.#relays(by);
    const stops = relays
      .filter((relay) => uri === undefined || relay.offers(by, uri))
      .map((relay) => relay.watch(by, uri, changed));
    return () => {
      for (const stop of stops) stop();
    };
  }

  /** Whether a ledger entry changed this member's list of resources. */
  async changesList(by: Principal, { type, subject }: { type: string; subject: string }): Promise<boolean> {
    const match = await this.#match(by, subject);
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
    const relay = (await this.#relays(by)).find((one) =>
      one.templates(by).some(({ uriTemplate }) => uriTemplate === ref.uri),
    );
    if (!relay) throw new Refusal("not_found", "There is no such resource template.");
    return relay.complete(by, asked);
  }

  async prompts(by: Principal): Promise<PromptListing[]> {
    const own = (await this.#prompts(by)).map(({ name, title, description, arguments: asked }) => ({
      name,
      title,
      description,
      arguments: asked.map(({ name, description, required }) => ({ name, description, required })),
    }));
    return [...own, ...(await this.#relays(by)).flatMap((relay) => relay.prompts(by))];
  }

  /** Renders a prompt. With no arguments, one of our own prompts gives its template. */
  promptMessages(
    by: Principal,
    name: string,
    given?: Record<string, string>,
    channel?: HostChannel,
  ): Promise<Served<RenderedPrompt & { title: string }>> {
    return this.accessLog.around(by, "prompt", name, async () => {
      const prompt = (await this.#prompts(by)).find((candidate) => candidate.name === name);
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
      const prompt = (await this.#prompts(by)).find(({ name }) => name === ref.name);
      return prompt && ((await prompt.arguments.find(({ name }) => name === argument.name)?.suggestions?.(by)) ?? []);
    }
    const family = (await this.#families(by)).find(({ uriTemplate }) => uriTemplate === ref.uri);
    if (!family) return undefined;
    const { items } = await family.list(by, { limit: MAX_PAGE_ITEMS });
    return items.map(({ uri }) => uri.slice(prefixOf(family).length));
  }

  /** Upstreams that keep their own URIs can offer the same one, so each is tried in turn. */
  async #readUpstream(by: Principal, uri: string, channel: HostChannel | undefined): Promise<Json> {
    const relays = (await this.#relays(by)).filter((relay) => relay.offers(by, uri));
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
    const relay = (await this.#relays(by)).find((one) => one.prompts(by).some((prompt) => prompt.name === name));
    if (relay) return relay;
    const names = (await this.prompts(by)).slice(0, MAX_COMPLETIONS).map((prompt) => prompt.name);
    throw new Refusal(
      "not_found",
      `There is no workflow ${oneLine(name.slice(0, 100))}. There are: ${names.join(", ")}.`,
    );
  }

  async #match(by: Principal, uri: string): Promise<{ family: ResourceFamily; key: string } | undefined> {
    const family = (await this.#families(by)).find((candidate) => holds(candidate, uri));
    return family && { family, key: uri.slice(prefixOf(family).length) };
  }

  /** A principal is valid for the ledger head at which it was read, so its sources are loaded only once. */
  #sources(by: Principal): Promise<Source[]> {
    const known = this.#known.get(by);
    if (known) return known;
    const sources = this.loaders.reduce<Promise<Source[]>>(
      (before, load) => before.then(async (earlier) => [...earlier, ...(await load(by, earlier))]),
      Promise.resolve([]),
    );
    this.#known.set(by, sources);
    sources.catch(() => this.#known.delete(by));
    return sources;
  }

  async #families(by: Principal): Promise<ResourceFamily[]> {
    return (await this.#sources(by)).flatMap(({ resources }) => resources);
  }

  async #prompts(by: Principal): Promise<Prompt[]> {
    return (await this.#sources(by)).flatMap(({ prompts }) => prompts);
  }

  async #relays(by: Principal): Promise<Relay[]> {
    return (await this.#sources(by)).flatMap(({ relay }) => relay ?? []);
  }
}
