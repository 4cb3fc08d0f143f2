import type { Effect } from "#api";
import type { Exchange, ObjectSchema, PromptListing, TemplateListing } from "#catalog";
import type { Json } from "#core";
import { type Attempt, OutcomeLost, type Reply } from "#invoke";
import type { Incoming, Plain } from "#outbound";
import type { FailureRule } from "./failure.ts";
import type { SessionStore } from "./sessions/store.ts";

/** One thing that a service can do, as the service describes it. All of it is pinned when an admin accepts it. */
export interface CommandDefinition {
  /** The service's own name for it, unique in the provider, and the same each time that the service is read. */
  key: string;
  title: string;
  description: string;
  /** Whole in itself: any `$ref` in it points into it. */
  inputSchema: ObjectSchema;
  outputSchema?: ObjectSchema;
  /** What it is until an admin says otherwise. */
  defaultEffect: "read" | "consequential";
  /** What the service says of itself. It counts only once an admin has accepted it. */
  suggestedEffect: Effect;
  /** Further words for search, such as an operation's tags and path. */
  keywords?: string;
  /** What the driver needs to make the call, and anything else whose change must hold the command back. */
  binding: Json;
  /** `digestOf` all the rest. */
  hash: string;
}

/** What a service offers, under its own names and URIs. */
export interface Definitions {
  commands: CommandDefinition[];
  prompts: PromptListing[];
  templates: TemplateListing[];
  /** Whether it has resources to list. */
  resources: boolean;
  /** What could not be used, and why. */
  skipped: { key: string; reason: string }[];
}

export interface Repeatable {
  /**
   * Whether the request has no effect, as a handshake, a list or a read. By default only GET and HEAD do not. Such a
   * POST follows 307 and 308 within the origin, and later writes to an MCP server go straight to where that led. Any
   * other request is sent once, and a redirect leaves its outcome unknown.
   */
  repeatable?: boolean | undefined;
}

/** The way to one provider for one member. It adds the credential and the member's identity, and guards the address. */
export interface ServiceClient {
  /** Equal only for the same tenant, provider, address, credential and member. Whatever is kept is kept under it. */
  readonly key: string;
  /** An MCP server's URL, or an OpenAPI service's base URL. */
  readonly url: string;
  readonly provider: string;
  /** Empty when the provider keeps its own names and URIs. */
  readonly namespace: string;
  /** Where the member's session with an MCP server is kept. The gateway's own client has none, nor has a stateless server's. */
  readonly sessions: SessionStore | undefined;
  /**
   * Sends credentials to the provider's origin alone. It never gives a 401. The body must be
   * a string or bytes. Rejects with `NotSent` when the service surely did nothing, and otherwise with `OutcomeLost`;
   * reading past `MAX_UPSTREAM_BYTES` fails the same way. There is no deadline but the caller's signal.
   */
  fetch(url: string | URL, init?: RequestInit & Repeatable, maxBytes?: number): Promise<Response>;
  /** The same at the provider's own URL, and much cheaper, for an answer that is text. */
  request(request: Plain & Repeatable): Promise<Incoming>;
  /** A copy with every secret of this client blanked out. */
  scrub<T>(value: T): T;
  /** Says that the service announced a change to what it offers. */
  changed(): void;
}

/** The service answered, with more than may be read. */
export class AnswerTooLarge extends OutcomeLost {}

/** Where the way that a command is sent lets its input be more than its schema says. */
export interface InputRules {
  /** Whether `null` for this argument is a value to send, and not a way to leave it out. */
  keepsNull(argument: string): boolean;
  /** The input as policy must see it: a number that was given as text is a number. */
  values(input: Json): Json;
  /** Gives the input to send, or lets `validate` refuse it. */
  admit(input: Json, validate: (value: unknown) => void): Json;
}

/** How one kind of service is called. */
export interface Driver {
  /** Resolves when the service answered, well or badly. Rejects with `NotSent`, `OutcomeLost` or `Relayed`. */
  call(
    client: ServiceClient,
    command: CommandDefinition,
    input: Json,
    attempt: Attempt,
    failure: FailureRule,
  ): Promise<Reply>;
  inputRules?(command: CommandDefinition, isRead: boolean): InputRules;
  /** What would be sent, for a dry run. It holds no credential. Throws the refusals that `call` would. */
  preview(url: string, command: CommandDefinition, input: Json): Json;
}

/** An MCP server has more than commands. Prompts go by the server's own names here, and URIs by ours. */
export interface McpDriver extends Driver {
  discover(client: ServiceClient): Promise<Definitions>;
  listResources(client: ServiceClient, signal: AbortSignal): Promise<Json[]>;
  /** `resources/read`, `prompts/get` or `completion/complete`. Gives the result as it goes to the host. */
  request(client: ServiceClient, method: string, params: Json, exchange?: Exchange): Promise<Json>;
  /** Tells of changes to one resource or, with no URI, to the list, until the function that it gives is called. */
  watch(client: ServiceClient, uri: string | undefined, changed: () => void): () => void;
  /** Makes sure that the server has the member's session, or opens another. Gives its id in `client.sessions`, if any. */
  checkSession(client: ServiceClient): Promise<string | undefined>;
  /** Tells the server to end a session that was stored with this state. */
  endSession(client: ServiceClient, state: unknown): void;
  close(): Promise<void>;
}

/** A proxy sends these statuses when it gave up, perhaps after it had passed the request on. */
export const GAVE_UP: ReadonlySet<number> = new Set([408, 499]);
