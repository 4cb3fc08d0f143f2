import { isSharedRule, type Route, SETTING_NAMES } from "#api";
import { dualControlIsOn, findGroup, findSummaryTemplate, ruleOf, storedRules } from "#approvals";
import { listMappings } from "#canonical";
import { digestOf, isId, type Principal, Refusal } from "#core";
import type { Tx } from "#db";
import { currentVersions } from "#documents";
import { activeIdentityProvider, findMember, latestIdentityProvider, readSetting } from "#identity";
import { findNote, kitIsOn, listLibrary, listWorkflows, readStructure } from "#kits";
import { findModel } from "#motions";
import { findChannel, findSiem } from "#notifications";
import { findProvider } from "#providers";
import { listToolSets } from "#teams";

/** The tags that name a resource as it is now, with its ETag first. One that does not exist has none. */
type Tags = (tx: Tx, key: string, by: Principal) => Promise<string[]>;

/** `read` gives what an editor can change, and nothing that changes by itself, such as health. */
const digested =
  (read: (...given: Parameters<Tags>) => Promise<unknown>): Tags =>
  async (...given) => {
    const state = await read(...given);
    return state === undefined ? [] : [digestOf([state]).slice(0, 32)];
  };

const provider = digested(async (tx, name) => {
  const found = await findProvider(tx, name);
  if (!found) return undefined;
  const { revision: _revision, offered: _offered, entries: _entries, reader: _reader, ...settings } = found;
  return settings;
});

const policy = digested(async (tx, name) => (await findProvider(tx, name))?.policy);

const signIn = digested(async (tx) => [(await activeIdentityProvider(tx))?.id, (await latestIdentityProvider(tx))?.id]);

/** Every path at which something can be edited. Its GET gives an ETag, and its other methods honour If-Match. */
const EDITABLE: Record<string, Tags> = {
  ...Object.fromEntries(SETTING_NAMES.map((name) => [`/${name}`, digested((tx) => readSetting(tx, name))])),
  // An upload's answer gives the SHA-256 and the version's number, so either is taken.
  "/documents/:slug": async (tx, slug) =>
    (await currentVersions(tx, slug)).flatMap(({ sha256, version }) => [sha256, String(version)]),
  "/dual-control": digested(dualControlIsOn),
  "/groups/:name": digested(findGroup),
  "/identity-provider": signIn,
  "/identity-provider/candidates": signIn,
  "/kits/:name": digested(kitIsOn),
  "/library/:slug": digested(async (tx, slug) => (await listLibrary(tx)).find((one) => one.slug === slug)?.title),
  "/mappings/:provider": digested(async (tx, name) => (await listMappings(tx)).find((one) => one.provider === name)),
  "/members/:id/roles": digested(async (tx, id) => (isId(id) ? (await findMember(tx, id))?.roles : undefined)),
  "/model": digested(findModel),
  "/notes/:id": digested(async (tx, id, by) => (await findNote(tx, by, id))?.version),
  "/notifications/channels/:id": digested(async (tx, id) => (await findChannel(tx, id))?.name),
  "/notifications/channels/:id/scope": digested(async (tx, id) => {
    const channel = await findChannel(tx, id);
    return channel && [channel.team, channel.showSummary];
  }),
  "/providers/:name": provider,
  // A provider shows its policy, so the provider's ETag is taken too.
  "/providers/:name/policy": async (...given) => [...(await policy(...given)), ...(await provider(...given))],
  "/rules/:name": digested(async (tx, name) =>
    isSharedRule(name) ? (await storedRules(tx)).get(name) : ruleOf(tx, name),
  ),
  "/siem": digested(findSiem),
  "/tool-sets/:name": digested(async (tx, name) => (await listToolSets(tx)).find((set) => set.name === name)),
  "/structure": digested(readStructure),
  "/summary-templates/:command": digested(findSummaryTemplate),
  "/workflows/:name": digested(async (tx, name) => (await listWorkflows(tx)).find((one) => one.name === name)),
};

const tagsAt = (route: Route): Tags | undefined => EDITABLE[route.slice(route.indexOf(" ") + 1)];

export const isEditable = (route: Route): boolean => tagsAt(route) !== undefined;

/** A request to a route for which `isEditable` holds. */
export interface EditRequest {
  route: Route;
  params: object | undefined;
  headers: { "if-match"?: string | undefined; "if-none-match"?: string | undefined };
}

const tagsOf = (tx: Tx, by: Principal, { route, params }: EditRequest): Promise<string[]> =>
  (tagsAt(route) as Tags)(tx, Object.values(params ?? {})[0], by);

export async function entityTagOf(tx: Tx, by: Principal, request: EditRequest): Promise<string | undefined> {
  const [tag] = await tagsOf(tx, by, request);
  return tag && `"${tag}"`;
}

/** A proxy that compresses an answer marks its ETag as weak, so that mark is ignored. */
function names(header: string, tags: string[]): boolean {
  const given = header.split(",").map((tag) => tag.trim().replace(/^W\/|"/g, ""));
  return tags.some((tag) => given.includes(tag) || given.includes("*"));
}

/** RFC 9110 §13.1.1 and §13.1.2. Call it under the tenant's lock. */
export async function requirePreconditions(tx: Tx, by: Principal, request: EditRequest): Promise<void> {
  const { "if-match": ifMatch, "if-none-match": ifNoneMatch } = request.headers;
  if (ifMatch === undefined && ifNoneMatch === undefined) return;
  const tags = await tagsOf(tx, by, request);
  const refuse = (message: string, details: Record<string, unknown>): never => {
    throw new Refusal("precondition_failed", `${message} Nothing was stored.`, details);
  };
  if (ifMatch !== undefined && !names(ifMatch, tags)) {
    if (tags.length === 0)
      refuse("If-Match does not hold: it does not exist.", { forPeople: "Someone has deleted it." });
    refuse(`If-Match does not hold: its ETag is now "${tags[0]}".`, {
      forPeople: "Someone has changed it since you opened it.",
    });
  }
  if (ifNoneMatch !== undefined && names(ifNoneMatch, tags)) {
    // A document's path names the document, which exists, and not its first version.
    const named = request.route === "PUT /documents/:slug" ? {} : request.params;
    const faults = Object.keys(named ?? {}).map((field) => ({ field, message: "is taken. Choose another" }));
    refuse("If-None-Match does not hold: it exists.", { forPeople: "It exists already.", faults });
  }
}
