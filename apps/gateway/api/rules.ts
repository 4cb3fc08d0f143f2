import { z } from "zod";
import { describeRules, foreseeWarning } from "#admin";
import { listGroups, Rule } from "#approvals";
import { label, MAX_LABEL_CHARS, MAX_RULE_NAMES, ROLES } from "#core";
import type { Services } from "../services.ts";
import { type Api, Json, pageSchema, readAs } from "./route.ts";
import { passWarning } from "./warning.ts";

const ByName = z.object({ name: z.string() });

const RuleState = z.object({
  name: z.string().describe("A consequential command, or dual_control."),
  title: z.string(),
  rule: Json,
  approvers: z.array(z.string()).describe("The members who could approve today."),
  lackPasskey: z.array(z.string()).describe("Those of them who have yet to enrol the passkey that the rule asks for."),
  problem: z.string().nullable().describe("Why nobody could satisfy the rule today."),
});

const Group = z.object({ name: z.string(), members: z.array(z.string()) });

const Intended = z.strictObject({
  member: z
    .strictObject({ id: z.uuid(), roles: z.array(z.enum(ROLES)).max(ROLES.length) })
    .optional()
    .describe("A member's new roles. None stands for their removal."),
  group: z.strictObject({ name: label, members: z.array(z.uuid()).max(MAX_RULE_NAMES) }).optional(),
});

/** Under dual control, a change that loosens control is answered with `approval_required`, like any gated call. */
export function ruleRoutes(api: Api, services: Services): void {
  const { invoker, catalog } = services;
  const changed = { 200: Json };

  api.get(
    "/rules",
    {
      schema: {
        summary:
          "List the approval rules: Countersign's own, each that was set, and a page of the providers' commands that match",
        querystring: z.object({ q: z.string().max(MAX_LABEL_CHARS).default("") }),
        response: { 200: pageSchema(RuleState) },
      },
    },
    async (request) => {
      const commands = await catalog.allCommands(request.principal);
      const items = await readAs(services, request, "audit", (tx) => describeRules(tx, commands, request.query.q));
      return { items, nextCursor: null };
    },
  );

  api.post(
    "/rules/check",
    {
      schema: {
        summary:
          "Say whether a change would leave a rule with too few approvers or, with none, whether one has too few",
        body: Intended,
        response: { 200: z.object({ warning: z.string().nullable() }) },
      },
    },
    (request) =>
      readAs(services, request, "audit", async (tx) => ({ warning: (await foreseeWarning(tx, request.body)) ?? null })),
  );

  api.put(
    "/rules/:name",
    { schema: { summary: "Replace a rule", params: ByName, body: Rule, response: changed } },
    async ({ principal, params, body }) =>
      (await invoker.invoke(principal, "set_approval_rule", { ...params, rule: body })).output,
  );

  api.get("/groups", { schema: { summary: "List groups", response: { 200: pageSchema(Group) } } }, (request) =>
    readAs(services, request, "audit", async (tx) => ({ items: await listGroups(tx), nextCursor: null })),
  );

  api.put(
    "/groups/:name",
    {
      schema: {
        summary: "Make a group, or replace its members",
        params: ByName,
        body: Group.pick({ members: true }),
        response: changed,
      },
    },
    async ({ principal, params, body }, reply) =>
      passWarning(reply, await invoker.invoke(principal, "set_group", { ...params, ...body })),
  );

  api.delete(
    "/groups/:name",
    { schema: { summary: "Delete a group", params: ByName } },
    async ({ principal, params }, reply) => {
      await invoker.invoke(principal, "delete_group", { ...params });
      return reply.code(204).send();
    },
  );

  api.put(
    "/dual-control",
    { schema: { summary: "Turn dual control on or off", body: z.object({ enabled: z.boolean() }), response: changed } },
    async ({ principal, body }) => (await invoker.invoke(principal, "set_dual_control", body)).output,
  );
}
