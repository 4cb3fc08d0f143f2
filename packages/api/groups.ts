import { z } from "zod";
import { label, MAX_RULE_NAMES } from "#core";
import { HELD_BACK, Named, operations, page, Warned } from "./operation.ts";

/** A name for some members, for rules to use. */
export const Group = z.object({ name: z.string(), members: z.array(z.string()) });
export type Group = z.infer<typeof Group>;

export const memberIds = z.array(z.uuid()).max(MAX_RULE_NAMES);
const ByName = z.object({ name: label });

export const GROUP_OPERATIONS = operations({
  "GET /groups": { summary: "List groups", output: page(Group), needs: "audit" },
  "GET /groups/:name": { summary: "Read a group", params: ByName, output: Group, needs: "audit" },
  "PUT /groups/:name": {
    summary: "Make a group, or replace its members",
    params: ByName,
    body: z.object({ members: memberIds.overwrite((ids) => [...new Set(ids)].sort()) }),
    output: Named.extend(Warned.shape),
    command: "set_group",
    refusals: [...HELD_BACK, "conflict"],
  },
  "DELETE /groups/:name": {
    summary: "Delete a group",
    params: ByName,
    output: null,
    command: "delete_group",
    refusals: ["conflict"],
  },
});
