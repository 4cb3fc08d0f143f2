import { z } from "zod";
import { declaredBy } from "#api";
import { revalidateOpenRequests } from "#approvals";
import type { Command } from "#catalog";
import { allowedClients, deleteClient, registerClient } from "#identity";
import { controlCommand, writeCommand } from "#invoke";
import type { KitContext } from "#kits";

export function clientCommands({ keyring }: KitContext): Command[] {
  return [
    controlCommand({
      ...declaredBy("POST /clients"),
      title: "Register a client",
      description:
        "Registers an app that people sign in to, or a service account. The admin who asked gets its secret, once. " +
        "A trusted app can decide in the name of each reviewer who signs in to it.",
      secrets: ["secret"],
      async loosens(tx, _by, { trusted, roles, setUp }) {
        if (setUp) return { title: "Make a service account that applies the set-up", facts: {} };
        if (trusted) return { title: "Register an app that can decide", facts: {} };
        if (roles.includes("author")) return { title: "Make a service account that can ask for approvals", facts: {} };
        const limited = (await allowedClients(tx)) !== null;
        return limited ? { title: "Register a client, which the limit on hosts does not bind", facts: {} } : undefined;
      },
      run: (tx, by, client) => registerClient(tx, by, keyring, client),
    }),
    writeCommand({
      ...declaredBy("DELETE /clients/:id"),
      title: "Delete a client",
      description: "Deletes a registered client, and ends its access at once.",
      permission: "administer",
      output: z.object({ id: z.string() }),
      async run(tx, by, { id }) {
        await deleteClient(tx, by, id);
        await revalidateOpenRequests(tx, by);
        return { id };
      },
    }),
  ];
}
