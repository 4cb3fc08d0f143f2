import { isId } from "#core";
import { type Address, parseAddress } from "../address.ts";
import type { Api } from "../api.ts";
import { Failure, hasCode } from "../failure.ts";
import { loadCredentials } from "../sign-in/credentials.ts";
import { signedIn, withOwnSignIn } from "../sign-in/session.ts";

/** A request, and where it lives. */
export interface Location extends Address {
  id: string;
  /** The stored login, if it is live and for that very server and tenant. */
  api: Api | undefined;
}

async function completeId(api: Api, prefix: string): Promise<string> {
  if (isId(prefix)) return prefix;
  const ids = (await api.list("GET /approvals")).map(({ id }) => id).filter((id) => id.startsWith(prefix));
  const [id] = ids;
  if (!id) throw new Failure("not_found", `No request that you may see has an id that starts with ${prefix}.`);
  if (ids.length > 1) {
    throw new Failure("invalid_input", `${ids.length} requests start with ${prefix}. Give more of the id.`, { ids });
  }
  return id;
}

/** The stored login, unless it has ended or its member may not see the request. */
async function loginThatSees(id: string): Promise<Api | undefined> {
  try {
    const api = await signedIn();
    await api.call("GET /approvals/:id", { params: { id } });
    return api;
  } catch (error) {
    if (hasCode(error, "unauthenticated") || hasCode(error, "not_found")) return undefined;
    throw error;
  }
}

async function locateLink(link: string): Promise<Location> {
  const { origin, tenant } = parseAddress(link);
  const id = /^\/t\/[^/]+\/approvals\/([^/]+)\/?$/.exec(new URL(link).pathname)?.[1] ?? "";
  if (!isId(id))
    throw new Failure("invalid_input", `That is not a review link. One looks like ${origin}/t/TENANT/approvals/ID`);
  const stored = await loadCredentials();
  const here = stored?.origin === origin && stored.tenant === tenant;
  return { origin, tenant, id, api: here ? await loginThatSees(id) : undefined };
}

/** Takes a review link, a resource URI, an id or the start of one. */
export async function locate(reference: string): Promise<Location> {
  if (/^https?:\/\//i.test(reference)) return locateLink(reference);
  const prefix = reference.toLowerCase().replace(/^approvals:\/\/requests\//, "");
  if (!/^[0-9a-f-]+$/.test(prefix)) {
    throw new Failure("invalid_input", "Name the request by its review link, its id, or the start of its id.");
  }
  const api = await signedIn();
  return { origin: api.origin, tenant: (await loadCredentials())?.tenant, id: await completeId(api, prefix), api };
}

/** Runs work with the stored login if that applies, and otherwise with a sign-in that ends with the work. */
export function visit<T>(
  { api, origin, tenant }: Location,
  browser: boolean,
  work: (api: Api) => Promise<T>,
): Promise<T> {
  if (api) return work(api);
  const purpose = `To open this request, sign in to ${origin} in your browser:`;
  return withOwnSignIn(origin, { scope: "api", purpose, tenant, browser }, work);
}
