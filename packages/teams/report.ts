import { z } from "zod";
import type { AccessFilter, AccessRow, PolicyRule } from "#api";
import { findGroup } from "#approvals";
import type { Catalog, Command } from "#catalog";
import {
  can,
  isServiceAddress,
  isSetUpAccount,
  type Page,
  type PageRequest,
  type Principal,
  Refusal,
  readCursor,
  writeCursor,
} from "#core";
import { membersWithGroups } from "#identity";
import { policyOf } from "#invoke";
import { csvHeading, csvLines, type Ledger } from "#ledger";
import type { Member, PolicyEvaluator, Target } from "#policy";
import { inTurn } from "#threads";

type Terms = Pick<AccessRow, "command" | "provider" | "effect" | "approval" | "allowedBy" | "dependsOn">;

/** The report, a member's or a team's rows at a time. Nothing is worked out until it is asked for. */
export type AccessReport = (() => Promise<AccessRow[]>)[];

const mayRefuse = ({ require, hideFields, maxRows, maxWritesPerHour }: PolicyRule, { effect }: Command): boolean =>
  Boolean(require || hideFields?.length || maxRows) || (maxWritesPerHour !== undefined && effect !== "read");

function termsOf(command: Command, rules: PolicyRule[]): Terms {
  const { name, provider, effect } = command;
  return {
    ...{ command: name, provider, effect },
    approval: effect === "consequential" ? "always" : rules.some((rule) => rule.approvalWhen) ? "depends" : "never",
    allowedBy: rules.filter(({ access }) => access === "allow").map((rule) => rule.name),
    dependsOn: rules.filter((rule) => mayRefuse(rule, command)).map((rule) => rule.name),
  };
}

/** One policy's commands, and what is known of each kind of member. */
interface Governed {
  commands: Command[];
  targets: Target[];
  known: Map<string, Terms[]>;
}

/** Gives what a member can call. A policy is asked once for all members whom it cannot tell apart. */
async function judgeOf(by: Principal, commands: Command[]): Promise<(member: Member) => Promise<Terms[]>> {
  const builtIn: Command[] = [];
  const governed = new Map<PolicyEvaluator, Governed>();
  for (const command of commands) {
    const policy = await policyOf(by, command);
    if (policy === "none") builtIn.push(command);
    else if (policy) {
      const group: Governed = governed.get(policy.evaluator) ?? { commands: [], targets: [], known: new Map() };
      governed.set(policy.evaluator, group);
      group.commands.push(command);
      group.targets.push(policy.target);
    }
  }
  return async (member) => {
    const mayRun = (command: Command): boolean => can(member, command.permission) && !isSetUpAccount(member);
    const lists = [builtIn.filter(mayRun).map((command) => termsOf(command, []))];
    for (const [evaluator, { commands, targets, known }] of governed) {
      const key = `${member.roles} ${evaluator.likenessOf(member)}`;
      if (!known.has(key)) {
        const applying = await evaluator.applying(member, targets);
        const terms = commands.flatMap((command, at) => {
          const rules = applying[at];
          return rules && mayRun(command) ? [termsOf(command, rules)] : [];
        });
        known.set(key, terms);
      }
      lists.push(known.get(key) ?? []);
    }
    return inTurn(by.tenantId, () => lists.flat());
  };
}

/** Who can call which of the commands that hosts are offered, by today's roles, teams and policies. */
export async function reportAccess(
  { ledger, catalog }: { ledger: Ledger; catalog: Catalog },
  by: Principal,
  { by: unit, member: named, group, command, provider }: AccessFilter,
): Promise<AccessReport> {
  const everyone = await ledger.read(by.tenantId, membersWithGroups);
  const members = everyone.filter(
    ({ memberId, email }) => !named || named === memberId || named.toLowerCase() === email,
  );
  if (members.length === 0) throw new Refusal("not_found", "There is no such member.");
  const commands = (await catalog.allCommands(by)).filter(
    (one) =>
      one.forHosts &&
      !one.heldBack &&
      (command ?? one.name) === one.name &&
      (provider ?? one.provider) === one.provider,
  );
  // An empty report reads as "nobody can", which a slip of the keyboard must not give.
  if (group && !(await ledger.read(by.tenantId, (tx) => findGroup(tx, group))))
    throw new Refusal("not_found", "There is no such team.");
  if (commands.length === 0) throw new Refusal("not_found", "Hosts are offered no command of that name or provider.");
  const judge = await judgeOf(by, commands);
  const inTeam = (name: string): Member[] => members.filter(({ groups }) => groups.includes(name));

  async function rowsOfMember(member: Member): Promise<AccessRow[]> {
    const { memberId: id, name, email } = member;
    const who = { member: { id, name, email }, groups: [...member.groups], members: 1, outOf: 1 };
    return (await judge(member)).map((terms) => ({ ...who, ...terms }));
  }

  /** A command has a row for each set of terms on which some of the team can call it. */
  async function rowsOfTeam(name: string): Promise<AccessRow[]> {
    const team = inTeam(name);
    const counts = new Map<Terms, number>();
    for (const member of team) for (const terms of await judge(member)) counts.set(terms, (counts.get(terms) ?? 0) + 1);
    const rows = new Map<string, AccessRow>();
    for (const [terms, count] of counts) {
      const key = JSON.stringify(terms);
      const members = count + (rows.get(key)?.members ?? 0);
      rows.set(key, { member: null, groups: [name], members, outOf: team.length, ...terms });
    }
    return [...rows.values()].sort((one, other) => one.command.localeCompare(other.command, "en"));
  }

  if (unit === "member") return (group ? inTeam(group) : members).map((member) => () => rowsOfMember(member));
  const teams = group ? [group] : [...new Set(members.flatMap(({ groups }) => groups))].sort();
  return teams.map((name) => () => rowsOfTeam(name));
}

export async function accessPage(
  by: Principal,
  report: AccessReport,
  { cursor, limit }: PageRequest,
): Promise<Page<AccessRow>> {
  const list = `${by.tenantId}/access`;
  let [part, skipped] = readCursor(list, cursor, z.tuple([z.int().min(0), z.int().min(0)])) ?? [0, 0];
  const items: AccessRow[] = [];
  for (let rowsOf = report[part]; rowsOf; rowsOf = report[++part], skipped = 0) {
    const rows = (await rowsOf()).slice(skipped);
    const room = limit - items.length;
    items.push(...rows.slice(0, room));
    if (rows.length > room) return { items, nextCursor: writeCursor(list, [part, skipped + room]) };
  }
  return { items, nextCursor: null };
}

const COLUMNS =
  "member_id name email teams members out_of command provider effect approval allowed_by depends_on".split(" ");

function cellsOf({
  member,
  groups,
  members,
  outOf,
  command,
  provider,
  effect,
  approval,
  ...rules
}: AccessRow): unknown[] {
  const email = member && !isServiceAddress(member.email) ? member.email : "";
  const who = [member?.id, member?.name, email, groups.join("; "), members, outOf];
  return [...who, command, provider, effect, approval, rules.allowedBy.join("; "), rules.dependsOn.join("; ")];
}

export async function* accessAsCsv(report: AccessReport): AsyncGenerator<string> {
  yield csvHeading(COLUMNS);
  for (const rowsOf of report) {
    const rows = await rowsOf();
    if (rows.length > 0) yield csvLines(rows.map(cellsOf));
  }
}
