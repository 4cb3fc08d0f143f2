import type { Item } from "#api";
import type { Role } from "#core";
import { type Api, warningIn } from "./api.ts";
import { Failure } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { columns, moment, person, table } from "./terminal/layout.ts";
import { type Answer, warn } from "./terminal/print.ts";

type Member = Item<"GET /members">;

async function memberByEmail(api: Api, email: string): Promise<Member> {
  const member = (await api.list("GET /members")).find((each) => each.email.toLowerCase() === email.toLowerCase());
  if (!member) throw new Failure("not_found", `${email} is not a member. To see who is: countersign members list`);
  return member;
}

export async function list(): Promise<Answer> {
  const api = await signedIn();
  const items = await api.list("GET /members");
  // An identity provider can take roles away without warning any admin, so check the rules here.
  warn((await api.call("POST /rules/check", { body: {} })).warning);
  const rows = items.map(({ email, roles, joinedAt, name }) => [email, roles.join(", "), moment(joinedAt), name]);
  return { json: { items }, text: table(["EMAIL", "ROLES", "JOINED", "NAME"], rows, "There are no members.") };
}

export async function invite(email: string, { role: roles }: { role: Role[] }): Promise<Answer> {
  const invitation = await (await signedIn()).call("POST /invitations", { body: { email, roles } });
  const facts = columns([
    ["To", invitation.email],
    ["Roles", invitation.roles.join(", ")],
    ["Until", moment(invitation.expiresAt)],
    ["Link", invitation.url],
  ]);
  return { json: invitation, text: `Send this link yourself. It works once, and is not shown again.\n\n${facts}` };
}

export async function setRoles(email: string, { role: roles }: { role: Role[] }): Promise<Answer> {
  const api = await signedIn();
  const member = await memberByEmail(api, email);
  const changed = await api.call("PUT /members/:id/roles", { params: { id: member.id }, body: { roles } });
  return { json: { ...member, ...changed }, text: `${person(member)} now has the roles: ${changed.roles.join(", ")}.` };
}

export async function remove(email: string): Promise<Answer> {
  const api = await signedIn();
  const member = await memberByEmail(api, email);
  const warning = warningIn(await api.send("DELETE /members/:id", { params: { id: member.id } }));
  return {
    json: { ...member, ...(warning && { warning }) },
    text: `${person(member)} is removed, and their access has ended.`,
  };
}
