import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import { declaredBy } from "#api";
import type { Command } from "#catalog";
import { MAX_CHANNELS, Refusal } from "#core";
import { sql, type Tx } from "#db";
import type { Keyring } from "#identity";
import { controlCommand, routeCommand, writeCommand } from "#invoke";
import { append } from "#ledger";
import { type Channel, channelUri, type Destination, findChannel, listChannels } from "./channels.ts";
import type { NotificationSender } from "./sender.ts";

async function requireChannel(tx: Tx, id: string): Promise<Pick<Channel, "kind" | "host">> {
  const channel = await findChannel(tx, id);
  if (!channel) throw new Refusal("not_found", "There is no such channel.");
  return { kind: channel.kind, host: channel.host };
}

export function channelCommands(keyring: Keyring): Command[] {
  const add = writeCommand({
    ...declaredBy("POST /notifications/channels"),
    title: "Add a notification channel",
    description:
      "Sends notifications to a Slack-compatible webhook or a Standard Webhooks endpoint, whose secret is shown once.",
    permission: "administer",
    async run(tx, by, { kind, url }) {
      const { host, username, password } = new URL(url);
      if (username || password)
        throw new Refusal("invalid_input", "url: a user name or password in it would not be sent.");
      if ((await listChannels(tx)).length >= MAX_CHANNELS) {
        throw new Refusal("conflict", `A tenant can have at most ${MAX_CHANNELS} channels.`);
      }
      const id = randomUUID();
      const destination: Destination = {
        url,
        secret: kind === "webhook" ? `whsec_${randomBytes(32).toString("base64")}` : undefined,
      };
      await tx.run(sql`
        insert into tenant.channels (id, kind, host, sealed, created_at)
        values (${id}, ${kind}, ${host}, ${await keyring.seal(destination)}, ${tx.now})`);
      await append(tx, by, { type: "channel.added", subject: channelUri(id), data: { kind } });
      return { id, secret: destination.secret };
    },
  });

  const remove = controlCommand({
    ...declaredBy("DELETE /notifications/channels/:id"),
    title: "Remove a notification channel",
    description: "Stops notifications, and checkpoints, to a channel.",
    output: z.object({ id: z.string() }),
    // Removing a channel loosens control, because its readers would no longer hear of requests.
    async loosens(tx, _by, { id }) {
      const facts = await requireChannel(tx, id);
      return { title: `Stop notifications to ${facts.host}`, facts };
    },
    async run(tx, by, { id }) {
      await requireChannel(tx, id);
      await tx.one(sql`delete from tenant.channels where id = ${id} returning id`);
      await append(tx, by, { type: "channel.removed", subject: channelUri(id) });
      return { id };
    },
  });

  return [add, remove];
}

export const testChannelCommand = (sender: NotificationSender): Command =>
  routeCommand("POST /notifications/channels/:id/test", "test a channel", async (by, { params }) => {
    const error = await sender.test(by.tenantId, params.id);
    return { ok: error === undefined, error };
  });
