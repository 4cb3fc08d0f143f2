import { z } from "zod";
import { isLoopback, label, MAX_CLIENTS, MAX_REDIRECT_URIS, MAX_URL_CHARS, ROLES } from "#core";
import { ById, HELD_BACK, operations, page } from "./operation.ts";

function isSafeRedirect(text: string): boolean {
  const url = URL.parse(text);
  if (!url || text.includes("#") || /^(javascript|vbscript|data|blob|file|about):$/.test(url.protocol)) return false;
  return url.protocol === "http:" ? isLoopback(url.hostname) : url.protocol !== "https:" || !isLoopback(url.hostname);
}

const redirect = z
  .string()
  .max(MAX_URL_CHARS)
  .refine(isSafeRedirect, "must be https, http on loopback, or an app's own scheme, with no fragment");

export const NewClient = z
  .strictObject({
    kind: z.enum(["app", "service"]),
    name: label,
    redirectUris: z.array(redirect).max(MAX_REDIRECT_URIS).default([]),
    confidential: z.boolean().default(false).describe("An app that can keep a secret."),
    trusted: z.boolean().default(false).describe("An app that may ask to decide and to administer."),
    roles: z
      .array(z.enum(["author", "auditor"]))
      .max(2)
      .default([])
      .describe("A service account's."),
    setUp: z.boolean().optional().describe("A service account that may only apply the set-up. It takes no roles."),
  })
  .refine(({ kind, redirectUris }) => (kind === "app") === redirectUris.length > 0, {
    path: ["redirectUris"],
    error: "an app needs some, and a service none",
  })
  .refine(({ kind, roles, setUp }) => setUp || (kind === "service") === roles.length > 0, {
    path: ["roles"],
    error: "a service needs some, and an app none",
  })
  .refine(({ kind, roles, setUp }) => !setUp || (kind === "service" && roles.length === 0), {
    path: ["setUp"],
    error: "is for a service account with no roles",
  })
  .refine(({ kind, trusted }) => kind === "app" || !trusted, {
    path: ["trusted"],
    error: "a service account never decides",
  });

/** Where a redirect goes, as a client policy names it. A client can claim any name, but only this gets the code. */
export function destinationOf(redirectUri: string): string {
  const { protocol, hostname, origin } = new URL(redirectUri);
  if (!/^https?:$/.test(protocol)) return `${protocol}//`;
  return isLoopback(hostname) ? "loopback" : origin;
}

/** A metadata document's URL, or one exact redirect, is kept as it is. Anything else that parses is reduced to its destination. */
function entryOf(text: string): string {
  const url = URL.parse(text);
  // "localhost:3000" parses, as a scheme.
  if (!url || !text.includes("://")) return text.toLowerCase();
  return url.protocol === "https:" && url.pathname !== "/" ? text : destinationOf(text);
}

export const AllowedClients = z
  .array(
    z
      .string()
      .trim()
      .max(MAX_URL_CHARS)
      .overwrite(entryOf)
      .regex(
        /^(loopback|https:\/\/[^\s*]+|(?!http:)[a-z][a-z0-9+.-]*:\/\/)$/,
        "write a metadata document's URL, an https origin, a scheme such as cursor://, or loopback, with no wildcard",
      ),
  )
  .max(MAX_CLIENTS)
  .overwrite((entries) => [...new Set(entries)].sort())
  .nullable()
  .describe("null lets any host connect.");

export const ClientView = z.object({
  id: z.string(),
  kind: z.enum(["app", "service"]),
  name: z.string(),
  redirectUris: z.array(z.string()),
  confidential: z.boolean(),
  trusted: z.boolean(),
  roles: z.array(z.enum(ROLES)),
  setUp: z.boolean(),
  createdAt: z.date(),
});
export type ClientView = z.infer<typeof ClientView>;

export const CLIENT_OPERATIONS = operations({
  "GET /clients": { summary: "List the clients that admins registered", output: page(ClientView), needs: "audit" },
  "POST /clients": {
    summary: "Register an app or a service account. Its `secret` is shown only once",
    body: NewClient,
    output: z.object({ id: z.string(), secret: z.string().optional() }),
    command: "register_client",
    refusals: [...HELD_BACK, "conflict"],
  },
  "DELETE /clients/:id": {
    summary: "Delete a client, and end its grants",
    params: ById,
    output: null,
    command: "delete_client",
  },
});
