import type { ReactNode } from "react";
import type { IdentityProviderSettings, NewIdentityProvider } from "#api";
import type { Role } from "#core";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { Editor, sourceAt } from "../saving/editor.tsx";
import { useTyped } from "../saving/form-state.ts";
import { leaveFor } from "../session/leave.ts";
import { Card } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Check, Choices, Input, Lines, Select } from "../ui/field.tsx";
import { listIn, textIn } from "../ui/form.tsx";
import { Refused } from "../ui/outcome.tsx";
import { rolesInWords } from "./roles.tsx";

export const PRESETS = {
  entra: {
    label: "Microsoft Entra ID",
    issuer: "https://login.microsoftonline.com/DIRECTORY-ID/v2.0",
    claim: "groups",
    advice: "Register a web app, and add the groups and auth_time claims to its ID token. Groups arrive as object ids.",
  },
  okta: {
    label: "Okta",
    issuer: "https://YOUR-ORG.okta.com",
    claim: "groups",
    advice: "Make an OIDC web app with the Refresh Token grant, and give it a groups claim filter.",
  },
  auth0: {
    label: "Auth0",
    issuer: "https://YOUR-TENANT.auth0.com/",
    claim: "https://countersign/groups",
    advice: "Make a regular web app, and a post-login Action that puts the person's roles in the ID token.",
  },
  keycloak: {
    label: "Keycloak",
    issuer: "https://YOUR-HOST/realms/YOUR-REALM",
    claim: "realm_access.roles",
    advice: "Make a client with client authentication on. Realm roles serve as groups.",
  },
  google: {
    label: "Google",
    issuer: "https://accounts.google.com",
    claim: "email",
    advice:
      "Google sends no groups, so list addresses below. It cannot be asked for a fresh sign-in: reviewers can decide only within five minutes of signing in to Google, and only with session age claims on.",
  },
  generic: {
    label: "Another OpenID provider",
    issuer: "https://id.example.com",
    claim: "groups",
    advice: "Make a confidential client with the authorization code and refresh token grants.",
  },
};

const ROLES: Role[] = ["admin", "author", "reviewer", "auditor"];

export async function testIdentityProvider(id: string): Promise<never> {
  const { url } = await api.call("POST /identity-provider/candidates/:id/test", { params: { id } });
  return leaveFor(url, "assign");
}

function mappingsIn(form: FormData): IdentityProviderSettings["mappings"] {
  const groupsOf = (role: Role): string[] =>
    textIn(form, role)
      .split(/\s*\n\s*/)
      .filter(Boolean);
  return [...new Set(ROLES.flatMap(groupsOf))].map((group) => ({
    group,
    roles: ROLES.filter((role) => groupsOf(role).includes(group)),
  }));
}

function settingsIn(form: FormData): NewIdentityProvider {
  const names = ["preset", "issuer", "clientId", "clientSecret", "groupsClaim", "audience", "hostedDomain"];
  return {
    ...Object.fromEntries(names.map((name) => [name, textIn(form, name) || undefined])),
    mappings: mappingsIn(form),
    defaultRoles: listIn(form, "defaultRoles"),
  } as NewIdentityProvider;
}

function Fields({ saved }: { saved: IdentityProviderSettings | undefined }): ReactNode {
  const stored = saved?.preset ?? "entra";
  const preset = useTyped<IdentityProviderSettings["preset"]>("preset", stored);
  const { issuer, claim, advice } = PRESETS[preset];
  const same = saved?.preset === preset ? saved : undefined;
  return (
    <>
      <Select label="Provider" name="preset" hint={advice} defaultValue={stored}>
        {Object.entries(PRESETS).map(([name, { label }]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </Select>
      <Input label="Issuer" name="issuer" type="url" hint={`Such as ${issuer}`} defaultValue={saved?.issuer} required />
      <Input label="Client ID" name="clientId" autoComplete="off" defaultValue={saved?.clientId} required />
      <Input
        label="Client secret"
        name="clientSecret"
        type="password"
        autoComplete="new-password"
        hint={saved ? "Leave it empty to keep the saved one." : "It is never shown again."}
        required={!saved}
      />
      {preset === "auth0" && (
        <Input
          label="Audience"
          name="audience"
          hint="An API's identifier, if you need one."
          defaultValue={same?.audience}
        />
      )}
      {preset === "google" && (
        <Input label="Workspace domain" name="hostedDomain" defaultValue={same?.hostedDomain} required />
      )}
      <Input label="Groups claim" name="groupsClaim" defaultValue={same?.groupsClaim ?? claim} required />
      {ROLES.map((role) => (
        <Lines
          key={role}
          label={`${rolesInWords([role])} groups`}
          name={role}
          rows={2}
          hint={role === "admin" ? "One on each line. You must be in one of these." : undefined}
          defaultValue={saved?.mappings.flatMap(({ group, roles }) => (roles.includes(role) ? [group] : [])).join("\n")}
        />
      ))}
      <Choices legend="Roles for everyone whom the provider signs in" path="defaultRoles">
        {ROLES.map((role) => (
          <Check
            key={role}
            label={rolesInWords([role])}
            name="defaultRoles"
            value={role}
            defaultChecked={saved?.defaultRoles.includes(role)}
          />
        ))}
      </Choices>
    </>
  );
}

export function IdentityProviderForm({ isSetUp, callbackUrl }: { isSetUp: boolean; callbackUrl: string }): ReactNode {
  const test = useChange(testIdentityProvider);
  return (
    <Card title={isSetUp ? "Change the settings" : "Set up a provider"}>
      <p>Give your provider this redirect address. Nothing changes for anyone until you activate tested settings.</p>
      <Copyable name="Callback URL">{callbackUrl}</Copyable>
      <Editor
        source={sourceAt("GET /identity-provider")}
        save={(form, { headers }) => {
          test.reset();
          return api.call("POST /identity-provider/candidates", { body: settingsIn(form), headers });
        }}
        submit="Save and test"
        onDone={({ id }) => test.mutate(id)}
      >
        {({ candidate, active }) => <Fields saved={(candidate ?? active)?.settings} />}
      </Editor>
      {test.error && <Refused error={test.error} />}
    </Card>
  );
}
