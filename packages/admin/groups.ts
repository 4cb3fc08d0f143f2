import { z } from "zod";
import { declaredBy, type Group, Named } from "#api";
import {
  deleteGroup,
  findGroup,
  type NewGroup,
  obstacleToDeleting,
  revalidateOpenRequests,
  saveGroup,
} from "#approvals";
import type { Command } from "#catalog";
import { Refusal } from "#core";
import type { Tx } from "#db";
import { createScimToken, revokeScimToken } from "#identity";
import { controlCommand, type Loosening, writeCommand } from "#invoke";
import type { KitContext } from "#kits";
import { membersByGroup, scimBaseUrl, usesOf } from "#teams";
import { addressesOf } from "./addresses.ts";
import { warnedOf } from "./warnings.ts";

interface Asked {
  name: string;
  members?: string[] | undefined;
  identityProviderGroup?: string | null | undefined;
}

async function groupAsked(tx: Tx, current: Group | undefined, asked: Asked): Promise<NewGroup> {
  const { name, members, identityProviderGroup: follows } = asked;
  if (current?.source === "scim") throw new Refusal("conflict", "SCIM fills this team. Change it in the directory.");
  if (follows) {
    if (members)
      throw new Refusal("invalid_input", "members: leave them out when the identity provider fills the team.");
    return { name, members: await membersByGroup(tx, follows), source: "identity_provider", follows };
  }
  if (!members) throw new Refusal("invalid_input", "members: is required, unless identityProviderGroup is given.");
  if (current?.identityProviderGroup && follows !== null) {
    const message =
      "The identity provider fills this team. To fill it by hand, also set identityProviderGroup to null.";
    throw new Refusal("conflict", message);
  }
  await addressesOf(tx, members, "members");
  return { name, members };
}

/** Any change to a team that a policy or a rule names. For another team, an admin's adding someone. */
async function looseningOf(tx: Tx, current: Group | undefined, next: NewGroup): Promise<Loosening | undefined> {
  const membersNow = current?.members ?? [];
  const [has, wants] = [new Set(membersNow), new Set(next.members)];
  const [adds, removes] = [next.members.filter((id) => !has.has(id)), membersNow.filter((id) => !wants.has(id))];
  const follows = next.follows ?? null;
  const isRefilled = follows !== (current?.identityProviderGroup ?? null);
  const { policies, rules, channels } = await usesOf(tx, next.name);
  const isNamed = policies.length + rules.length > 0;
  const mayGrow = isRefilled && channels.length > 0;
  if (adds.length === 0 && !mayGrow && !(isNamed && (removes.length > 0 || isRefilled))) return undefined;
  const added = await addressesOf(tx, adds, "members");
  const removed = removes.length > 0 && { removed: await addressesOf(tx, removes, "members") };
  const title = isRefilled
    ? `Fill the team ${next.name} ${follows ? `from the identity provider's group ${follows}` : "by hand"}`
    : removed
      ? `Change the team ${next.name}: add ${adds.length}, remove ${removes.length}`
      : `Add ${adds.length} member(s) to a group`;
  // A policy may deny a team, so leaving one can be a gain too.
  return {
    title,
    facts: { membersNow, added, ...removed },
    gainers: policies.length > 0 ? [...adds, ...removes] : adds,
  };
}

export function groupCommands({ origin }: KitContext): Command[] {
  return [
    controlCommand({
      ...declaredBy("PUT /groups/:name"),
      title: "Set a team's members",
      description:
        "Makes a team, replaces its members, or has the identity provider fill it. Policies and rules can name teams.",
      async loosens(tx, _by, asked) {
        const current = await findGroup(tx, asked.name);
        return looseningOf(tx, current, await groupAsked(tx, current, asked));
      },
      async run(tx, by, asked) {
        const group = await groupAsked(tx, await findGroup(tx, asked.name), asked);
        const warned = await warnedOf(tx, () => saveGroup(tx, by, group));
        await revalidateOpenRequests(tx, by);
        return { name: group.name, ...warned };
      },
    }),
    controlCommand({
      ...declaredBy("DELETE /groups/:name"),
      title: "Delete a team",
      description: "Deletes a team that no rule names and no channel serves.",
      output: Named,
      async loosens(tx, _by, { name }) {
        const [group, { policies }] = [await findGroup(tx, name), await usesOf(tx, name)];
        // `run` refuses a team that is missing, or that is in use.
        if (!group || policies.length === 0 || (await obstacleToDeleting(tx, name))) return undefined;
        const removed = await addressesOf(tx, group.members, "members");
        return {
          title: `Delete the team ${name}`,
          facts: { removed, namedByPoliciesOf: policies },
          gainers: group.members,
        };
      },
      async run(tx, by, { name }) {
        await deleteGroup(tx, by, name);
        await revalidateOpenRequests(tx, by);
        return { name };
      },
    }),
    controlCommand({
      ...declaredBy("POST /scim-tokens"),
      title: "Make a SCIM token",
      description:
        "Makes a token with which a directory adds people, fills teams and removes any member. " +
        "The admin who asked gets it, once.",
      secrets: ["token"],
      loosens: async () => ({ title: "Make a SCIM token", facts: {} }),
      async run(tx, by, { name }) {
        return { ...(await createScimToken(tx, by, name)), name, baseUrl: scimBaseUrl(origin, by.tenantSlug) };
      },
    }),
    writeCommand({
      ...declaredBy("DELETE /scim-tokens/:id"),
      title: "Revoke a SCIM token",
      description: "Ends a SCIM token at once. The people and teams that it made stay.",
      permission: "administer",
      output: z.object({ id: z.string() }),
      async run(tx, by, { id }) {
        await revokeScimToken(tx, by, id);
        return { id };
      },
    }),
  ];
}
