import { z } from "zod";
import { revalidateOpenRequests } from "#approvals";
import type { Command } from "#catalog";
import {
  AllowedClients,
  allowedClients,
  deleteClient,
  NewClient,
  registerClient,
  revokeGrant,
  saveClientPolicy,
} from "#identity";
import { controlCommand, writeCommand } from "#invoke";
import type { KitContext } from "#kits";

export function clientCommands({ keyring }: KitContext): Command[] {
  return [
    controlCommand({
      name: "register_client",
      title: "Register a client",
      description:
        "Registers an app that people sign in to, or a service account. The admin who asked gets its secret, once. " +
        "A trusted app can decide in the name of each reviewer who signs in to it.",
      input: NewClient,
      output: z.object({ id: z.string(), secret: z.string().optional() }),
      secrets: ["secret"],
      async loosens(tx, _by, { trusted, roles }) {
        if (trusted) return { title: "Register an app that can decide", facts: {} };
        if (roles.includes("author")) return { title: "Make a service account that can ask for approvals", facts: {} };
        const limited = (await allowedClients(tx)) !== null;
        return limited ? { title: "Register a client, which the limit on hosts does not bind", facts: {} } : undefined;
      },
      run: (tx, by, client) => registerClient(tx, by, keyring, client),
    }),
    writeCommand({
      name: "delete_client",
      title: "Delete a client",
      description: "Deletes a registered client, and ends its access at once.",
      permission: "administer",
      input: z.strictObject({ id: z.string().max(100) }),
      output: z.object({ id: z.string() }),
      async run(tx, by, { id }) {
        await deleteClient(tx, by, id);
        await revalidateOpenRequests(tx, by);
        return { id };
      },
    }),
    controlCommand({
      name: "set_client_policy",
      title: "Limit which hosts may connect",
      description: "Replaces the list of hosts that may connect, and disconnects those that are not on it.",
      input: z.strictObject({ allowed: AllowedClients }),
      output: z.object({ disconnected: z.number() }),
      async loosens(tx, _by, { allowed }) {
        const allowedNow = await allowedClients(tx);
        const widens = allowedNow !== null && (allowed?.some((entry) => !allowedNow.includes(entry)) ?? true);
        return widens ? { title: "Let more hosts connect", facts: { allowedNow } } : undefined;
      },
      async run(tx, by, { allowed }) {
        const barred = await saveClientPolicy(tx, by, allowed);
        for (const grantId of barred) await revokeGrant(tx, by, grantId);
        return { disconnected: barred.length };
      },
    }),
  ];
}
