import { z } from "zod";
import {
  MAX_EXPRESSION_CHARS,
  MAX_KEY_DEMANDS,
  MAX_LABEL_CHARS,
  MAX_PINNED_COMMANDS,
  MAX_PROVIDER_COMMANDS,
  MAX_URL_CHARS,
  prose,
  ROLES,
} from "#core";
import { EFFECTS } from "./commands.ts";
import { connectorDestination, connectorPlaceOf } from "./connector-link.ts";
import { ConnectorName } from "./connectors.ts";
import { Credential, CredentialInput, httpUrl, KeyDemand } from "./credentials.ts";
import { Policy } from "./policy.ts";

const SHORT = "must be up to 32 lower-case letters, digits, - and _, and begin with a letter";
const RESERVED = ["countersign", "compliance", "approvals"];

export const ProviderName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,31}$/, SHORT)
  .refine((name) => !RESERVED.includes(name), "is a name of Countersign's own");

const key = prose(MAX_URL_CHARS).min(1);
const byKey = <T extends z.ZodType>(value: T): z.ZodRecord<z.ZodString, T> =>
  z.record(key, value).refine((map) => Object.keys(map).length <= MAX_PROVIDER_COMMANDS, "has too many entries");

const answerPath = prose(MAX_LABEL_CHARS).regex(
  /^(body\..+|headers\.[\w-]+)$/,
  "must be a path such as body.meta.next, or headers.x-next",
);

/** How an OpenAPI service pages, where its names are not the usual ones. */
export const ServicePaging = z.strictObject({
  parameter: prose(MAX_LABEL_CHARS).min(1, "must not be empty").describe("The parameter that asks for a page."),
  next: answerPath.describe("Where an answer holds that parameter's next value."),
  more: answerPath.optional().describe("Where an answer says, with true or false, whether there is more."),
});
export type ServicePaging = z.infer<typeof ServicePaging>;

/** The revisions of MCP that Countersign speaks to a server, newest first. */
export const MCP_REVISIONS = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"] as const;
export const McpRevision = z.enum(MCP_REVISIONS, `must be one of ${MCP_REVISIONS.join(", ")}`);
export type McpRevision = z.infer<typeof McpRevision>;

/** Each of these names a command by the service's own key, or by its name here. */
export const CommandSettings = z.strictObject({
  effects: byKey(z.enum(EFFECTS))
    .optional()
    .describe("A command, a pattern such as read_*, or * for the rest, to its effect."),
  names: byKey(z.string().regex(/^[a-zA-Z][\w-]{0,63}$/, "must be up to 64 letters, digits, - and _")).optional(),
  pinned: z.array(key).max(MAX_PINNED_COMMANDS).optional().describe("Listed as tools however many commands there are."),
  failedWhen: prose(MAX_EXPRESSION_CHARS)
    .trim()
    .min(1, "must not be empty")
    .nullable()
    .optional()
    .describe("CEL that is true of an answer which reports a failure. null restores the default."),
  paging: ServicePaging.nullable().optional().describe("How this OpenAPI service pages. null restores the default."),
  stateless: z.boolean().optional().describe("No call to this MCP server depends on an earlier one in its session."),
  protocol: McpRevision.nullable()
    .optional()
    .describe("The revision of MCP to speak to this server. null restores the default: the host's own era, if it can."),
});
export type CommandSettings = z.infer<typeof CommandSettings>;

const Common = CommandSettings.extend({
  namespace: z
    .string()
    .regex(/^([a-z][a-z0-9_-]{0,31})?$/, SHORT)
    .optional()
    .describe('The name by default. "" keeps the service\'s own names.'),
  roles: z
    .array(z.enum(ROLES))
    .max(ROLES.length)
    .optional()
    .describe("Becomes the first policy. By default author and admin."),
  policy: Policy.optional(),
});

const credential = CredentialInput.nullable().optional();

const place = {
  connector: ConnectorName.optional().describe("The connector that reaches it, in place of an address."),
  server: prose(100)
    .refine(
      (name) => name.isWellFormed() && connectorPlaceOf(connectorDestination("any", name)) !== undefined,
      "is not a server's name",
    )
    .optional()
    .describe("Its name in that connector's file."),
};

type Whereabouts = { kind: string } & Partial<Record<"url" | "baseUrl" | "connector" | "server", string | undefined>>;

/** A provider has an address, or a connector and a server. */
export function checkWhereProviderIs(given: Whereabouts, context: z.RefinementCtx): void {
  const fault = (field: string, message: string): void => context.addIssue({ code: "custom", path: [field], message });
  const [field, address] = given.kind === "mcp" ? ["url", given.url] : ["baseUrl", given.baseUrl];
  if (given.connector && address) fault(field, "must be left out for a connector's server, whose file has the address");
  else if (given.connector && !given.server) fault("server", "is required with connector");
  else if (given.server && !given.connector) fault("connector", "is required with server");
  else if (given.kind === "mcp" && !address && !given.connector) fault("url", "is required");
}

/** What an admin sends to register a provider. For an existing one, fields that are left out keep their values. */
export const Registration = z
  .discriminatedUnion(
    "kind",
    [
      Common.extend({ kind: z.literal("mcp"), url: httpUrl.optional(), ...place, credential }),
      Common.extend({
        kind: z.literal("openapi"),
        spec: z
          .union([z.string().min(1), z.record(z.string(), z.unknown())], "must be the document, its text or its URL")
          .optional(),
        baseUrl: httpUrl.optional().describe("The spec's first server by default."),
        ...place,
        credential,
      }),
    ],
    { error: "must be mcp or openapi" },
  )
  .superRefine(checkWhereProviderIs);
export type Registration = z.infer<typeof Registration>;

const connectorUrl = prose(MAX_URL_CHARS).startsWith("connector://");
const NOT_AN_ADDRESS = "must be an http or https URL, or a connector's server";
const digest = z.string().regex(/^[0-9a-f]{64}$/);

/** A registration after the service has been read and its secret stored. It is safe to show to a reviewer. */
export const PreparedRegistration = Common.extend({
  name: ProviderName,
  kind: z.enum(["mcp", "openapi"]),
  url: z.union([httpUrl, connectorUrl.refine((url) => connectorPlaceOf(url) !== undefined)], NOT_AN_ADDRESS),
  specUrl: z.union([httpUrl, connectorUrl], NOT_AN_ADDRESS).nullable(),
  spec: digest.nullable(),
  definitions: digest,
  unread: z
    .literal(true)
    .optional()
    .describe(
      "The new address has not been read, so these definitions are the old one's. It is read once this has run.",
    ),
  keyDemands: z
    .array(KeyDemand)
    .max(MAX_KEY_DEMANDS)
    .optional()
    .describe("The API keys that the description demands, if that has changed. They only give rise to warnings."),
  credential: Credential.nullable(),
  secret: digest.nullable(),
});
export type PreparedRegistration = z.infer<typeof PreparedRegistration>;
