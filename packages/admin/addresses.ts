import { Refusal } from "#core";
import type { Tx } from "#db";
import { activeMembers } from "#identity";

/** Email addresses by member id, so that a reviewer sees who is meant. Refuses an id that names no member. */
export async function addressesOf(tx: Tx, ids: string[], field: string): Promise<Record<string, string>> {
  const members = new Map((await activeMembers(tx)).map((member) => [member.id, member]));
  return Object.fromEntries(
    ids.map((id) => {
      const member = members.get(id);
      if (!member)
        throw new Refusal("invalid_input", `${field}: there is no member ${id}.`, {
          forPeople: `${field}: one of them is no longer a member. Untick them, and choose who takes their place.`,
        });
      return [id, member.email];
    }),
  );
}
