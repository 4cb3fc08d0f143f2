import { z } from "zod";
import { declaredBy, type KitView } from "#api";
import type { Command, Source } from "#catalog";
import { Refusal } from "#core";
import type { Tx } from "#db";
import { controlCommand } from "#invoke";
import { disableKit, enabledKits, enableKit, KITS, kitIsOn } from "#kits";

/** `provided` is what each kit offers, by its name. */
export function kitCommand(provided: Map<string, Source>): Command {
  const namesIn = (kit: string, kind: "commands" | "prompts"): string[] =>
    provided.get(kit)?.[kind].map(({ name }) => name) ?? [];
  return controlCommand({
    ...declaredBy("PUT /kits/:name"),
    title: "Turn a kit on or off",
    description:
      "Adds a kit's tools, prompts and resources to what hosts see, or takes them away. Nothing stored is lost.",
    input: z.strictObject({ name: z.enum([...provided.keys()]), enabled: z.boolean() }),
    async prepare(by, { name, enabled }, catalog) {
      const kit = provided.get(name) as Source;
      const taken = enabled ? await catalog.namesTakenFrom(by, kit) : [];
      if (taken.length === 0) return undefined;
      throw new Refusal(
        "conflict",
        `The kit needs the name ${taken.join(", ")}, which a provider or workflow of yours has. Rename that first.`,
      );
    },
    // A kit may bring a consequential command, with a default rule of its own.
    loosens: async (tx, _by, { name, enabled }) =>
      enabled && !(await kitIsOn(tx, name))
        ? { title: `Turn on the ${name} kit`, facts: { commands: namesIn(name, "commands") } }
        : undefined,
    async run(tx, by, { name, enabled }) {
      await (enabled ? enableKit(tx, by, name) : disableKit(tx, by, name, namesIn(name, "commands")));
      return { name, enabled };
    },
  });
}

export async function viewKits(tx: Tx): Promise<KitView[]> {
  const on = await enabledKits(tx);
  return KITS.map((kit) => ({ ...kit, enabled: on.includes(kit) }));
}
