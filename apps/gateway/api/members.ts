import { z } from "zod";
import { Attestation, dualControlIsOn, enrolmentOptions, enrolPasskey, passkeyHolders, passkeyOf } from "#approvals";
import { can, Refusal, ROLES } from "#core";
import {
  emailAddress,
  listGrants,
  listInvitations,
  listMembers,
  revokeGrant,
  roleList,
  tenantById,
  tenantOfClient,
  writeAs,
} from "#identity";
import type { Services } from "../services.ts";
import { type Api, ById, Json, Paging, pageSchema, readAs } from "./route.ts";
import { passWarning } from "./warning.ts";

const Person = z.object({ id: z.string(), email: z.string(), name: z.string(), roles: z.array(z.enum(ROLES)) });
const Member = Person.extend({ kind: z.enum(["person", "service"]), joinedAt: z.date(), hasPasskey: z.boolean() });
const Me = Person.extend({
  scopes: z.array(z.string()),
  passkey: z.object({ enrolledAt: z.date() }).nullable(),
  passkeyOrigin: z.string().describe("Where the console must be opened for passkeys to work."),
  tenant: z.object({ id: z.string(), slug: z.string(), name: z.string(), mcp: z.string(), dualControl: z.boolean() }),
});
const Invitation = z.object({ id: z.string(), email: z.string(), roles: z.array(z.enum(ROLES)), expiresAt: z.date() });
const Grant = z.object({
  id: z.string(),
  memberId: z.string(),
  email: z.string(),
  clientId: z.string(),
  clientName: z.string(),
  resource: z.string(),
  createdAt: z.date(),
});

export function memberRoutes(api: Api, services: Services): void {
  const { invoker, ledger, audiences } = services;

  api.get("/me", { schema: { summary: "Who the token belongs to", response: { 200: Me } } }, (request) =>
    readAs(services, request, "read", async (tx, { memberId, email, name, roles, scopes, tenantId, tenantSlug }) => {
      const tenant = {
        ...(await tenantById(tx, tenantId)),
        mcp: audiences.mcp(tenantSlug).url,
        dualControl: await dualControlIsOn(tx),
      };
      const passkey = (await passkeyOf(tx, memberId)) ?? null;
      return {
        id: memberId,
        email,
        name,
        roles: [...roles],
        scopes: [...scopes],
        passkey,
        passkeyOrigin: audiences.passkeyOrigin,
        tenant,
      };
    }),
  );

  api.get(
    "/me/passkey-options",
    { schema: { summary: "WebAuthn creation options. Needs approvals:decide", response: { 200: Json } } },
    async ({ principal }) => ({ ...(await enrolmentOptions(principal, audiences.passkeyOrigin)) }),
  );

  api.put(
    "/me/passkey",
    { schema: { summary: "Enrol your passkey, with the token that got the options", body: Attestation } },
    async ({ principal: by, body }, reply) => {
      await writeAs(ledger, by, (tx) => enrolPasskey(tx, by, audiences.passkeyOrigin, body));
      return reply.code(204).send();
    },
  );

  api.post(
    "/members/:id/reset",
    {
      schema: {
        summary: "End a member's password, passkey and grants. The answer's `url` sets a new password",
        params: ById,
        response: { 200: Json },
      },
    },
    async ({ principal, params }) => (await invoker.invoke(principal, "reset_sign_in", { ...params })).output,
  );

  api.get(
    "/members",
    { schema: { summary: "List members", querystring: Paging, response: { 200: pageSchema(Member) } } },
    (request) =>
      readAs(services, request, "audit", async (tx) => {
        const [{ items, nextCursor }, holders] = [await listMembers(tx, request.query), await passkeyHolders(tx)];
        return { items: items.map((member) => ({ ...member, hasPasskey: holders.includes(member.id) })), nextCursor };
      }),
  );

  api.put(
    "/members/:id/roles",
    {
      schema: {
        summary: "Replace a member's roles",
        params: ById,
        body: z.strictObject({ roles: roleList }),
        response: { 200: Json },
      },
    },
    async ({ principal, params, body }, reply) =>
      passWarning(reply, await invoker.invoke(principal, "set_member_roles", { ...params, ...body })),
  );

  api.delete(
    "/members/:id",
    {
      schema: {
        summary: "Remove a member. The header Countersign-Warning says if a rule is left with too few approvers",
        params: ById,
      },
    },
    async ({ principal, params }, reply) => {
      passWarning(reply, await invoker.invoke(principal, "remove_member", { ...params }));
      return reply.code(204).send();
    },
  );

  api.get(
    "/invitations",
    { schema: { summary: "List open invitations", response: { 200: pageSchema(Invitation) } } },
    (request) =>
      readAs(services, request, "administer", async (tx) => ({ items: await listInvitations(tx), nextCursor: null })),
  );

  api.post(
    "/invitations",
    {
      schema: {
        summary: "Invite a person. The answer's `url` is shown only once",
        body: z.strictObject({ email: emailAddress, roles: roleList }),
        response: { 200: Json },
      },
    },
    async ({ principal, body }) => (await invoker.invoke(principal, "invite_member", body)).output,
  );

  api.delete(
    "/invitations/:id",
    { schema: { summary: "Withdraw an invitation", params: ById } },
    async ({ principal, params }, reply) => {
      await invoker.invoke(principal, "withdraw_invitation", { ...params });
      return reply.code(204).send();
    },
  );

  api.get(
    "/grants",
    {
      schema: {
        summary: "List connected hosts and sign-ins: your own or, for an admin, everyone's",
        querystring: Paging,
        response: { 200: pageSchema(Grant) },
      },
    },
    (request) => readAs(services, request, "read", (tx, by) => listGrants(tx, by, request.query)),
  );

  api.delete(
    "/grants/:id",
    { schema: { summary: "Revoke a grant, on every replica, at once", params: ById } },
    async ({ principal: by, params }, reply) => {
      if (tenantOfClient(params.id))
        throw new Refusal("conflict", "That is a service account's. Delete its client instead.");
      const revoked = await writeAs(ledger, by, (tx, member) =>
        revokeGrant(tx, by, params.id, can(member, "administer") && by.client.trusted ? undefined : by.memberId),
      );
      if (!revoked) {
        throw new Refusal("not_found", "There is no such grant, or it is not yours to revoke.");
      }
      return reply.code(204).send();
    },
  );
}
