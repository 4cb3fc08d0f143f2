import { z } from "zod";
import { MAX_SPEC_BYTES, prose } from "#core";
import { EFFECTS } from "./commands.ts";
import { Credential } from "./credentials.ts";
import { HELD_BACK, operations, Paging, page, searchWords } from "./operation.ts";
import { Policy } from "./policy.ts";
import { CommandSettings, McpRevision, ProviderName, Registration, ServicePaging } from "./provider-settings.ts";

export const Health = z.object({
  state: z.enum(["healthy", "unconfirmed", "failing"]).describe("`unconfirmed`: a check could not tell."),
  ok: z.boolean().describe("No problem was found."),
  problem: z.string().nullable(),
  note: z.string().nullable().describe("What was tried, and what that leaves open."),
  source: z.enum(["check", "call"]).describe("What showed this state."),
  checkedAt: z.date().describe("When it did."),
});
export type Health = z.infer<typeof Health>;

const effect = z.enum(EFFECTS);

/** A provider as the API shows it, with no secret. `effects`, `names` and `pinned` use the service's own keys. */
export const ProviderView = z.object({
  name: z.string(),
  kind: z.enum(["mcp", "openapi"]),
  url: z.string().describe("For a connector's server, connector://NAME/SERVER."),
  connector: z.string().nullable(),
  server: z.string().nullable(),
  specUrl: z.string().nullable(),
  namespace: z.string(),
  effects: z.record(z.string(), effect),
  names: z.record(z.string(), z.string()),
  pinned: z.array(z.string()),
  credential: Credential.nullable(),
  effectWarnings: z.array(z.string()).describe("Where a pattern among the effects does less than it seems to."),
  credentialWarnings: z.array(z.string()).describe("API keys that the description demands and no request would carry."),
  policy: Policy,
  warnings: z.array(z.string()).describe("Where the policy may not do what it seems to."),
  failedWhen: z.string().nullable(),
  paging: ServicePaging.nullable(),
  stateless: z.boolean(),
  protocol: McpRevision.nullable(),
  commandCount: z.number(),
  health: Health.nullable().describe("null until its present address and credential have been tried."),
  changeDigest: z.string().nullable().describe("Set while changed definitions wait to be accepted."),
  skipped: z.array(z.object({ key: z.string(), reason: z.string() })),
  redirectUri: z.string().describe("For the OAuth client that members' own accounts are connected with."),
});
export type ProviderView = z.infer<typeof ProviderView>;

export const ProviderCommandView = z.object({
  name: z.string(),
  key: z.string().describe("The service's own name for it."),
  title: z.string(),
  effect,
  defaultEffect: effect,
  suggestedEffect: effect,
  effectChosen: z.boolean().describe("An admin set its effect, for it alone or with `*`."),
  pinned: z.boolean(),
  heldBack: z.boolean(),
});
export type ProviderCommandView = z.infer<typeof ProviderCommandView>;

export const Difference = z.object({
  kind: z.enum(["command", "prompt", "template"]),
  key: z.string(),
  change: z.enum(["added", "changed", "removed"]),
  diff: z.string(),
});
export type Difference = z.infer<typeof Difference>;

export const AccountConnection = z.object({
  provider: z.string(),
  connected: z.boolean(),
  usable: z.boolean().describe("False when the policy allows you nothing there any more. You can still disconnect."),
});
export type AccountConnection = z.infer<typeof AccountConnection>;

const ByName = z.object({ name: ProviderName });
const ByProvider = z.object({ provider: ProviderName });
const CHANGE = { params: ByName, output: ProviderView, refusals: [...HELD_BACK, "conflict"] } as const;

export const PROVIDER_OPERATIONS = operations({
  "GET /providers": { summary: "List providers", output: page(ProviderView), needs: "audit" },
  "GET /providers/:name": { summary: "Read a provider", params: ByName, output: ProviderView, needs: "audit" },
  "PUT /providers/:name": {
    ...CHANGE,
    summary: "Add a provider, or change one. What is left out stays as it is",
    body: Registration,
    maxBodyBytes: MAX_SPEC_BYTES,
    command: "save_provider",
    needs: "administer",
    refusals: [...CHANGE.refusals, "unreadable_document", "upstream_failed"],
  },
  "PATCH /providers/:name": {
    ...CHANGE,
    summary: "Replace effects, names, pins, paging, failedWhen, stateless or protocol",
    body: CommandSettings,
    command: "tune_provider",
  },
  "DELETE /providers/:name": { summary: "Remove a provider", params: ByName, output: null, command: "remove_provider" },
  "GET /providers/:name/policy": {
    summary: "Read a provider's policy",
    params: ByName,
    output: Policy,
    needs: "audit",
  },
  "PUT /providers/:name/policy": {
    ...CHANGE,
    summary: "Replace a provider's policy",
    body: Policy,
    bodyField: "policy",
    command: "set_provider_policy",
  },
  "POST /providers/:name/check": {
    summary: "Read the service again, for its health and its definitions",
    params: ByName,
    output: ProviderView,
    command: "check_provider",
    needs: "administer",
  },
  "GET /providers/:name/commands": {
    summary: "List a provider's accepted commands, whoever may run them",
    params: ByName,
    query: Paging.extend({ q: searchWords.default("") }),
    output: page(ProviderCommandView),
    needs: "audit",
  },
  "GET /providers/:name/spec": {
    summary: "The text of a spec that was given inline",
    params: ByName,
    output: { file: "text/plain; charset=utf-8" },
    needs: "audit",
  },
  "GET /providers/:name/change": {
    summary: "The diff of the definitions that are held back",
    params: ByName,
    query: Paging,
    output: page(Difference).extend({ digest: z.string() }),
    // Reviewers need to read this, because under dual control they approve its acceptance.
    needs: "seeRequests",
  },
  "POST /providers/:name/change/acceptance": {
    ...CHANGE,
    summary: "Accept the change with this digest",
    body: z.strictObject({ digest: z.string().max(100) }),
    command: "accept_provider_change",
    refusals: [...CHANGE.refusals, "digest_mismatch"],
  },
  "GET /connections": {
    summary: "List the providers that you may use with your own account, or have connected",
    output: page(AccountConnection),
  },
  "POST /connections/:provider/authorization": {
    summary: "Begin to connect your account. Gives where to send the browser",
    params: ByProvider,
    output: z.object({ url: z.string() }),
    command: "begin_connection",
  },
  "PUT /connections/:provider": {
    summary: "Finish connecting, with what the service sent back",
    params: ByProvider,
    body: z.strictObject({ code: prose(8_000), state: prose(16_000), iss: prose(2_000).optional() }),
    output: AccountConnection,
    command: "finish_connection",
    refusals: ["upstream_failed"],
  },
  "DELETE /connections/:provider": {
    summary: "Disconnect your account",
    params: ByProvider,
    output: null,
    command: "end_connection",
  },
});
