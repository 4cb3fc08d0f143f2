import type { z } from "zod";
import type { Page, PageRequest, Principal } from "#core";
import type { Command } from "./command.ts";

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
}

export interface ResourceContent {
  mimeType: string;
  text: string;
  /** Where the text came from. */
  provenance: Record<string, unknown>;
  /** The text at this URI will never change. */
  immutable?: boolean;
}

/** The resources under one URI template. Its `key` is the value of the template's one, final variable, if it has one. */
export interface ResourceFamily {
  uriTemplate: string;
  name: string;
  title: string;
  description: string;
  /** The ledger entry types after which the list is different. */
  listChangedBy: string[];
  list(by: Principal, page: PageRequest): Promise<Page<ResourceLink>>;
  /** Gives nothing for what is missing and for what the member may not read alike. */
  read(by: Principal, key: string): Promise<ResourceContent | undefined>;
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
  suggestions?(): string[];
}

export interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments: PromptArgument[];
  /** Fixed instructions. Arguments follow them, fenced, and are never spliced in. */
  text: string;
  links(by: Principal): Promise<ResourceLink[]>;
}

/** A source of commands, resources and prompts. */
export interface Provider {
  commands: Command[];
  resources: ResourceFamily[];
  prompts: Prompt[];
}
