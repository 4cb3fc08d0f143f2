import { z } from "zod";
import { label, MAX_GROUP_MEMBERS, memberLabel, prose } from "#core";
import { ById, HELD_BACK, Named, operations, Paging, Person, page, Warned } from "./operation.ts";

/** A team: a name for some members, for policies, rules, tool sets and channels to use. */
export const Group = z.object({
  name: z.string(),
  members: z.array(z.string()),
  source: z.enum(["manual", "scim", "identity_provider"]).describe("What fills it."),
  identityProviderGroup: z.string().nullable(),
  waiting: z
    .object({ reason: z.string(), approvalId: z.string().optional() })
    .nullable()
    .describe(
      "Set while a change that its source has made waits: for an approval, or for a policy to know a new name.",
    ),
});
export type Group = z.infer<typeof Group>;

export const ScimToken = z.object({ id: z.string(), name: z.string(), createdBy: z.string(), createdAt: z.date() });
export type ScimToken = z.infer<typeof ScimToken>;

export const AccessFilter = z.object({
  by: z.enum(["member", "group"]).default("member").describe("A row for each member, or for each team."),
  member: prose(254).optional().describe("An id or an address."),
  group: label.optional(),
  command: label.optional(),
  provider: label.optional(),
});
export type AccessFilter = z.infer<typeof AccessFilter>;

/** One command that a member, or some of a team, can call. */
export const AccessRow = z.object({
  member: Person.nullable().describe("Null in a row for a team."),
  groups: z.array(z.string()).describe("The member's teams, or the one team of the row."),
  members: z.int().describe("How many members the row holds for."),
  outOf: z.int().describe("The size of the team, or 1."),
  command: z.string(),
  provider: z.string().nullable(),
  effect: z.enum(["read", "write", "consequential"]),
  approval: z.enum(["never", "always", "depends"]).describe("`depends`: on the call's arguments."),
  allowedBy: z.array(z.string()).describe("The rules of policy that allow it. None for a built-in command."),
  dependsOn: z.array(z.string()).describe("The rules that may still refuse a call, for its arguments or its volume."),
});
export type AccessRow = z.infer<typeof AccessRow>;

export const callersInWords = ({ member, groups, members, outOf }: AccessRow): string =>
  member ? memberLabel(member) : `${groups[0]} (${members} of ${outOf})`;

export const approvalInWords = ({ approval }: AccessRow): string =>
  ({ never: "not needed", always: "needed", depends: "depends on the arguments" })[approval];

export const memberIds = z.array(z.uuid()).max(MAX_GROUP_MEMBERS);
const ByName = z.object({ name: label });

export const GROUP_OPERATIONS = operations({
  "GET /groups": { summary: "List teams", output: page(Group), needs: "audit" },
  "GET /groups/:name": { summary: "Read a team", params: ByName, output: Group, needs: "audit" },
  "PUT /groups/:name": {
    summary: "Make a team, or replace its members",
    params: ByName,
    body: z.object({
      members: memberIds.overwrite((ids) => [...new Set(ids)].sort()).optional(),
      identityProviderGroup: label
        .nullable()
        .optional()
        .describe("In place of members: the group that fills it. Null, with members, goes back to filling it by hand."),
    }),
    output: Named.extend(Warned.shape),
    command: "set_group",
    refusals: [...HELD_BACK, "conflict"],
  },
  "DELETE /groups/:name": {
    summary: "Delete a team",
    params: ByName,
    output: null,
    command: "delete_group",
    refusals: [...HELD_BACK, "conflict"],
  },
  "GET /scim-tokens": { summary: "List the SCIM tokens that work", output: page(ScimToken), needs: "audit" },
  "POST /scim-tokens": {
    summary: "Make a token for a directory's SCIM client. It is shown once",
    body: z.strictObject({ name: label }),
    output: z.object({ id: z.string(), name: z.string(), token: z.string(), baseUrl: z.string() }),
    command: "create_scim_token",
    refusals: [...HELD_BACK, "conflict"],
  },
  "DELETE /scim-tokens/:id": {
    summary: "Revoke a SCIM token",
    params: ById,
    output: null,
    command: "revoke_scim_token",
  },
  "GET /access": {
    summary: "Report who can call what",
    query: AccessFilter.extend(Paging.shape),
    output: page(AccessRow),
    needs: "audit",
  },
  "GET /access/export": {
    summary: "Download the report of who can call what as CSV",
    query: AccessFilter,
    output: { file: "text/csv; charset=utf-8" },
    needs: "audit",
  },
});
