import { z } from "zod";
import {
  can,
  DEFAULT_PAGE_ITEMS,
  holdsWords,
  MAX_COMPLETIONS,
  MAX_PAGE_ITEMS,
  oneLine,
  type Page,
  type Principal,
  partOf,
  Refusal,
  readCursor,
  writeCursor,
} from "#core";
import type { AccessLog } from "#ledger";
import type { Command } from "./command.ts";
import { parseArguments, type RenderedPrompt, render } from "./prompts.ts";
import type { Prompt, Provider, ResourceContent, ResourceFamily, ResourceLink, SearchHit } from "./provider.ts";

const prefixOf = (family: ResourceFamily): string => family.uriTemplate.replace(/\{.*/, "");

/** Everything that the providers offer, as one member may see it. */
export class Catalog {
  readonly families: readonly ResourceFamily[];
  readonly prompts: readonly Prompt[];
  readonly #commands: Map<string, Command>;

  constructor(
    providers: Provider[],
    private readonly accessLog: AccessLog,
  ) {
    this.#commands = new Map(providers.flatMap(({ commands }) => commands).map((command) => [command.name, command]));
    this.families = providers.flatMap(({ resources }) => resources);
    this.prompts = providers.flatMap(({ prompts }) => prompts);
  }

  command(name: string): Command | undefined {
    return this.#commands.get(name);
  }

  consequential(): Command[] {
    return [...this.#commands.values()].filter(({ effect }) => effect === "consequential");
  }

  /** The commands that a member may run, and that hold each word of the query. */
  commandsFor(member: Principal, query = ""): Command[] {
    return [...this.#commands.values()]
      .filter(({ permission }) => can(member, permission) && (permission !== "administer" || member.client.trusted))
      .filter(({ name, title, description }) => holdsWords(`${name} ${title} ${description}`, query));
  }

  /** Pages run on from one family into the next. */
  async listResources(by: Principal, cursor?: string, limit = DEFAULT_PAGE_ITEMS): Promise<Page<ResourceLink>> {
    const list = `${by.tenantId}/resources`;
    let [index, inner] = readCursor(list, cursor, z.tuple([z.int().min(0), z.string().nullable()])) ?? [0, null];
    const items: ResourceLink[] = [];
    for (let family = this.families[index]; family && items.length < limit; family = this.families[index]) {
      const page = await family.list(by, { cursor: inner ?? undefined, limit: limit - items.length });
      items.push(...page.items);
      inner = page.nextCursor;
      if (inner === null) index += 1;
    }
    return { items, nextCursor: index < this.families.length ? writeCursor(list, [index, inner]) : null };
  }

  async search(by: Principal, query: string): Promise<SearchHit[]> {
    return (await Promise.all(this.families.map((family) => family.search?.(by, query) ?? []))).flat();
  }

  /** The whole resource or, with `?part=N` on its URI, one part of it. */
  readResource(by: Principal, uri: string): Promise<ResourceContent> {
    return this.accessLog.around(by, "read", uri, async () => {
      const [, whole = uri, asked] = /^(.*)\?part=(\d{1,6})$/.exec(uri) ?? [];
      const match = this.#match(whole);
      const content = await match?.family.read(by, match.key);
      if (!content) throw new Refusal("not_found", "There is no such resource, or it is not yours to read.");
      if (asked === undefined) return content;
      const { text, ...place } = partOf(content.text, Number(asked));
      return { ...content, text, provenance: { ...content.provenance, ...place } };
    });
  }

  async mayWatch(by: Principal, uri: string): Promise<boolean> {
    const match = this.#match(uri);
    return match ? match.family.mayWatch(by, match.key) : false;
  }

  /** Whether a ledger entry changed this member's list of resources. */
  async changesList(by: Principal, { type, subject }: { type: string; subject: string }): Promise<boolean> {
    return Boolean(this.#match(subject)?.family.listChangedBy.includes(type)) && this.mayWatch(by, subject);
  }

  /** Keys of a template that start with what was typed, from the member's own list. */
  async completeUri(by: Principal, uriTemplate: string, typed: string): Promise<string[]> {
    const family = this.families.find((candidate) => candidate.uriTemplate === uriTemplate);
    if (!family) throw new Refusal("not_found", "There is no such resource template.");
    const { items } = await family.list(by, { limit: MAX_PAGE_ITEMS });
    return startingWith(
      items.map(({ uri }) => uri.slice(prefixOf(family).length)),
      typed,
    );
  }

  completeArgument(name: string, argument: string, typed: string): string[] {
    const known = this.prompt(name).arguments.find((candidate) => candidate.name === argument);
    return startingWith(known?.suggestions?.() ?? [], typed);
  }

  prompt(name: string): Prompt {
    const prompt = this.prompts.find((candidate) => candidate.name === name);
    if (prompt) return prompt;
    const names = this.prompts.map((candidate) => candidate.name).join(", ");
    throw new Refusal("not_found", `There is no workflow ${oneLine(name.slice(0, 100))}. There are: ${names}.`);
  }

  /** With no arguments given, the workflow's template. */
  getPrompt(by: Principal, name: string, given?: Record<string, string>): Promise<RenderedPrompt> {
    return this.accessLog.around(by, "prompt", name, () => {
      const prompt = this.prompt(name);
      return render(by, prompt, given ? parseArguments(prompt, given) : {});
    });
  }

  #match(uri: string): { family: ResourceFamily; key: string } | undefined {
    for (const family of this.families) {
      const prefix = prefixOf(family);
      const matches = prefix === family.uriTemplate ? uri === prefix : uri.startsWith(prefix);
      if (matches) return { family, key: uri.slice(prefix.length) };
    }
    return undefined;
  }
}

function startingWith(values: string[], typed: string): string[] {
  return values.filter((value) => value.toLowerCase().startsWith(typed.trim().toLowerCase())).slice(0, MAX_COMPLETIONS);
}
