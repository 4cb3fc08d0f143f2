import { z } from "zod";
import { MAX_CREDENTIAL_KEYS, MAX_KEY_DEMANDS, MAX_LABEL_CHARS, MAX_URL_CHARS, prose } from "#core";

export const httpUrl = z
  .url({ protocol: /^https?$/, error: "must be an http or https URL. Countersign starts no process" })
  .max(MAX_URL_CHARS)
  .refine((url) => !URL.parse(url)?.username && !URL.parse(url)?.password, "must hold no password; use credential")
  .overwrite((url) => URL.parse(url)?.href ?? url);

const text = prose(MAX_URL_CHARS).trim().min(1);
const headerName = z
  .string()
  .max(MAX_LABEL_CHARS)
  .regex(/^[\w-]+$/, "is not a header's name")
  .refine(
    (name) => !/^(host|content-.*|connection|transfer-encoding|upgrade|expect|mcp-.*|countersign[-_].*)$/i.test(name),
    "is a header that Countersign sets itself",
  );
const secret = prose(8_000).min(1, "must not be empty").optional();

const keyValue = z
  .string()
  .trim()
  .max(8_000)
  .regex(/^[\x20-\x7e]+$/, "must be one line of ASCII")
  .optional();

const IN_HEADER = z.strictObject({ in: z.literal("header"), name: headerName });
const IN_QUERY = z.strictObject({
  in: z.literal("query"),
  name: z
    .string()
    .max(MAX_LABEL_CHARS)
    .regex(/^[\w.$[\]-]+$/, "is not a parameter's name"),
});
const keysOf = <T extends z.ZodType<{ in: string; name: string }>>(key: T): z.ZodArray<T> =>
  z
    .array(key)
    .min(1, "must not be empty")
    .max(MAX_CREDENTIAL_KEYS)
    .refine(
      (keys) => new Set(keys.map((one) => `${one.in} ${one.name.toLowerCase()}`)).size === keys.length,
      "must not name a key twice",
    );

const HEADER = z.strictObject({ type: z.literal("header"), name: headerName.default("Authorization") });
const BASIC = z.strictObject({ type: z.literal("basic"), username: text.regex(/^[^:]*$/, "must hold no colon") });
/** The `resource` that leaves that parameter out. */
export const NO_RESOURCE = "none";
const resource = text
  .refine((given) => !/\s/.test(given), `must be a URI, or "${NO_RESOURCE}"`)
  .describe(`What tokens are asked for (RFC 8707), or "${NO_RESOURCE}" to leave that out.`);

const CLIENT = z.strictObject({
  type: z.literal("client_credentials"),
  tokenUrl: httpUrl,
  clientId: text,
  scope: text.optional(),
  resource: resource.optional(),
});
const OAUTH = z.strictObject({
  type: z.literal("oauth"),
  authorizationUrl: httpUrl,
  tokenUrl: httpUrl,
  clientId: text,
  scope: text.optional(),
  issuer: text.optional(),
  authMethod: z.enum(["client_secret_basic", "client_secret_post"]).optional(),
  resource: resource.optional(),
  registration: z
    .literal("dynamic")
    .describe("Register a client, even where a client ID metadata document would do.")
    .optional(),
  discovered: z
    .enum(["urls", "client"])
    .describe("Set by Countersign: it found the URLs, or the client too, and keeps them up to date.")
    .optional(),
  clientExpiresAt: z
    .number()
    .describe("Set by Countersign: when the client that it registered expires, in seconds since 1970.")
    .optional(),
});

/** A credential without its secret, which is safe to show. */
export const Credential = z.discriminatedUnion("type", [
  HEADER,
  z.strictObject({ type: z.literal("keys"), keys: keysOf(z.discriminatedUnion("in", [IN_HEADER, IN_QUERY])) }),
  BASIC,
  CLIENT.extend({ authMethod: OAUTH.shape.authMethod }),
  OAUTH,
]);
export type Credential = z.infer<typeof Credential>;
export type OAuthCredential = Extract<Credential, { tokenUrl: string }>;
export type MemberCredential = Extract<Credential, { type: "oauth" }>;

/** What some operations of a description demand: any one of the `ways`, each of which is keys that go together. */
export const KeyDemand = z.strictObject({
  operations: z.int().min(1),
  ways: z
    .array(
      z
        .array(z.strictObject({ in: z.enum(["header", "query", "cookie"]), name: z.string().max(MAX_LABEL_CHARS) }))
        .max(MAX_KEY_DEMANDS),
    )
    .max(MAX_KEY_DEMANDS),
});
export type KeyDemand = z.infer<typeof KeyDemand>;

/** A credential as an admin gives it. If the secret is left out and nothing else changes, the stored secret is kept. */
export const CredentialInput = z.discriminatedUnion("type", [
  HEADER.extend({ value: keyValue }),
  z.strictObject({
    type: z.literal("keys"),
    keys: keysOf(
      z.discriminatedUnion("in", [IN_HEADER.extend({ value: keyValue }), IN_QUERY.extend({ value: keyValue })]),
    ).refine(
      (keys) => new Set(keys.map(({ value }) => value === undefined)).size <= 1,
      "must each have a value, or none to keep the stored ones",
    ),
  }),
  BASIC.extend({ password: secret }),
  CLIENT.extend({ clientSecret: secret, authMethod: OAUTH.shape.authMethod }),
  OAUTH.partial({ authorizationUrl: true, tokenUrl: true, clientId: true }).extend({ clientSecret: secret }),
]);
export type CredentialInput = z.infer<typeof CredentialInput>;
