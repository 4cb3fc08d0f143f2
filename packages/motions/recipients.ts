import { MAX_MESSAGE_RECIPIENTS, oneLine, Refusal } from "#core";
import type { Tx } from "#db";
import { activeMembers } from "#identity";
import { listChannels } from "#notifications";

export interface Recipients {
  members: { id: string; email: string }[];
  channels: { id: string; name: string }[];
  /** A sentence for each address or channel that cannot be reached. */
  missed: string[];
}

const NO_MAIL = "no mail server is set up";

function addressesIn(to: unknown): string[] {
  const given = [to ?? []].flat();
  if (!given.every((address) => typeof address === "string"))
    throw new Refusal("invalid_input", "to must give an email address, or a list of them.");
  const addresses = new Set(given.flatMap((text) => text.toLowerCase().split(/[\s,;]+/)).filter(Boolean));
  if (addresses.size > MAX_MESSAGE_RECIPIENTS)
    throw new Refusal("invalid_input", `A message can go to ${MAX_MESSAGE_RECIPIENTS} people.`);
  return [...addresses];
}

/** Whom a step's message would reach. Only members are mailed, so no record can send it outside the tenant. */
export async function recipientsOf(tx: Tx, hasMail: boolean, to: unknown, names: string[]): Promise<Recipients> {
  const found: Recipients = { members: [], channels: [], missed: [] };
  const miss = (who: string, why: string): void =>
    void found.missed.push(`${oneLine(who).slice(0, 100)} cannot be told: ${why}.`);
  const people = (await activeMembers(tx)).filter(({ kind }) => kind === "person");
  for (const address of addressesIn(to)) {
    const member = people.find(({ email }) => email.toLowerCase() === address);
    if (member && hasMail) found.members.push(member);
    else miss(address, member ? NO_MAIL : "no member has this address");
  }
  const channels = await listChannels(tx);
  for (const name of new Set(names)) {
    const channel = channels.find((one) => one.name === name);
    if (!channel) miss(name, "no channel has this name. An admin can tell you the names");
    else if (channel.stoppedAt) miss(name, "the channel is stopped");
    else if (channel.kind === "email" && !hasMail) miss(name, NO_MAIL);
    else found.channels.push(channel);
  }
  return found;
}
