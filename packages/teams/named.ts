import type { Policy } from "#api";
import { channelsServing, rulesNaming } from "#approvals";
import { sql, type Tx } from "#db";
import { namesTeam } from "#policy";

/** The providers whose policy names a team, and the approval rules that do. */
export interface Uses {
  policies: string[];
  rules: string[];
  /** The channels that show the summaries of its members' requests. */
  channels: string[];
}

/** A policy can name a team that does not exist yet, so a rename passes both names. */
export async function usesOf(tx: Tx, name: string, newName = name): Promise<Uses> {
  const providers = await tx.all<{ name: string; policy: Policy }>(
    sql`select name, record -> 'policy' as policy from tenant.providers order by name`,
  );
  const naming = providers.filter(({ policy }) => namesTeam(policy, name) || namesTeam(policy, newName));
  const channels = (await channelsServing(tx, name)).filter(({ showSummary }) => showSummary);
  return {
    policies: naming.map((provider) => provider.name),
    rules: await rulesNaming(tx, name),
    channels: channels.map((channel) => channel.name),
  };
}
