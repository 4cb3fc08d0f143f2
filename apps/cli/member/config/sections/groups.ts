import { z } from "zod";
import type { Given, Group } from "#api";
import { label, MAX_GROUP_MEMBERS } from "#core";
import { same } from "../compare.ts";
import type { Section, Step } from "../section.ts";

/** Its members, or what fills it. `scim` only keeps the name free, so that a rule can use it before SCIM has run. */
const Written = z.union([
  z.array(label).max(MAX_GROUP_MEMBERS),
  z.strictObject({ identityProviderGroup: label }),
  z.strictObject({ scim: z.literal(true) }),
]);
type Written = z.infer<typeof Written>;

function writtenAs({ source, identityProviderGroup, members }: Group, emailsOf: (ids: string[]) => string[]): Written {
  if (source === "scim") return { scim: true };
  return identityProviderGroup ? { identityProviderGroup } : emailsOf(members);
}

export const groups: Section<Record<string, Written>> = {
  key: "groups",
  schema: z.record(label, Written),

  async read({ api, people }) {
    const held = await api.list("GET /groups");
    return Object.fromEntries(held.map((group) => [group.name, writtenAs(group, (ids) => people.emails(ids))]));
  },

  async plan(wanted, { api, people, prune, fault }) {
    const held = await api.list("GET /groups");
    const emailsOf = (ids: string[]): string[] => people.emails(ids);
    const steps: Step[] = [];
    for (const [name, written] of Object.entries(wanted)) {
      const path = ["groups", name];
      const current = held.find((group) => group.name === name);
      const save = (body: Given<"PUT /groups/:name", "body">, detail: string): void => {
        const before = current && writtenAs(current, emailsOf);
        const after = Array.isArray(written) ? emailsOf(body.members ?? []) : written;
        const apply = (): Promise<unknown> => api.call("PUT /groups/:name", { params: { name }, body });
        steps.push({ action: current ? "change" : "add", path, detail, before, after, apply });
      };
      if ("scim" in written) {
        // SCIM takes over only a team that is empty and filled by hand.
        const isReady = current?.source === "scim" || (current?.source === "manual" && current.members.length === 0);
        if (!isReady) save({ members: [], identityProviderGroup: null }, "empty, until SCIM fills it");
      } else if (current?.source === "scim") fault(path, "SCIM fills this team; write { scim: true }, or leave it out");
      else if (Array.isArray(written)) {
        const members = people.ids(written, path, fault);
        if (current?.identityProviderGroup)
          save({ members, identityProviderGroup: null }, `${members.length} member(s)`);
        else if (!same(members, current?.members.toSorted())) save({ members }, `${members.length} member(s)`);
      } else if (written.identityProviderGroup !== current?.identityProviderGroup)
        save(written, `from the identity provider's group ${written.identityProviderGroup}`);
    }
    const unwritten = held.filter(({ name, source }) => source !== "scim" && !Object.hasOwn(wanted, name));
    for (const group of prune ? unwritten : []) {
      const { name } = group;
      steps.push({
        action: "remove",
        path: ["groups", name],
        before: writtenAs(group, emailsOf),
        late: true,
        apply: () => api.send("DELETE /groups/:name", { params: { name } }),
      });
    }
    return steps;
  },
};
