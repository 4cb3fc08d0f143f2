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
  const key = secretKey(credential?.type);
  const secret = (credential as Record<string, string> | null | undefined)?.[key];
  if (secret !== undefined && !REFERENCE.test(secret))
    context.addIssue({ code: "custom", path: [key], message: NOT_A_REFERENCE });
});

export function exportedCredential({ name, credential }: Provider): object | null {
  const reference = `\${env:PROVIDER_${name.toUpperCase().replace(/\W/g, "_")}_SECRET}`;
  return credential && { ...credential, [secretKey(credential.type)]: reference };
}

/** The credential to send, and its description in the plan. Undefined if the stored one is right. */
export function credentialChange(
  wanted: z.infer<typeof Credential>,
  held: Provider["credential"] | undefined,
  newOrigin: boolean,
  path: Path,
  { rotateSecrets, fault }: Planning,
): { credential: object | null; detail: string } | undefined {
  if (wanted === undefined) return undefined;
  if (wanted === null) return held ? { credential: null, detail: "credential (removed)" } : undefined;
  const key = secretKey(wanted.type);
  const { [key]: reference, ...open }: Record<string, string | undefined> = wanted;
  // Discovered OAuth settings are stored too, and the file need not repeat them.
  const kept = held && (wanted.type === "oauth" ? differing(open, held).length === 0 : same(open, held));
  const variable = REFERENCE.exec(reference ?? "")?.[1];
  const value = variable && process.env[variable];
  // The server never sends a stored secret to another origin.
  if (kept && !newOrigin && !(rotateSecrets && value)) return undefined;
  if (value) return { credential: { ...open, [key]: value }, detail: `credential (secret from $${variable})` };
  const orElse = wanted.type === "oauth" ? ", or remove this key for a client with no secret" : "";
  if (variable)
    fault([...path, key], `the credential or its origin is new, so set the environment variable ${variable}${orElse}`);
  else if (wanted.type !== "oauth") fault([...path, key], `is required for a new credential: write \${env:NAME}`);
  return { credential: open, detail: "credential" };
}
