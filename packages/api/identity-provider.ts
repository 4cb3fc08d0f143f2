import { z } from "zod";
import { isLoopback, label, MAX_FORM_BODY_BYTES, MAX_ROLE_MAPPINGS, MAX_URL_CHARS, prose, ROLES } from "#core";
import { ById, HELD_BACK, operations, Person, Switch, Warned } from "./operation.ts";

export const PRESET_NAMES = ["entra", "okta", "auth0", "keycloak", "google", "generic"] as const;

export type PresetName = (typeof PRESET_NAMES)[number];

function isIssuer(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.href !== url.origin + url.pathname || url.pathname.includes("/.well-known/")) return false;
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url.hostname));
}

/** The directory that a v2.0 issuer names. `common`, `organizations` and v1.0 issuers give none. */
export function entraDirectory(issuer: string): string | undefined {
  return /\/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\/v2\.0\/?$/.exec(issuer)?.[1];
}

const Roles = z.array(z.enum(ROLES)).overwrite((roles) => ROLES.filter((role) => roles.includes(role)));

/** All of a configuration but its secret. */
export const IdentityProviderSettings = z.strictObject({
  preset: z.enum(PRESET_NAMES),
  issuer: prose(MAX_URL_CHARS)
    .trim()
    .refine(isIssuer, "must be the provider's https issuer, with no query and no /.well-known/ part"),
  clientId: label,
  groupsClaim: label.describe("A claim's name, or a path with dots."),
  mappings: z.array(z.strictObject({ group: label, roles: Roles.min(1) })).max(MAX_ROLE_MAPPINGS),
  defaultRoles: Roles.default([]).describe("Given to everyone whom the provider signs in."),
  audience: label.optional().describe("Auth0's API identifier."),
  hostedDomain: label.toLowerCase().optional().describe("The Google Workspace domain."),
});
export type IdentityProviderSettings = z.infer<typeof IdentityProviderSettings>;

export const NewIdentityProvider = IdentityProviderSettings.extend({
  groupsClaim: label.optional().describe("A claim's name, or a path with dots. Default: the preset's."),
  clientSecret: prose(MAX_URL_CHARS).min(1).optional().describe("Omit to keep the one saved for this client."),
})
  .refine(({ preset, issuer }) => preset !== "entra" || entraDirectory(issuer), {
    path: ["issuer"],
    error: "must be your directory's v2.0 issuer, https://login.microsoftonline.com/DIRECTORY-ID/v2.0",
  })
  .refine(({ preset, hostedDomain }) => preset !== "google" || hostedDomain, {
    path: ["hostedDomain"],
    error: "is required, or any Google account could sign in",
  });
export type NewIdentityProvider = z.infer<typeof NewIdentityProvider>;

/** What a trial sign-in received, and what it would give. It passed if there is no problem. */
export const TestReport = z.object({
  problem: z.string().optional(),
  warnings: z.array(z.string()),
  received: z
    .object({
      subject: z.string(),
      email: z.string().optional(),
      name: z.string().optional(),
      groups: z.array(z.string()),
      roles: z.array(z.enum(ROLES)),
    })
    .optional(),
});
export type TestReport = z.infer<typeof TestReport>;

const Saved = z.object({
  id: z.string(),
  settings: IdentityProviderSettings,
  test: TestReport.nullable().describe("Your own test of it, within the last day."),
});

export const SignInMethods = z.object({
  callbackUrl: z.string(),
  passwords: z.boolean(),
  active: Saved.nullable(),
  candidate: Saved.nullable().describe("The configuration saved last, unless it is the active one."),
  removed: z.array(Person),
});
export type SignInMethods = z.infer<typeof SignInMethods>;

const CHANGE_REFUSALS = [...HELD_BACK, "conflict", "not_found"] as const;

export const IDENTITY_PROVIDER_OPERATIONS = operations({
  "GET /identity-provider": { summary: "How people sign in", output: SignInMethods, needs: "audit" },
  "POST /identity-provider/candidates": {
    summary: "Save a configuration to test. Its secret is never returned",
    body: NewIdentityProvider,
    output: z.object({ id: z.string() }),
    command: "save_identity_provider",
    needs: "administer",
  },
  "POST /identity-provider/candidates/:id/test": {
    summary: "Start a trial sign-in. Open the answer's `url` in a browser",
    params: ById,
    output: z.object({ url: z.string() }),
    command: "start_identity_provider_test",
    needs: "administer",
    refusals: ["upstream_failed"],
  },
  "POST /identity-provider/test-results": {
    summary: "Finish your trial sign-in, with the query string that the browser came back with",
    body: z.strictObject({ query: z.string().max(MAX_FORM_BODY_BYTES) }),
    output: TestReport,
    command: "finish_identity_provider_test",
    needs: "administer",
  },
  "PUT /identity-provider": {
    summary: "Activate a configuration that you tested",
    body: ById,
    output: z.object({ id: z.string(), ...Warned.shape }),
    command: "activate_identity_provider",
    refusals: CHANGE_REFUSALS,
  },
  "DELETE /identity-provider": {
    summary: "Go back to passwords. A `url` in the answer sets yours",
    output: z.object({ url: z.string().optional(), ...Warned.shape }),
    command: "deactivate_identity_provider",
    refusals: CHANGE_REFUSALS,
  },
  "PUT /identity-provider/passwords": {
    summary: "Turn passwords on or off",
    body: Switch.strict(),
    output: Switch,
    command: "set_password_sign_in",
    refusals: CHANGE_REFUSALS,
  },
  "POST /members/:id/readmit": {
    summary: "Let a removed member join again through the identity provider",
    params: ById,
    output: z.object({ id: z.string() }),
    command: "readmit_member",
    refusals: HELD_BACK,
  },
});
