import { z } from "zod";
import { declaredBy } from "#api";
import type { Command } from "#catalog";
import { Refusal } from "#core";
import type { Tx } from "#db";
import { controlCommand } from "#invoke";
import { mappedCommandNames, problemsOf } from "./problems.ts";
import { listMappings, type RequireService, removeMapping, saveMapping } from "./store.ts";

// A mapping never loosens control: its calls run the provider's command, under that policy and approval.
const loosens = async (): Promise<undefined> => undefined;

/** `commandNames` gives the names that built-in commands and providers already use. */
export const mappingCommands = (
  requireService: RequireService,
  commandNames: (tx: Tx) => Promise<string[]>,
): Command[] => [
  controlCommand({
    ...declaredBy("PUT /mappings/:provider"),
    title: "Map a provider to shared names",
    description: "Checks a provider's mapping, and offers a command for each of its objects and verbs.",
    loosens,
    async run(tx, by, stored) {
      const { provider } = stored;
      const service = await requireService(tx, provider);
      const others = (await listMappings(tx))
        .filter((other) => other.provider !== provider)
        .flatMap(mappedCommandNames);
      const problems = problemsOf(stored, service, new Set([...(await commandNames(tx)), ...others]));
      if (problems.length > 0)
        throw new Refusal("invalid_input", `The mapping was not saved. ${problems.slice(0, 10).join(" ")}`, {
          problems,
        });
      await saveMapping(tx, by, service.id, stored);
      return { provider, commands: mappedCommandNames(stored) };
    },
  }),
  controlCommand({
    ...declaredBy("DELETE /mappings/:provider"),
    title: "Remove a provider's mapping",
    description: "Takes away a provider's commands in shared names. Motions that use them are paused.",
    output: z.object({ provider: z.string() }),
    loosens,
    async run(tx, by, { provider }) {
      await removeMapping(tx, by, (await requireService(tx, provider)).id, provider);
      return { provider };
    },
  }),
];
