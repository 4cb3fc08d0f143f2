// The messages of SCIM 2.0 (RFC 7644).
import { z } from "zod";
import { type Json, MAX_SCIM_FILTER_CHARS, MAX_SCIM_PAGE_ITEMS, prose, Refusal } from "#core";

export const USER_SCHEMA = "urn:ietf:params:scim:schemas:core:2.0:User";
export const GROUP_SCHEMA = "urn:ietf:params:scim:schemas:core:2.0:Group";
export const ENTERPRISE_SCHEMA = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User";
const MESSAGES = "urn:ietf:params:scim:api:messages:2.0";

export const scimBaseUrl = (origin: string, slug: string): string => `${origin}/t/${slug}/scim/v2`;

export function scimRefusal(
  scimType: "invalidFilter" | "invalidPath" | "noTarget" | "uniqueness",
  message: string,
): Refusal {
  return new Refusal(scimType === "uniqueness" ? "conflict" : "invalid_input", message, { scimType });
}

/** §3.12 */
export function scimError(
  status: number,
  detail: string,
  scimType: unknown = status === 400 ? "invalidValue" : undefined,
): Json {
  return { schemas: [`${MESSAGES}:Error`], status: String(status), scimType, detail };
}

/** §3.4.2.4: a number that is out of range means the nearest one that is in it. */
const clamped = (least: number, most: number, initial: number): z.ZodType<number> =>
  z.coerce
    .number()
    .int()
    .transform((value) => Math.min(Math.max(value, least), most))
    .default(initial);

const names = z.string().max(MAX_SCIM_FILTER_CHARS).optional();

/** Other parameters are ignored, such as the flag that Entra adds to the base URL. */
export const ScimQuery = z.object({
  filter: prose(MAX_SCIM_FILTER_CHARS).optional(),
  startIndex: clamped(1, 2 ** 30, 1),
  count: clamped(0, MAX_SCIM_PAGE_ITEMS, 100),
  attributes: names,
  excludedAttributes: names,
});
export type ScimQuery = z.infer<typeof ScimQuery>;

export interface Resource extends Json {
  id: string;
  meta: { resourceType: "User" | "Group"; created: Date; lastModified: Date };
}

export const withoutCoreSchema = (path: string): string =>
  path.replace(/^urn:ietf:params:scim:schemas:core:2\.0:(user|group)[:.]/i, "");

/** §3.9. Asking for a sub-attribute gives the whole attribute. */
export function isShown(attribute: string, { attributes, excludedAttributes = "" }: ScimQuery): boolean {
  const key = attribute.toLowerCase();
  const paths = (list: string): string[] => list.split(",").map((path) => withoutCoreSchema(path.trim()).toLowerCase());
  if (key === "id" || key === "schemas") return true;
  if (!attributes) return !paths(excludedAttributes).includes(key);
  return paths(attributes).some((path) => path === key || path.startsWith(`${key}.`) || path.startsWith(`${key}:`));
}

export const locationOf = (baseUrl: string, { id, meta }: Resource): string => `${baseUrl}/${meta.resourceType}s/${id}`;

export function shown(resource: Resource, baseUrl: string, query: ScimQuery): Json {
  const whole = { ...resource, meta: { ...resource.meta, location: locationOf(baseUrl, resource) } };
  return Object.fromEntries(Object.entries(whole).filter(([key, value]) => value !== null && isShown(key, query)));
}

export interface Found {
  resources: Resource[];
  total: number;
}

export function listResponse(Resources: Json[], totalResults = Resources.length, startIndex = 1): Json {
  return { schemas: [`${MESSAGES}:ListResponse`], totalResults, startIndex, itemsPerPage: Resources.length, Resources };
}
