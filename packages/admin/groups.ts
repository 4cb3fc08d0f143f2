import { declaredBy, Named } from "#api";
import { deleteGroup, listGroups, revalidateOpenRequests, saveGroup } from "#approvals";
import type { Command } from "#catalog";
import { controlCommand, writeCommand } from "#invoke";
import { addressesOf } from "./addresses.ts";
import { warnedOf } from "./warnings.ts";

export function groupCommands(): Command[] {
  return [
    controlCommand({
      ...declaredBy("PUT /groups/:name"),
      title: "Set a group's members",
      description: "Makes a group, or replaces its members. Rules can name groups.",
      async loosens(tx, _by, { name, members }) {
        const membersNow = (await listGroups(tx)).find((group) => group.name === name)?.members ?? [];
        const added = await addressesOf(
          tx,
          members.filter((id) => !membersNow.includes(id)),
          "members",
        );
        const count = Object.keys(added).length;
        return count > 0
          ? { title: `Add ${count} member(s) to a group`, facts: { membersNow, added }, gainers: Object.keys(added) }
          : undefined;
      },
      async run(tx, by, group) {
        await addressesOf(tx, group.members, "members");
        const warned = await warnedOf(tx, () => saveGroup(tx, by, group));
        await revalidateOpenRequests(tx, by);
        return { name: group.name, ...warned };
      },
    }),
    writeCommand({
      ...declaredBy("DELETE /groups/:name"),
      title: "Delete a group",
      description: "Deletes a group that no rule names.",
      permission: "administer",
      output: Named,
      async run(tx, by, { name }) {
        await deleteGroup(tx, by, name);
        await revalidateOpenRequests(tx, by);
        return { name };
      },
    }),
  ];
}
