import type { Policy } from "#api";
import { channelsServing, rulesNaming } from "#approvals";
import { sql, type Tx } from "#db";
import { losesRenamedTeam, namesTeam } from "#policy";

/** The providers whose policy names a team, and the approval rules that do. */
export interface Uses {
  policies: string[];
  rules: string[];
  /** The channels that show the summaries of its members' requests. */
  channels: string[];
}

const policies = (tx: Tx): Promise<{ name: string; policy: Policy }[]> =>
  tx.all(sql`select name, record -> 'policy' as policy from tenant.providers order by name`);

/** Why a team cannot take a new name yet, if it cannot: a rule that allows or denies it would stop matching. */
export async function obstacleToRenaming(tx: Tx, from: string, to: string): Promise<string | undefined> {
  const losing = (await policies(tx)).filter(({ policy }) => losesRenamedTeam(policy, from, to));
  if (losing.length === 0) return undefined;
  return (
    `The directory now calls it "${to}". It keeps its name until the policy of ${losing.map(({ name }) => name).join(", ")} ` +
    "has the new one beside the old, in each expression."
  );
}

/** A policy can name a team that does not exist yet, so a rename passes both names. */
export async function usesOf(tx: Tx, name: string, newName = name): Promise<Uses> {
  const providers = await policies(tx);
  const naming = providers.filter(({ policy }) => namesTeam(policy, name) || namesTeam(policy, newName));
  const channels = (await channelsServing(tx, name)).filter(({ showSummary }) => showSummary);
  return {
    policies: naming.map((provider) => provider.name),
    rules: await rulesNaming(tx, name),
    channels: channels.map((channel) => channel.name),
  };
}
