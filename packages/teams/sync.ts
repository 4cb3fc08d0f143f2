// SCIM and the identity provider never write to a team. They say what it should be, and this file alone makes it so,
// through the gate if dual control is on and a policy or a rule names the team.
import type { Group } from "#api";
import {
  type Approval,
  type Call,
  DUAL_CONTROL_RULE,
  DUAL_CONTROL_URI,
  dualControlIsOn,
  groupUri,
  MEMBERS_OF_G,
  openRequests,
  type Subject,
  voidRequests,
} from "#approvals";
import { type Actor, Refusal, SYSTEM } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { directoryRequester, knownPeople, LINKS, scimTokenMakers } from "#identity";
import { passGate } from "#invoke";
import type { WriteTx } from "#ledger";
import { applyChange, inWords, isPartOf, type TeamChange } from "./change.ts";
import { obstacleToRenaming, type Uses, usesOf } from "./named.ts";

export const SYNC_COMMAND = "sync_team";

const DEFINITION = {
  name: SYNC_COMMAND,
  effect: "write",
  destination: "countersign",
  description:
    "Brings a team in line with the directory that fills it. It takes effect as soon as it is approved. " +
    "What the directory changes meanwhile comes in the next request.",
};

interface Followed extends Pick<Group, "name" | "source" | "members" | "waiting"> {
  follows: string;
  wanted: string[];
  /** Null if its SCIM group was deleted. */
  wantedName: string | null;
}

const linkedIn = (group: Sql): Sql => sql`select member_id from ${LINKS} where ${group} = any(groups)`;

/** The members whom the identity provider last listed in one of its groups. */
export async function membersByGroup(tx: Tx, group: string): Promise<string[]> {
  const members = await tx.all<{ id: string }>(sql`
    select id from tenant.members where removed_at is null and id in (${linkedIn(sql`${group}`)}) order by id`);
  return members.map(({ id }) => id);
}

/** The teams `g`, with their SCIM groups `s`, that meet a condition and differ from their source, or did. */
function outOfStep(tx: Tx, condition: Sql): Promise<Followed[]> {
  // A member whom SCIM has not written to has no row, and is the SCIM user of the same id.
  return tx.all(sql`
    with teams as materialized (
      select g.name, source, follows, waiting, ${MEMBERS_OF_G} as members,
        array(select id::text from tenant.members where removed_at is null and id in (
          select coalesce(u.member_id, id) from unnest(s.users) id left join tenant.scim_users u using (id)
          union all ${linkedIn(sql`g.follows`)} and source = 'identity_provider') order by id) as wanted,
        case when source <> 'scim' or exists (select from tenant.groups where name = s.name) then g.name
          else s.name end as wanted_name
      from tenant.groups g left join tenant.scim_groups s on source = 'scim' and s.id::text = follows
      where source <> 'manual' and ${condition})
    select * from teams where members <> wanted or name is distinct from wanted_name or waiting is not null
    order by name`);
}

function changeOf({ name, members, wanted, wantedName }: Followed): TeamChange {
  const [has, wants] = [new Set(members), new Set(wanted)];
  return {
    group: name,
    add: wanted.filter((id) => !has.has(id)),
    remove: members.filter((id) => !wants.has(id)),
    ...(wantedName === null ? { delete: true } : wantedName !== name && { renameTo: wantedName }),
  };
}

async function subjectOf(tx: Tx, team: Followed, change: TeamChange, uses: Uses): Promise<Subject> {
  const { add, remove, renameTo } = change;
  const addresses = async (ids: string[]): Promise<string[]> =>
    (await knownPeople(tx, ids)).map(({ email }) => email).sort();
  const isScim = team.source === "scim";
  // A policy may deny a team, so leaving one can be a gain too.
  const gainers = [...add, ...(uses.policies.length === 0 ? [] : renameTo ? team.members : remove)];
  return {
    title: `Change the team ${team.name} as ${isScim ? "the directory" : "the identity provider"} says: ${inWords(change)}`,
    facts: { added: await addresses(add), removed: await addresses(remove) },
    atOpening: {
      namedByPoliciesOf: uses.policies,
      namedByRules: uses.rules,
      ...(uses.channels.length > 0 && { summariesShownIn: uses.channels }),
    },
    watches: [DUAL_CONTROL_URI, groupUri(team.name)],
    barred: [...gainers, ...(isScim ? await scimTokenMakers(tx) : [])],
  };
}

/** Makes the change if it is approved. Otherwise finds or opens its request, and says why the team waits. */
async function askFor(tx: WriteTx, team: Followed, change: TeamChange, uses: Uses): Promise<Group["waiting"]> {
  const by = await directoryRequester(tx);
  const call: Call = { by, command: SYNC_COMMAND, permission: "read", definition: DEFINITION, input: change };
  const subject = await subjectOf(tx, team, change, uses);
  let hasBegun = false;
  async function run(): Promise<{ name: string }> {
    hasBegun = true;
    await applyChange(tx, by, change);
    return { name: change.renameTo ?? change.group };
  }
  try {
    const gate = { ruleName: DUAL_CONTROL_RULE, repeatSeconds: 0, secrets: [], subject: async () => subject, run };
    const result = await passGate(tx, gate, call);
    if (result.ran) return null;
    const { id: approvalId, state } = result.approval;
    return { approvalId, reason: `${state === "rejected" ? "Rejected" : "Waits for approval"}: ${inWords(change)}.` };
  } catch (error) {
    // Too few reviewers, or too many open requests. It is asked for again when either may have changed.
    if (hasBegun || !(error instanceof Refusal)) throw error;
    return { reason: `Cannot be asked for yet: ${inWords(change)}. ${error.message}` };
  }
}

/** Says whether an approved change was made, after which more may be due. */
async function syncTeam(tx: WriteTx, by: Actor, team: Followed): Promise<boolean> {
  const obstacle =
    team.wantedName && team.wantedName !== team.name && (await obstacleToRenaming(tx, team.name, team.wantedName));
  const change = changeOf(obstacle ? { ...team, wantedName: team.name } : team);
  const isDue = inWords(change) !== "";
  const uses = isDue && (await dualControlIsOn(tx)) && (await usesOf(tx, team.name, change.renameTo));
  // Whoever joins a channel's team has the summaries of their requests shown there.
  const isHeld =
    uses && uses.policies.length + uses.rules.length + (change.add.length > 0 ? uses.channels.length : 0) > 0;
  const open: Approval[] = team.waiting ? await openRequests(tx, { watching: groupUri(team.name) }) : [];
  const request = open.find(({ command }) => command === SYNC_COMMAND);
  // A team has one request at a time, which stays as its reviewers saw it for as long as all of it is still wanted.
  const asked = request?.request.input as TeamChange | undefined;
  const kept = isHeld && asked && isPartOf(asked, change) ? asked : undefined;
  if (request && !kept) {
    const reason = isDue && !isHeld ? "This change needs no approval any more." : "The directory has changed since.";
    await voidRequests(tx, SYSTEM, { id: request.id }, reason);
  }
  const held = isHeld ? await askFor(tx, team, kept ?? change, uses) : null;
  const waiting = obstacle ? { ...held, reason: `${held?.reason ?? ""} ${obstacle}`.trim() } : held;
  if (isDue && !isHeld) await applyChange(tx, by, change);
  if (waiting || team.waiting) {
    await tx.run(sql`
      update tenant.groups set waiting = ${waiting} where source = ${team.source} and follows = ${team.follows}
        and (source = 'scim' or name = ${team.name})`);
  }
  return isHeld && !held;
}

/** Brings teams in line with their sources: all, or the teams `g` with the SCIM groups `s` that meet a condition. */
export async function syncTeams(tx: WriteTx, by: Actor, condition: Sql = sql`true`): Promise<void> {
  let isMoreDue = false;
  for (const team of await outOfStep(tx, condition)) isMoreDue = (await syncTeam(tx, by, team)) || isMoreDue;
  if (isMoreDue) await syncTeams(tx, by, condition);
}
