import type { Item } from "#api";
import type { Role } from "#core";
import { type Api, warningIn } from "./api.ts";
import { Failure } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import { columns, moment, person, rolesOf, table } from "./terminal/layout.ts";
import { type Answer, warn } from "./terminal/print.ts";

type Member = Item<"GET /members">;

const SIGN_IN: Record<Member["signIn"], string> = {
  password: "password",
  identity_provider: "identity provider",
  must_link: "not linked yet",
  client_secret: "client secret",
  none: "locked out",
};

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
  const rows = items.map(({ email, roles, signIn, joinedAt, name }) => [
    email,
    rolesOf({ roles, signIn }),
    SIGN_IN[signIn],
    moment(joinedAt),
    name,
  ]);
  return {
    json: { items },
    text: table(["EMAIL", "ROLES", "SIGN-IN", "JOINED", "NAME"], rows, "There are no members."),
  };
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

export async function reset(email: string): Promise<Answer> {
  const api = await signedIn();
  const member = await memberByEmail(api, email);
  const answer = await api.call("POST /members/:id/reset", { params: { id: member.id } });
  const { url, expiresAt } = answer;
  const next =
    url && expiresAt
      ? `Send them this link yourself. It sets a new password, once, until ${moment(expiresAt)}.\n\n${url}`
      : "They sign in again through the identity provider.";
  return { json: answer, text: `${person(member)} is signed out, and has no password or passkey. ${next}` };
}

export async function passkeys(): Promise<Answer> {
  const api = await signedIn();
  const [items, { passkeyOrigin, tenant }] = await Promise.all([api.list("GET /me/passkeys"), api.call("GET /me")]);
  const rows = items.map(({ enrolledAt, name }) => [moment(enrolledAt), name]);
  const listed = table(["ADDED", "NAME"], rows, "You have no passkey.");
  const page = inertLine(`${passkeyOrigin}/t/${tenant.slug}/account`);
  return { json: { items }, text: `${listed}\n\nAdding or removing one needs a browser: ${page}` };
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
