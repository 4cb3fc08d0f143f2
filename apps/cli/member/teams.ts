import { type AccessFilter, approvalInWords, callersInWords, type Group } from "#api";
import { MAX_PAGE_ITEMS } from "#core";
import { Failure } from "./failure.ts";
import { writeNamedFile } from "./files.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import { columns, moment, rolesOf, table } from "./terminal/layout.ts";
import type { Answer } from "./terminal/print.ts";

const ROWS_SHOWN = 2_000;

const sourceOf = ({ source, identityProviderGroup }: Group): string =>
  ({ manual: "by hand", scim: "SCIM", identity_provider: `identity provider: ${identityProviderGroup}` })[source];

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /groups");
  const rows = items.map((team) => [
    team.name,
    String(team.members.length),
    sourceOf(team),
    team.waiting?.reason ?? "",
  ]);
  return { json: { items }, text: table(["TEAM", "MEMBERS", "FILLED", "HELD BACK"], rows, "There are no teams.") };
}

export async function show(name: string): Promise<Answer> {
  const api = await signedIn();
  const [team, members] = await Promise.all([
    api.call("GET /groups/:name", { params: { name } }),
    api.list("GET /members"),
  ]);
  const ids = new Set(team.members);
  const rows = members.filter(({ id }) => ids.has(id)).map((member) => [member.email, rolesOf(member), member.name]);
  return { json: team, text: table(["EMAIL", "ROLES", "NAME"], rows, "The team has no members.") };
}

export async function set(name: string, emails: string[], { fromGroup }: { fromGroup?: string }): Promise<Answer> {
  if (fromGroup && emails.length > 0) throw new Failure("invalid_input", "Give addresses or --from-group, not both.");
  const api = await signedIn();
  const ids = new Map((await api.list("GET /members")).map(({ email, id }) => [email, id]));
  const members = emails.map((email) => {
    const id = ids.get(email.toLowerCase());
    if (!id) throw new Failure("not_found", `${email} is not a member. To see who is: countersign members list`);
    return id;
  });
  const body = fromGroup ? { identityProviderGroup: fromGroup } : { members, identityProviderGroup: null };
  const json = await api.call("PUT /groups/:name", { params: { name }, body });
  return { json, text: inertLine(`The team ${json.name} is saved.`) };
}

export async function remove(name: string): Promise<Answer> {
  await (await signedIn()).send("DELETE /groups/:name", { params: { name } });
  return { json: { name }, text: inertLine(`The team ${name} is deleted.`) };
}

export async function listTokens(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /scim-tokens");
  const rows = items.map(({ id, createdAt, name }) => [id, moment(createdAt), name]);
  return { json: { items }, text: table(["ID", "MADE", "NAME"], rows, "There are no SCIM tokens.") };
}

export async function createToken(name: string): Promise<Answer> {
  const json = await (await signedIn()).call("POST /scim-tokens", { body: { name } });
  const facts = columns([
    ["URL", json.baseUrl],
    ["Token", json.token],
  ]);
  return { json, text: `Give these to your directory. The token is not shown again.\n\n${facts}` };
}

export async function revokeToken(id: string): Promise<Answer> {
  await (await signedIn()).send("DELETE /scim-tokens/:id", { params: { id } });
  return { json: { id }, text: "The SCIM token is revoked." };
}

interface ReportOptions extends Pick<AccessFilter, "member" | "command" | "provider"> {
  team?: string;
  byTeam?: boolean;
  csv?: string;
}

export async function access({ member, command, provider, team, byTeam, csv }: ReportOptions): Promise<Answer> {
  const api = await signedIn();
  const query: AccessFilter = { by: byTeam ? "group" : "member", member, command, provider, group: team };
  if (csv) {
    const response = await api.send("GET /access/export", { query });
    await writeNamedFile(csv, new Uint8Array(await response.arrayBuffer()));
    return { json: { file: csv }, text: inertLine(`The report is in ${csv}.`) };
  }
  const items = [];
  let cursor: string | undefined;
  do {
    const page = await api.call("GET /access", { query: { ...query, cursor, limit: MAX_PAGE_ITEMS } });
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor && items.length < ROWS_SHOWN);
  const rows = items.map((row) => [
    callersInWords(row),
    row.command,
    row.effect,
    approvalInWords(row),
    row.dependsOn.join(", "),
  ]);
  const listed = table(["WHO", "COMMAND", "EFFECT", "APPROVAL", "MAY BE REFUSED BY"], rows, "Nobody can call this.");
  const more = cursor ? "\n\nThere are more rows. Narrow the report, or save all of it with --csv FILE." : "";
  return { json: { items, nextCursor: cursor ?? null }, text: listed + more };
}
