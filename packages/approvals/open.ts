import { randomUUID } from "node:crypto";
import { digestOf, MAX_OPEN_REQUESTS_PER_MEMBER, type Permission, type Principal, Refusal } from "#core";
import { enqueue, NOTHING, type Sql, sql, type Tx } from "#db";
import { append, chainLength, type WriteTx } from "#ledger";
import {
  type Approval,
  approvalUri,
  columnsIn,
  IS_OPEN,
  type MotionPlace,
  type Request,
  selectApprovals,
} from "./approval.ts";
import { EXPIRY_JOB } from "./close.ts";
import { DUAL_CONTROL_RULE, WAY_BACK } from "./dual-control.ts";
import { approversOf, ruleOf } from "./rules.ts";

/** One member's call of one command with one validated input. */
export interface Call {
  by: Principal;
  command: string;
  permission: Permission;
  definition: object;
  input: Record<string, unknown>;
  motion?: MotionPlace | undefined;
}

/** What a call would act on, as things stand. */
export interface Subject {
  /** One line for the reviewer, written by code. */
  title: string;
  /** Goes into the digest. */
  facts: Record<string, unknown>;
  /** URIs whose change voids the request. */
  watches: string[];
  /** Members who may not approve, whatever the rule says. */
  barred: string[];
}

export function requestOf({ by, command, definition, input, motion }: Call, subject: Subject): Request {
  const parties = { tenant: by.tenantId, requester: by.memberId };
  return {
    ...parties,
    command,
    definition: digestOf(definition),
    input,
    subject: subject.facts,
    ...(motion && { motion }),
  };
}

/** The same input from another step, or from a person, is another call. */
const inputDigestOf = ({ input, motion }: Call): string => digestOf(motion ? [input, motion] : input);

async function latest(tx: Tx, call: Call, condition: Sql): Promise<Approval | undefined> {
  const { by, command } = call;
  const [approval] = await selectApprovals(
    tx,
    sql`
    where requester_id = ${by.memberId} and command = ${command} and input_digest = ${inputDigestOf(call)} ${condition}
    order by ledger_seq desc limit 1`,
  );
  return approval;
}

/** A call that went outside is a repeat only while the command leads to the same `target`. */
export function findRepeat(
  tx: Tx,
  call: Call,
  withinSeconds: number | "always",
  target?: string,
): Promise<Approval | undefined> {
  const recent =
    withinSeconds === "always" || call.motion
      ? NOTHING
      : sql`and closed_at > clock_timestamp() - make_interval(secs => ${withinSeconds})`;
  return latest(tx, call, sql`and state = 'done' ${recent} and definition ->> 'target' is not distinct from ${target}`);
}

/** Includes a request that is past its deadline and not yet recorded as expired. */
export function findOpen(tx: Tx, call: Call): Promise<Approval | undefined> {
  return latest(tx, call, sql`and ${IS_OPEN}`);
}

/** A rejection stands for its digest until the requester asks again in person. */
export async function findStandingRejection(tx: Tx, call: Call, digest: string): Promise<Approval | undefined> {
  const approval = await latest(tx, call, sql`and digest = ${digest}`);
  return approval?.state === "rejected" ? approval : undefined;
}

async function checkOpenCount(tx: WriteTx, by: Principal): Promise<void> {
  const { count } = await tx.one<{ count: number }>(sql`
    select count(*) from tenant.approvals where requester_id = ${by.memberId} and ${IS_OPEN} and expires_at > ${tx.now}`);
  if (count >= MAX_OPEN_REQUESTS_PER_MEMBER) {
    throw new Refusal(
      "rate_limited",
      `You have ${count} open requests, which is the limit. Withdraw one, or wait for decisions.`,
    );
  }
}

export async function openRequest(tx: WriteTx, call: Call, ruleName: string, subject: Subject): Promise<Approval> {
  const { by, command } = call;
  await checkOpenCount(tx, by);
  const rule = await ruleOf(tx, ruleName);
  const barred = rule.requesterMayApprove ? subject.barred : [...subject.barred, by.memberId];
  const eligible = (await approversOf(tx, ruleName, rule, by.memberId)).filter((id) => !barred.includes(id));
  // A reviewer made later could not decide this request, so it would only wait to expire.
  if (eligible.length < rule.quorum) {
    throw new Refusal(
      "policy_denied",
      `Nothing ran. This needs ${rule.quorum} reviewer(s) who had no part in it, and there are ${eligible.length}. ` +
        (ruleName === DUAL_CONTROL_RULE
          ? `Another admin may be able to ask for it, or to have a reviewer added. If none can: ${WAY_BACK}`
          : "Ask an admin to add a reviewer or change the rule, then call again."),
    );
  }
  const request = requestOf(call, subject);
  const digest = digestOf(request);
  const expiresAt = new Date(tx.now.getTime() + rule.expiresInSeconds * 1000);
  const approval = await tx.one<Approval>(sql`
    insert into tenant.approvals (id, state, command, requester_id, client, title, request, definition, digest,
      input_digest, permission, rule_name, rule, eligible, watches, created_at, expires_at, ledger_seq)
    values (${randomUUID()}, 'pending', ${command}, ${by.memberId}, ${{ id: by.client.id, name: by.client.name }},
      ${subject.title}, ${request}, ${call.definition}, ${digest}, ${inputDigestOf(call)},
      ${call.permission}, ${ruleName}, ${rule}, ${eligible},
      ${subject.watches}, ${tx.now}, ${expiresAt}, ${chainLength(tx) + 1})
    returning ${columnsIn(tx)}`);
  await append(tx, by, {
    type: "approval.opened",
    subject: approvalUri(approval.id),
    data: { command, digest, rule, eligible },
  });
  await enqueue(tx, EXPIRY_JOB, approval.id, { runAt: expiresAt });
  return approval;
}
