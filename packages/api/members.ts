import { z } from "zod";
import { ROLES } from "#core";
import { ById, HELD_BACK, operations, Paging, Person, page, Warned } from "./operation.ts";
import {
  Assertion,
  Attestation,
  ChangeOptions,
  CreationOptions,
  NewPasskey,
  PasskeyChange,
  PasskeyView,
} from "./passkeys.ts";

export const emailAddress = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(z.regexes.html5Email, "not an email address");

export const roleList = z
  .array(z.enum(ROLES))
  .min(1, "name at least one role")
  .overwrite((roles) => ROLES.filter((role) => roles.includes(role)));

const roles = z.array(z.enum(ROLES));

const SignInWay = z
  .enum(["password", "identity_provider", "must_link", "client_secret", "none"])
  .describe(
    "`must_link`: their password serves only to link their account at the identity provider. `none`: they need an admin's help.",
  );
export type SignInWay = z.infer<typeof SignInWay>;

export const MemberView = Person.extend({
  roles,
  kind: z.enum(["person", "service"]),
  joinedAt: z.date(),
  hasPasskey: z.boolean(),
  signIn: SignInWay,
});
export type MemberView = z.infer<typeof MemberView>;

export const Me = Person.extend({
  roles,
  scopes: z.array(z.string()),
  grantId: z.string().describe("The grant that this token belongs to."),
  signIn: SignInWay,
  passkey: z.object({ enrolledAt: z.date() }).nullable().describe("The oldest of your passkeys."),
  passkeyOrigin: z.string().describe("Where the console must be opened for passkeys to work."),
  tenant: z.object({ id: z.string(), slug: z.string(), name: z.string(), mcp: z.string(), dualControl: z.boolean() }),
});
export type Me = z.infer<typeof Me>;

/** A member's consent to a client: a connected host, a signed-in CLI or a console tab. */
export const Grant = z.object({
  id: z.string(),
  memberId: z.string(),
  email: z.string(),
  clientId: z.string(),
  clientName: z.string(),
  resource: z.string(),
  createdAt: z.date(),
});
export type Grant = z.infer<typeof Grant>;

const Link = z.object({ id: z.string(), expiresAt: z.string(), url: z.string() });

export const MEMBER_OPERATIONS = operations({
  "GET /me": { summary: "Who the token belongs to", output: Me },
  "GET /me/passkey-options": {
    summary: "WebAuthn creation options. Needs approvals:decide",
    output: CreationOptions,
    refusals: ["not_eligible"],
  },
  "PUT /me/passkey": {
    summary: "Enrol your first passkey, with the token that got the options",
    body: Attestation,
    output: null,
    command: "enrol_passkey",
    refusals: ["not_eligible", "conflict"],
  },
  "GET /me/passkeys": { summary: "List your passkeys, oldest first", output: page(PasskeyView) },
  "GET /me/passkeys/change-options": {
    summary: "WebAuthn request options, for a passkey of yours to sign this change. Needs approvals:decide",
    query: PasskeyChange,
    output: ChangeOptions,
    refusals: ["not_eligible", "passkey_required"],
  },
  "POST /me/passkeys": {
    summary: "Add a passkey, with the token that got the options. Any but the first needs a signature",
    body: NewPasskey,
    output: PasskeyView,
    command: "add_passkey",
    refusals: ["not_eligible", "passkey_required", "conflict"],
  },
  "POST /me/passkeys/:id/removal": {
    summary: "Remove a passkey that is not your last, with the token that got the options",
    params: ById,
    body: z.strictObject({ signature: Assertion.describe("The answer to the change-options for this removal.") }),
    output: null,
    command: "remove_passkey",
    refusals: ["not_eligible", "passkey_required", "conflict"],
  },
  "GET /members": { summary: "List members", query: Paging, output: page(MemberView), needs: "audit" },
  "GET /members/:id/roles": {
    summary: "Read a member's roles",
    params: ById,
    output: z.object({ roles }),
    needs: "audit",
  },
  "PUT /members/:id/roles": {
    summary: "Replace a member's roles",
    params: ById,
    body: z.strictObject({ roles: roleList }),
    output: z.object({ id: z.string(), roles, ...Warned.shape }),
    command: "set_member_roles",
    refusals: [...HELD_BACK, "conflict"],
  },
  "POST /members/:id/reset": {
    summary:
      "End a member's password, passkeys and grants. The answer's `url` sets a new password, unless they use the identity provider",
    params: ById,
    output: Link.partial({ expiresAt: true, url: true }),
    command: "reset_sign_in",
    refusals: [...HELD_BACK, "conflict"],
  },
  "DELETE /members/:id": {
    summary: "Remove a member. The header Countersign-Warning says if a rule is left with too few approvers",
    params: ById,
    output: null,
    command: "remove_member",
    refusals: ["conflict"],
  },
  "GET /invitations": {
    summary: "List open invitations",
    output: page(z.object({ id: z.string(), email: z.string(), roles, expiresAt: z.date() })),
    needs: "administer",
  },
  "POST /invitations": {
    summary: "Invite a person. The answer's `url` is shown only once",
    body: z.strictObject({ email: emailAddress, roles: roleList }),
    output: Link.extend({ email: z.string(), roles }),
    command: "invite_member",
    refusals: [...HELD_BACK, "conflict"],
  },
  "DELETE /invitations/:id": {
    summary: "Withdraw an invitation",
    params: ById,
    output: null,
    command: "withdraw_invitation",
  },
  "GET /grants": {
    summary: "List connected hosts and sign-ins: your own or, for an admin, everyone's",
    query: Paging,
    output: page(Grant),
  },
  "DELETE /grants/:id": {
    summary: "Revoke a grant, on every replica, at once",
    params: ById,
    output: null,
    command: "revoke_grant",
    refusals: ["conflict"],
  },
});
