import { z } from "zod";
import { AllowedClients, NewStructure } from "#api";
import type { Api, Me } from "../../api.ts";
import { differing } from "../compare.ts";
import type { Section } from "../section.ts";

/** A setting that one address gives and takes whole. */
function setting<T extends object>(key: string, path: string, schema: z.ZodType<T>, note = ""): Section<T> {
  return {
    key,
    schema,
    read: ({ api }) => api.get(path),
    async plan(wanted, { api }) {
      const changed = differing(wanted, await api.get(path));
      if (changed.length === 0) return [];
      const detail = changed.join(", ") + note;
      return [{ action: "change", path: [key], detail, apply: () => api.submit("PUT", path, wanted) }];
    },
  };
}

export const clientPolicy: Section = setting(
  "clientPolicy",
  "/client-policy",
  z.strictObject({ allowed: AllowedClients }),
  "; other hosts are disconnected",
);

export const pack: Section = setting("pack", "/structure", NewStructure, "; open requests to file become void");

const isOn = async (api: Api): Promise<boolean> => (await api.get<Me>("/me")).tenant.dualControl;

export const dualControl: Section<boolean> = {
  key: "dualControl",
  schema: z.boolean("write true or false"),
  read: ({ api }) => isOn(api),
  async plan(enabled, { api }) {
    if (enabled === (await isOn(api))) return [];
    const apply = (): Promise<unknown> => api.submit("PUT", "/dual-control", { enabled });
    return [{ action: "change", path: ["dualControl"], detail: enabled ? "on" : "off", last: true, apply }];
  },
};
