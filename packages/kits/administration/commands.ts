import { z } from "zod";
import { voidUnbacked } from "#approvals";
import { emailAddress, invite, removeMember, roleList, setRoles, withdrawInvitation } from "#identity";
import { type Provider, writeCommand } from "#invoke";
import type { KitContext } from "../context.ts";

export const invitationUrl = (origin: string, tenantSlug: string, secret: string): string =>
  `${origin}/t/${tenantSlug}/invitations/${secret}`;

const ById = z.strictObject({ id: z.string().max(100) });
const Done = z.object({ id: z.string() });

/** Changes to who is in a tenant. No connected host sees or runs these. */
export function administration({ origin }: KitContext): Provider {
  const commands = [
    writeCommand({
      name: "invite_member",
      title: "Invite a member",
      description: "Makes a link with which one person can set a name and password. It is shown once.",
      permission: "administer",
      input: z.strictObject({ email: emailAddress, roles: roleList }),
      output: z.object({ id: z.string(), email: z.string(), roles: roleList, expiresAt: z.string(), url: z.string() }),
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
      name: "withdraw_invitation",
      title: "Withdraw an invitation",
      description: "Makes an invitation's link useless.",
      permission: "administer",
      input: ById,
      output: Done,
      async run(tx, by, { id }) {
        await withdrawInvitation(tx, by, id);
        return { id };
      },
    }),
    writeCommand({
      name: "set_member_roles",
      title: "Change a member's roles",
      description: "Replaces a member's roles. Open requests that rested on a lost role become void.",
      permission: "administer",
      input: ById.extend({ roles: roleList }),
      output: Done.extend({ roles: roleList }),
      async run(tx, by, { id, roles }) {
        await setRoles(tx, by, id, roles);
        await voidUnbacked(tx, by);
        return { id, roles };
      },
    }),
    writeCommand({
      name: "remove_member",
      title: "Remove a member",
      description: "Ends a member's access at once. Their past decisions stay on record.",
      permission: "administer",
      input: ById,
      output: Done,
      async run(tx, by, { id }) {
        await removeMember(tx, by, id);
        await voidUnbacked(tx, by);
        return { id };
      },
    }),
  ];
  return { commands, resources: [], prompts: [] };
}
