import { z } from "zod";
import { declaredBy, type MemberView, Warned } from "#api";
import { passkeyHolders, removeAllPasskeys, revalidateOpenRequests } from "#approvals";
import type { Command } from "#catalog";
import { memberLabel, type Page, type PageRequest, type Role } from "#core";
import type { Tx } from "#db";
import {
  invitationUrl,
  invite,
  listMembers,
  removeMember,
  requireMember,
  requireResettable,
  resetSignIn,
  resetUrl,
  setRoles,
  withdrawInvitation,
} from "#identity";
import { controlCommand, writeCommand } from "#invoke";
import type { KitContext } from "#kits";
import { warnedOf } from "./warnings.ts";

const Done = z.object({ id: z.string() });

// The roles that loosen control. `author` is one: an admin who reviews could approve a second account's requests.
const empowering = (roles: Role[]): Role[] => roles.filter((role) => role !== "auditor");

export function memberCommands({ origin }: KitContext): Command[] {
  return [
    controlCommand({
      ...declaredBy("POST /invitations"),
      title: "Invite a member",
      description:
        "Makes a link with which one person can set a name and password. " +
        "The admin who asked gets the link, once, and whoever opens it becomes that member.",
      secrets: ["url"],
      loosens: async (_tx, _by, { email, roles }) =>
        empowering(roles).length > 0 ? { title: `Invite ${email} as ${roles.join(" and ")}`, facts: {} } : undefined,
      async run(tx, by, { email, roles }) {
        const { id, secret, expiresAt } = await invite(tx, by, email, roles);
        return {
          id,
          email,
          roles,
          expiresAt: expiresAt.toISOString(),
          url: invitationUrl(origin, by.tenantSlug, secret),
        };
      },
    }),
    writeCommand({
      ...declaredBy("DELETE /invitations/:id"),
      title: "Withdraw an invitation",
      description: "Makes an invitation's link useless.",
      permission: "administer",
      output: Done,
      async run(tx, by, { id }) {
        await withdrawInvitation(tx, by, id);
        return { id };
      },
    }),
    controlCommand({
      ...declaredBy("PUT /members/:id/roles"),
      title: "Change a member's roles",
      description: "Replaces a member's roles. Open requests that rested on a lost role become void.",
      async loosens(tx, _by, { id, roles }) {
        const { kind, name, email, roles: held } = await requireMember(tx, id);
        const who = kind === "service" ? { serviceAccount: name } : { email };
        const gained = empowering(roles).filter((role) => !held.includes(role));
        return gained.length > 0
          ? {
              title: `Make ${memberLabel({ name, email })} ${gained.join(" and ")}`,
              facts: { ...who, rolesNow: held },
              gainers: [id],
            }
          : undefined;
      },
      async run(tx, by, { id, roles }) {
        const warned = await warnedOf(tx, () => setRoles(tx, by, id, roles));
        await revalidateOpenRequests(tx, by);
        return { id, roles, ...warned };
      },
    }),
    controlCommand({
      ...declaredBy("POST /members/:id/reset"),
      title: "Reset a member's sign-in",
      description:
        "Ends a member's password, passkeys and connections, and makes a link that sets a new password. " +
        "The admin who asked gets the link, and whoever opens it becomes that member. " +
        "A member who signs in through the identity provider gets no link.",
      secrets: ["url"],
      async loosens(tx, _by, { id }) {
        const { email, roles } = await requireResettable(tx, id);
        return { title: `Reset the sign-in of ${email}`, facts: { email, roles } };
      },
      async run(tx, by, { id }) {
        const link = await resetSignIn(tx, by, id);
        await removeAllPasskeys(tx, by, id);
        if (!link) return { id };
        return { id, expiresAt: link.expiresAt.toISOString(), url: resetUrl(origin, by.tenantSlug, link.secret) };
      },
    }),
    writeCommand({
      ...declaredBy("DELETE /members/:id"),
      title: "Remove a member",
      description: "Ends a member's access at once. Their past decisions stay on record.",
      permission: "administer",
      output: Done.extend(Warned.shape),
      async run(tx, by, { id }) {
        const warned = await warnedOf(tx, () => removeMember(tx, by, id));
        await removeAllPasskeys(tx, by, id);
        await revalidateOpenRequests(tx, by);
        return { id, ...warned };
      },
    }),
  ];
}

export async function viewMembers(tx: Tx, request: PageRequest): Promise<Page<MemberView>> {
  const [{ items, nextCursor }, holders] = [await listMembers(tx, request), await passkeyHolders(tx)];
  return { items: items.map((member) => ({ ...member, hasPasskey: holders.includes(member.id) })), nextCursor };
}
