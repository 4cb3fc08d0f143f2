import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import { declaredBy, type Parsed } from "#api";
import { dualControlIsOn } from "#approvals";
import type { Command } from "#catalog";
import { MAX_CHANNELS, MAX_LABEL_CHARS, Refusal, type RefusalCode } from "#core";
import { sql } from "#db";
import type { Keyring } from "#identity";
import { controlCommand, routeCommand, writeCommand } from "#invoke";
import { append } from "#ledger";
import { type Channel, channelUri, type Destination, listChannels, placeOf, requireChannel } from "./channels.ts";
import { requireTeam, scopeCommand } from "./scope.ts";
import type { NotificationSender } from "./sender.ts";

type Given = Parsed<"POST /notifications/channels", "body">;

const refuse = (code: RefusalCode, field: string, problem: string, forPeople: string): Refusal =>
  new Refusal(code, `${field}: ${problem}`, { field, forPeople });

function mailboxOf({ address, url }: Given, others: Channel[]): { host: string; address: string } {
  if (!address || url)
    throw refuse("invalid_input", "address", "an email channel takes this, and no url.", "Give an email address.");
  const same = others.find((other) => other.address === address);
  if (same) {
    const problem = `The channel "${same.name}" already goes to this address.`;
    throw refuse("conflict", "address", problem, problem);
  }
  return { host: address.slice(address.lastIndexOf("@") + 1), address };
}

function endpointOf({ kind, url, address }: Given): { host: string; destination: Destination } {
  if (!url || address)
    throw refuse("invalid_input", "url", `a ${kind} channel takes this, and no address.`, "Give the receiver's URL.");
  const { host, username, password } = new URL(url);
  if (username || password) {
    const forPeople = "Take the user name and password out of the address. They would not be sent.";
    throw refuse("invalid_input", "url", "a user name or password in it would not be sent.", forPeople);
  }
  const secret = kind === "webhook" ? `whsec_${randomBytes(32).toString("base64")}` : undefined;
  return { host, destination: { url, secret } };
}

function requireFreeName(name: string, others: Channel[]): string {
  if (!others.some((other) => other.name === name)) return name;
  throw refuse("conflict", "name", "another channel has it.", "Another channel has this name. Choose another.");
}

/** Two rooms of one chat service share a host, so the second gets a number. */
function defaultName(place: string, others: Channel[]): string {
  const stem = place.slice(0, MAX_LABEL_CHARS - " (10)".length);
  for (let nth = 1; ; nth++) {
    const name = nth === 1 ? stem : `${stem} (${nth})`;
    if (!others.some((other) => other.name === name)) return name;
  }
}

export function channelCommands(keyring: Keyring): Command[] {
  const add = writeCommand({
    ...declaredBy("POST /notifications/channels"),
    title: "Add a notification channel",
    description:
      "Sends notifications to a mailbox, a Slack-compatible webhook or a Standard Webhooks endpoint, whose secret is shown once.",
    permission: "administer",
    async run(tx, by, given) {
      const { kind, team, showSummary = false } = given;
      await requireTeam(tx, team);
      // This call cannot wait for a reviewer: its request would keep the channel's URL, which is a secret.
      if (showSummary && (await dualControlIsOn(tx))) {
        const problem = "Under dual control, add the channel first. Then ask for summaries, which a reviewer approves.";
        throw refuse("conflict", "showSummary", problem, problem);
      }
      const others = await listChannels(tx);
      const place: { host: string; address?: string; destination?: Destination } =
        kind === "email" ? mailboxOf(given, others) : endpointOf(given);
      if (others.length >= MAX_CHANNELS)
        throw new Refusal("conflict", `A tenant can have at most ${MAX_CHANNELS} channels.`);
      const { host, address, destination } = place;
      const name = given.name ? requireFreeName(given.name, others) : defaultName(address ?? host, others);
      const id = randomUUID();
      await tx.run(sql`
        insert into tenant.channels (id, kind, name, host, address, sealed, team, show_summary, created_at)
        values (${id}, ${kind}, ${name}, ${host}, ${address}, ${destination && (await keyring.seal(destination))},
          ${team}, ${showSummary}, ${tx.now})`);
      const data = { kind, ...(team && { team }), ...(showSummary && { showSummary }) };
      await append(tx, by, { type: "channel.added", subject: channelUri(id), data });
      return { id, secret: destination?.secret };
    },
  });

  const rename = writeCommand({
    ...declaredBy("PATCH /notifications/channels/:id"),
    title: "Rename a notification channel",
    description: "Changes the name by which admins know a channel. Where it sends stays the same.",
    permission: "administer",
    async run(tx, by, { id, name }) {
      if ((await requireChannel(tx, id)).name === name) return { id, name };
      requireFreeName(name, await listChannels(tx));
      await tx.run(sql`update tenant.channels set name = ${name} where id = ${id}`);
      await append(tx, by, { type: "channel.renamed", subject: channelUri(id) });
      return { id, name };
    },
  });

  const remove = controlCommand({
    ...declaredBy("DELETE /notifications/channels/:id"),
    title: "Remove a notification channel",
    description: "Stops notifications, and checkpoints, to a channel.",
    output: z.object({ id: z.string() }),
    // Removing a channel loosens control, because its readers would no longer hear of requests.
    async loosens(tx, _by, { id }) {
      const channel = await requireChannel(tx, id);
      const { kind, host, address } = channel;
      return { title: `Stop notifications to ${placeOf(channel)}`, facts: { kind, host, ...(address && { address }) } };
    },
    async run(tx, by, { id }) {
      await requireChannel(tx, id);
      await tx.one(sql`delete from tenant.channels where id = ${id} returning id`);
      await append(tx, by, { type: "channel.removed", subject: channelUri(id) });
      return { id };
    },
  });

  return [add, rename, scopeCommand(), remove];
}

export const notificationTestCommands = (sender: NotificationSender): Command[] => [
  routeCommand("POST /notifications/channels/:id/test", "test a channel", (by, { params }) =>
    sender.testChannel(by.tenantId, params.id),
  ),
  routeCommand("POST /notifications/email/test", "send a test mail", async (by) => {
    if (by.kind !== "person")
      throw new Refusal("conflict", "A service account has no mailbox. Test an email channel instead.");
    return sender.testMail(by.tenantId, by.email);
  }),
];
