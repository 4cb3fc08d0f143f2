import type { ApprovalStatement, Credential, Effect, McpRevision, ServicePaging } from "#api";
import type { HostChannel, ObjectSchema, PromptListing, TemplateListing, ToolDisplay } from "#catalog";
import type { Json } from "#core";
import { type Attempt, OutcomeLost, type Reply } from "#invoke";
import type { TextRequest, TextResponse } from "#outbound";
import type { FailureRule } from "./failure.ts";
import type { SessionStore } from "./sessions/store.ts";

/** One thing that a service can do, as the service describes it. All of it is pinned when an admin accepts it. */
export interface CommandDefinition {
  /** The service's own name for the command. It is unique in the provider, and stable from one reading to the next. */
  key: string;
  title: string;
  description: string;
  /** Self-contained: any `$ref` in it points inside it. */
  inputSchema: ObjectSchema;
  outputSchema?: ObjectSchema;
  /** Its effect until an admin sets another. */
  defaultEffect: "read" | "consequential";
  /** The effect that the service claims. It counts only once an admin has accepted it. */
  suggestedEffect: Effect;
  /** Further words for search, such as an operation's tags and path. */
  keywords?: string;
  /** What the driver needs to make the call, and anything else whose change must hold the command back. */
  binding: Json;
  /** The digest of all the fields above. */
  hash: string;
  /** It is pinned too, but cannot change what a call does, so a change to it holds nothing back. */
  display?: ToolDisplay;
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

/** A list whose change an MCP server can announce, and whose entries are pinned. */
export type DefinitionList = "tools" | "prompts";

/** What the caller knows of an approval statement. With no `input`, that is the digest of the HTTP request itself. */
export type Approved = Pick<ApprovalStatement, "request" | "approvers" | "tool"> & {
  input?: string;
  /** The connector's instance that got the call's last round. Only it knows what the server asked. */
  process?: string | undefined;
};

export interface Repeatable {
  /**
   * Whether the request is safe to send twice, as a handshake, a list or a read is. By default only GET and HEAD are.
   * Such a POST follows 307 and 308 within the origin, and later writes to an MCP server go straight to where that led.
   * Any other request is sent once, and a redirect leaves its outcome unknown.
   */
  repeatable?: boolean | undefined;
  /** Set on the request that spends an approval. The client signs a statement of it just before sending. */
  approved?: Approved | undefined;
}

/** An HTTP client for one member at one provider. It adds the credential and identity, and checks the address. */
export interface ServiceClient {
  /** The key for sessions and caches. Equal only for the same tenant, provider, URL, credential and member. */
  readonly key: string;
  readonly tenantId: string;
  /** An MCP server's URL, or an OpenAPI service's base URL. */
  readonly url: string;
  readonly provider: string;
  /** Empty when the provider keeps its own names and URIs. */
  readonly namespace: string;
  /** The revision that an admin chose for an MCP server. */
  readonly protocol: McpRevision | undefined;
  /** Stores the member's MCP session. Undefined for the gateway's own client, and for a stateless server. */
  readonly sessions: SessionStore | undefined;
  /**
   * Sends credentials to the provider's origin alone. It never gives a 401. The body must be
   * a string or bytes. Rejects with `NotSent` when the service surely did nothing, and otherwise with `OutcomeLost`;
   * reading past `MAX_UPSTREAM_BYTES` fails the same way. There is no deadline but the caller's signal.
   */
  fetch(url: string | URL, init?: RequestInit & Repeatable, maxBytes?: number): Promise<Response>;
  /** Like `fetch` at the provider's own URL, but much cheaper. For an answer that is text. */
  request(request: TextRequest & Repeatable): Promise<TextResponse>;
  /**
   * Waits for room to read on in an answer that has grown large, and holds it until `until`. If there is none in time, a
   * read is refused with `NotSent`, and a write's answer is read all the same.
   */
  makeRoom(until: AbortSignal, isRead: boolean): Promise<void>;
  /** The value itself or, if it holds a secret of this client, a copy with each blanked out. */
  scrub<T>(value: T): T;
  /** Call this when the service announces a change to what it offers. */
  changed(list: DefinitionList): void;
}

/** The service answered, but the answer is over the size limit. */
export class AnswerTooLarge extends OutcomeLost {}

/** What a command accepts beyond its schema, because of how it is sent. */
export interface InputRules {
  /** Whether `null` for this argument is a value to send, and not a way to leave it out. */
  keepsNull(argument: string): boolean;
  /** Turns numbers that were given as text into numbers, for policy to see. */
  values(input: Json): Json;
  /** Gives the input to send, or lets `validate` refuse it. */
  admit(input: Json, validate: (value: unknown) => Promise<void>): Promise<Json>;
}

/** The settings of a provider that bear on how its commands are listed and called. */
export interface ServiceSettings {
  credential: Credential | null;
  paging?: ServicePaging;
}

/** How one kind of service is called. */
export interface Driver {
  /** An accepted definition as it is listed and called under these settings. Its hash stays the same. */
  adapt?(accepted: CommandDefinition, settings: ServiceSettings): CommandDefinition;
  /** Resolves when the service answered, even with a failure. Rejects with `NotSent`, `OutcomeLost` or `UpstreamError`. */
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

/** Adds an MCP server's resources, prompts and sessions. Prompt names here are the server's own, and URIs are ours. */
export interface McpDriver extends Driver {
  discover(client: ServiceClient): Promise<Definitions>;
  listResources(client: ServiceClient, signal: AbortSignal): Promise<Json[]>;
  /** `resources/read`, `prompts/get` or `completion/complete`. Gives the result as it goes to the host. */
  request(client: ServiceClient, method: string, params: Json, channel?: HostChannel): Promise<Json>;
  /** Watches one resource or, with no URI, the list. Gives the function that stops watching. */
  watch(client: ServiceClient, uri: string | undefined, changed: () => void): () => void;
  /**
   * Makes sure that the server has the member's session, or opens another. Gives its id in `client.sessions`, if any.
   * A server that speaks both eras has sessions only in the older one, which `older` asks for.
   */
  checkSession(client: ServiceClient, older: boolean): Promise<string | undefined>;
  /** Tells the server to end a session that was stored with this state. */
  endSession(client: ServiceClient, state: unknown): void;
  /** Ends this replica's idle sessions with a provider. */
  discardSessions(tenantId: string, provider: string): void;
  close(): Promise<void>;
}

/** A proxy sends these statuses when it gave up, perhaps after it had passed the request on. */
export const GAVE_UP: ReadonlySet<number> = new Set([408, 499]);
