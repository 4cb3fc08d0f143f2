import type { z } from "zod";
import { Registration } from "#api";
import type { Provider } from "../../providers.ts";
import { differing, same } from "../compare.ts";
import type { Path, Planning } from "../section.ts";

export const REFERENCE = /^\$\{env:([A-Za-z_]\w*)\}$/;
export const NOT_A_REFERENCE = `keep secrets out of the file: write \${env:NAME}`;

const secretKey = (type: unknown): string =>
  type === "header" ? "value" : type === "basic" ? "password" : "clientSecret";

/** The API's credential, with a reference to an environment variable in place of its secret. */
export const Credential = Registration.options[0].shape.credential.superRefine((credential, context) => {
  for (const [at, { value }] of credential?.type === "keys" ? credential.keys.entries() : [])
    if (value !== undefined && !REFERENCE.test(value))
      context.addIssue({ code: "custom", path: ["keys", at, "value"], message: NOT_A_REFERENCE });
  const key = secretKey(credential?.type);
  const secret = (credential as Record<string, string> | null | undefined)?.[key];
  if (secret !== undefined && !REFERENCE.test(secret))
    context.addIssue({ code: "custom", path: [key], message: NOT_A_REFERENCE });
});

export function exportedCredential({ name, credential }: Provider): object | null {
  const reference = (end = ""): string => `\${env:PROVIDER_${name.toUpperCase().replace(/\W/g, "_")}_SECRET${end}}`;
  if (credential?.type === "keys")
    return { ...credential, keys: credential.keys.map((key, at) => ({ ...key, value: reference(`_${at + 1}`) })) };
  // What Countersign discovered can change by itself, and would then show as drift.
  if (credential?.type === "oauth" && credential.discovered) {
    const { type, clientId, scope, resource, registration } = credential;
    const client = credential.discovered === "urls" && { clientId, clientSecret: reference() };
    return { type, ...client, scope, resource, registration };
  }
  return credential && { ...credential, [secretKey(credential.type)]: reference() };
}

type Change = { credential: object | null; detail: string } | undefined;

/** A provider's keys are stored as one secret, so they are sent all together or not at all. */
function keysChange(
  { type, keys }: Extract<z.infer<typeof Credential>, { type: "keys" }>,
  held: Provider["credential"] | undefined,
  path: Path,
  { rotateSecrets, lacksSecret }: Pick<Planning, "rotateSecrets" | "lacksSecret">,
): Change {
  const open = keys.map(({ value: _value, ...key }) => key);
  const variables = keys.map(({ value }) => REFERENCE.exec(value ?? "")?.[1]);
  const values = variables.map((variable) => variable && process.env[variable]);
  if (held && same({ type, keys: open }, held) && !(rotateSecrets && values.some(Boolean))) return undefined;
  for (const [at, variable] of variables.entries()) {
    const remedy = variable ? `set the environment variable ${variable}` : `write \${env:NAME}`;
    if (!values[at]) lacksSecret([...path, "keys", at, "value"], `the keys are saved together, so ${remedy}`);
  }
  return {
    credential: { type, keys: open.map((key, at) => ({ ...key, value: values[at] })) },
    detail: `credential (secrets from $${variables.join(", $")})`,
  };
}

/** The credential to send, and its description in the plan. Undefined if the stored one is right. */
export function credentialChange(
  wanted: z.infer<typeof Credential>,
  held: Provider["credential"] | undefined,
  newOrigin: boolean,
  path: Path,
  { rotateSecrets, lacksSecret }: Planning,
): Change {
  if (wanted === undefined) return undefined;
  if (wanted === null) return held ? { credential: null, detail: "credential (removed)" } : undefined;
  if (wanted.type === "keys")
    return keysChange(wanted, newOrigin ? undefined : held, path, { rotateSecrets, lacksSecret });
  const key = secretKey(wanted.type);
  const { [key]: reference, ...open }: Record<string, unknown> = wanted;
  // Discovered OAuth settings are stored too, and the file need not repeat them.
  const kept = held && (wanted.type === "oauth" ? differing(open, held).length === 0 : same(open, held));
  const variable = REFERENCE.exec(String(reference))?.[1];
  const value = variable && process.env[variable];
  // The server never sends a stored secret to another origin.
  if (kept && !newOrigin && !(rotateSecrets && value)) return undefined;
  if (value) return { credential: { ...open, [key]: value }, detail: `credential (secret from $${variable})` };
  const orElse = wanted.type === "oauth" ? ", or remove this key for a client with no secret" : "";
  if (variable)
    lacksSecret(
      [...path, key],
      `the credential or its origin is new, so set the environment variable ${variable}${orElse}`,
    );
  else if (wanted.type !== "oauth") lacksSecret([...path, key], `is required for a new credential: write \${env:NAME}`);
  return { credential: open, detail: "credential" };
}
