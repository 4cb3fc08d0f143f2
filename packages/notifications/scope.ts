// Which requests a channel hears of, and how much it is told.
import { type ChannelScope, declaredBy } from "#api";
import type { Approval } from "#approvals";
import type { Command } from "#catalog";
import { Refusal } from "#core";
import { sql, type Tx } from "#db";
import { controlCommand } from "#invoke";
import { append } from "#ledger";
import { channelUri, placeOf, requireChannel } from "./channels.ts";

/** The teams whose request this is: the requester's, and those that its rule names or whose members it names. */
export async function teamsOf(tx: Tx, { requesterId, rule: { approvers } }: Approval): Promise<string[]> {
  const teams = await tx.all<{ name: string }>(sql`
    select name from tenant.groups
    where name = any(${approvers.groups}) or members && ${[requesterId, ...approvers.people]}::uuid[]`);
  return teams.map(({ name }) => name);
}

export async function requireTeam(tx: Tx, team: string | null | undefined): Promise<void> {
  if (team && !(await tx.maybeOne(sql`select name from tenant.groups where name = ${team}`)))
    throw new Refusal("invalid_input", `team: there is no team "${team}".`, { field: "team" });
}

/** A channel that turns to a team stops hearing of other requests, as if it were removed. */
function loosenings(now: ChannelScope, next: ChannelScope): string[] {
  const moves = next.team !== now.team;
  const whose = next.team ? `the requests of the team "${next.team}"` : "all requests";
  return [
    next.showSummary && (!now.showSummary || moves) && `show the summaries of ${whose}`,
    moves && next.team !== null && `send nothing but ${whose}`,
  ].filter((way) => way !== false);
}

export const scopeCommand = (): Command =>
  controlCommand({
    ...declaredBy("PUT /notifications/channels/:id/scope"),
    title: "Set a channel's team and summaries",
    description:
      "Sets which requests a channel hears of, and whether its readers see each one's title and key arguments.",
    async loosens(tx, _by, { id, ...next }) {
      const channel = await requireChannel(tx, id);
      await requireTeam(tx, next.team);
      const { kind, host, address, team: teamNow, showSummary: showSummaryNow } = channel;
      const ways = loosenings(channel, next);
      const facts = { kind, host, ...(address && { address }), teamNow, showSummaryNow };
      return ways.length > 0
        ? { title: `In the channel to ${placeOf(channel)}: ${ways.join(", and ")}`, facts }
        : undefined;
    },
    async run(tx, by, { id, team, showSummary }) {
      const channel = await requireChannel(tx, id);
      await requireTeam(tx, team);
      if (channel.team !== team || channel.showSummary !== showSummary) {
        await tx.run(sql`update tenant.channels set team = ${team}, show_summary = ${showSummary} where id = ${id}`);
        await append(tx, by, { type: "channel.scoped", subject: channelUri(id), data: { team, showSummary } });
      }
      return { team, showSummary };
    },
  });
