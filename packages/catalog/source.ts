import type { z } from "zod";
import type { LedgerEventType } from "#api";
import type { Json, Lifetime, Page, PageRequest, PartedText, Principal } from "#core";
import type { Budget, Member } from "#policy";
import type { Command } from "./command.ts";
import type { HostChannel } from "./host-channel.ts";

export interface ResourceLink {
  uri: string;
  name: string;
  title: string;
  description?: string;
  mimeType?: string;
  size?: number;
}

export interface SearchHit extends ResourceLink {
  /** The part that matches, and some of its text. */
  part: number;
  snippet: string;
  /** It lacks some of the words. */
  isPartial: boolean;
  /** Scores compare across the hits of one query. */
  passages: { version: number; heading: string; line: number; text: string; score: number }[];
}

export interface ResourceContent {
  mimeType: string;
  text: string;
  /** Where the text came from. */
  provenance: Record<string, unknown>;
  /** The text at this URI will never change. */
  immutable?: boolean;
}

/** Loads a text that may be large. It counts as in flight for all of `use`. */
export type TextLoader = (use?: Lifetime) => Promise<PartedText>;

/** A resource whose text is loaded once it is known how it will be used. */
export interface StoredContent extends Omit<ResourceContent, "text"> {
  load: TextLoader;
}

/** The resources under one URI template. Its `key` is the value of the template's one, final variable, if it has one. */
export interface ResourceFamily {
  uriTemplate: string;
  name: string;
  title: string;
  description: string;
  /** The types of ledger entry that change this family's list. */
  listChangedBy: LedgerEventType[];
  /** Reached by its template, and left out of the list of resources. */
  unlisted?: boolean;
  list(by: Principal, page: PageRequest): Promise<Page<ResourceLink>>;
  /** Gives undefined both for a missing resource and for one that the member may not read. */
  read(by: Principal, key: string): Promise<ResourceContent | StoredContent | undefined>;
  /** Full-text search, best first, for a family that has it. */
  search?(by: Principal, query: string): Promise<SearchHit[]>;
  /** Whether the member may hear that this resource changed. */
  mayWatch(by: Principal, key: string): Promise<boolean>;
}

export interface PromptArgument {
  name: string;
  /** A short label for a form. */
  description: string;
  required: boolean;
  schema: z.ZodType<string>;
  suggestions?(by: Principal): string[] | Promise<string[]>;
}

/** Gives a link to a resource, or nothing for one that the member may not read. */
export interface Linker {
  linkTo(by: Principal, uri: string): Promise<ResourceLink | undefined>;
}

export interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments: PromptArgument[];
  /** Fixed instructions. Arguments follow them, fenced, and are never spliced in. */
  text: string;
  /** The resources that the prompt links. `values` is empty when only the template is asked for. */
  links(by: Principal, values: Record<string, string | undefined>, catalog: Linker): Promise<ResourceLink[]>;
}

export interface PromptListing {
  name: string;
  title?: string;
  description?: string;
  arguments?: { name: string; description?: string; required?: boolean }[];
}

export interface TemplateListing {
  uriTemplate: string;
  name: string;
  title?: string;
  description?: string;
  mimeType?: string;
}

/** An upstream's resources and prompts, under its policy. Results are MCP's own, and go to the host as they are. */
export interface Relay {
  prompts(by: Member, budget?: Budget): Promise<PromptListing[]>;
  templates(by: Member, budget?: Budget): Promise<TemplateListing[]>;
  /** Whether the URI may be one of this upstream's, and the member may read it. */
  offers(by: Member, uri: string): Promise<boolean>;
  /** Answers quickly: an upstream that is slow or fails gives an empty list. */
  listResources(by: Principal, budget?: Budget): Promise<ResourceLink[]>;
  readResource(by: Principal, uri: string, channel?: HostChannel): Promise<Json>;
  getPrompt(by: Principal, name: string, given: Record<string, string>, channel?: HostChannel): Promise<Json>;
  complete(by: Principal, params: Completion): Promise<Json>;
  /** Watches one resource or, with no URI, the list. Gives the function that stops watching. */
  watch(by: Principal, uri: string | undefined, changed: () => void): Promise<() => void>;
}

export interface Completion {
  ref: { type: "ref/prompt"; name: string } | { type: "ref/resource"; uri: string };
  argument: { name: string; value: string };
  context?: Json;
}

/** A kit or a provider, as the catalog sees it. */
export interface Source {
  commands: Command[];
  resources: ResourceFamily[];
  prompts: Prompt[];
  relay?: Relay;
}

/** What a request needs of a tenant's services: every command, one command, or upstreams' resources and prompts. */
export type Need = "commands" | { command: string } | "relays";

/** Loads a tenant's sources. It gives the same objects until they change, so caches can be keyed by them. */
export interface SourceLoaders {
  /** What Countersign itself offers. Only these have `resources` and `prompts`. */
  own(by: Principal): Promise<Source[]>;
  /** Those of its services that may meet the need. */
  services(by: Principal, need: Need, own: Source[]): Promise<Source[]>;
}
