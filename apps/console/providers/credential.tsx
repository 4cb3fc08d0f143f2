import type { ReactNode } from "react";
import { type Credential, type CredentialInput, NO_RESOURCE } from "#api";
import { useTyped } from "../saving/form-state.ts";
import { Check, Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { KeyFields, keysIn } from "./keys.tsx";

interface Part {
  key: string;
  label: string;
  type?: "password" | "url";
  optional?: boolean;
  hint?: string;
}

const CLIENT: Part[] = [
  { key: "tokenUrl", label: "Token URL", type: "url" },
  { key: "clientId", label: "Client id" },
  { key: "clientSecret", label: "Client secret", type: "password" },
  { key: "scope", label: "Scope", optional: true },
  {
    key: "resource",
    label: "Resource",
    optional: true,
    hint: `What tokens are for, if not what the service says. Write ${NO_RESOURCE} to leave it out.`,
  },
];

export const CREDENTIALS: Record<Credential["type"], { label: string; parts: Part[] }> = {
  header: {
    label: "A shared header",
    parts: [
      { key: "name", label: "Header name" },
      { key: "value", label: "Header value", type: "password" },
    ],
  },
  keys: { label: "Shared API keys, in headers or the query", parts: [] },
  basic: {
    label: "A shared user name and password",
    parts: [
      { key: "username", label: "User name" },
      { key: "password", label: "The service's password", type: "password" },
    ],
  },
  client_credentials: { label: "Shared OAuth client credentials", parts: CLIENT },
  oauth: {
    label: "Each member's own account",
    parts: [{ key: "authorizationUrl", label: "Authorization URL", type: "url" } as const, ...CLIENT].map((part) => ({
      ...part,
      optional: true,
    })),
  },
};

/** One field of a credential, if its kind has it. */
export const partOf = (credential: Credential | null | undefined, key: string): string | undefined =>
  (credential as Record<string, string> | null | undefined)?.[key];

export function credentialIn(form: FormData, held?: Credential | null): CredentialInput | null {
  const type = textIn(form, "credential") as Credential["type"] | "";
  if (!type) return null;
  if (type === "keys") return { type, keys: keysIn(form) };
  const given = CREDENTIALS[type].parts.map(({ key, type: input }) => {
    const name = `credential.${key}`;
    return [key, input === "password" ? form.get(name) : textIn(form, name)];
  });
  const parts = Object.fromEntries(given.filter(([, value]) => value));
  // The form has no field for these, and they hold for as long as the token endpoint is the same.
  const same = held?.type === type && partOf(held, "tokenUrl") === parts.tokenUrl ? held : undefined;
  if (form.has("credential.registration")) parts.registration = "dynamic";
  return { ...parts, issuer: partOf(same, "issuer"), authMethod: partOf(same, "authMethod"), type };
}

export function CredentialFields({ held }: { held?: Credential | null }): ReactNode {
  const type = useTyped<Credential["type"] | "">("credential", held?.type ?? "");
  const stored = held?.type === type ? held : undefined;
  return (
    <>
      <Select
        label="Credential"
        hint={type === "oauth" ? "For an MCP server, what you leave empty is discovered and registered." : undefined}
        name="credential"
        defaultValue={held?.type ?? ""}
      >
        <option value="">None</option>
        {Object.entries(CREDENTIALS).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
      {type === "keys" && <KeyFields held={stored?.type === "keys" ? stored.keys : []} />}
      {type &&
        CREDENTIALS[type].parts.map(({ key, label, type: input, optional, hint }) => {
          const keeps = input === "password" && stored !== undefined;
          return (
            <Input
              key={`${type}.${key}`}
              label={label}
              hint={keeps ? "Left empty, the stored one stays, as long as nothing else here changes." : hint}
              name={`credential.${key}`}
              type={input}
              autoComplete={input === "password" ? "new-password" : "off"}
              required={!optional && !keeps}
              defaultValue={partOf(stored, key) ?? ""}
            />
          );
        })}
      {type === "oauth" && (
        <Check
          label="Always register a client"
          hint="For a service that cannot reach Countersign to read its client ID metadata document."
          name="credential.registration"
          defaultChecked={partOf(stored, "registration") !== undefined}
        />
      )}
    </>
  );
}
