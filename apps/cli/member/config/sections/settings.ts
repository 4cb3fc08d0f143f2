import { z } from "zod";
import { NewStructure, SETTING_NAMES, SETTINGS, type Setting, type SettingName } from "#api";
import type { Api } from "../../api.ts";
import { changeOf, differing } from "../compare.ts";
import type { Section } from "../section.ts";

/** A section that is read and written whole, at one route. */
function whole(
  key: string,
  address: SettingName | "structure",
  schema: z.ZodType<object>,
  sideEffect?: string,
): Section {
  const read = ({ api }: { api: Api }): Promise<object> => api.call(`GET /${address}`);
  const section: Section<object> = {
    key,
    schema,
    read,
    async plan(wanted, { api }) {
      const current = await read({ api });
      const changed = differing(wanted, current);
      if (changed.length === 0) return [];
      const detail = changed.join(", ") + (sideEffect ? `; ${sideEffect}` : "");
      // `schema` has checked it, and is the route's own.
      const apply = (): Promise<unknown> => api.call(`PUT /${address}`, { body: wanted as never });
      return [{ action: "change", path: [key], detail, ...changeOf(changed, current, wanted), apply }];
    },
  };
  return section;
}

/** One section for each of the tenant's settings: `client-policy` is the key `clientPolicy`. */
export const settings: Section[] = SETTING_NAMES.map((name) => {
  const { value, sideEffect }: Setting = SETTINGS[name];
  const key = name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  return whole(key, name, value.strict(), sideEffect);
});

export const pack: Section = whole("pack", "structure", NewStructure, "open requests to file become void");

const isOn = async (api: Api): Promise<boolean> => (await api.call("GET /me")).tenant.dualControl;

export const dualControl: Section<boolean> = {
  key: "dualControl",
  schema: z.boolean("write true or false"),
  read: ({ api }) => isOn(api),
  async plan(enabled, { api }) {
    if (enabled === (await isOn(api))) return [];
    const apply = (): Promise<unknown> => api.call("PUT /dual-control", { body: { enabled } });
    return [
      {
        action: "change",
        path: ["dualControl"],
        detail: enabled ? "on" : "off",
        before: !enabled,
        after: enabled,
        last: true,
        apply,
      },
    ];
  },
};
