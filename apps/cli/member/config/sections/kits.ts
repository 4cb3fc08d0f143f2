import { z } from "zod";
import type { Section, Step } from "../section.ts";

export const kits: Section<Record<string, boolean>> = {
  key: "kits",
  schema: z.record(z.string(), z.boolean("write true or false")),

  async read({ api }) {
    return Object.fromEntries((await api.list("GET /kits")).map(({ name, enabled }) => [name, enabled]));
  },

  async plan(wanted, { api, fault }) {
    const held = await api.list("GET /kits");
    return Object.entries(wanted).flatMap(([name, enabled]): Step[] => {
      const path = ["kits", name];
      const current = held.find((kit) => kit.name === name);
      if (!current) fault(path, `there is no such kit. There are: ${held.map((kit) => kit.name).join(", ")}`);
      if (!current || current.enabled === enabled) return [];
      const apply = (): Promise<unknown> => api.call("PUT /kits/:name", { params: { name }, body: { enabled } });
      return [
        {
          action: "change",
          path,
          detail: enabled ? "on" : "off",
          before: !enabled,
          after: enabled,
          last: !enabled,
          apply,
        },
      ];
    });
  },
};
