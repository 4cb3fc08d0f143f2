import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { type Effect, FAULT_KINDS, type Fault, type History, ODD_ANSWERS, type TenantHistory } from "./history.ts";
import { discarded, doubted, misinformed, misrecorded } from "./outcomes.ts";

// Each check is a pure function of the history, and gives what it found wrong.

const SPENT = ["running", "done", "failed", "unknown"];

function isApproved({ key, at, approvalId }: Effect, { approvals, decisions, ledger }: TenantHistory): boolean {
  return approvals.some(({ id, key: approvedKey, state }) => {
    if (approvedKey !== key || (approvalId ?? id) !== id || !SPENT.includes(state)) return false;
    const own = decisions.filter((one) => one.approvalId === id);
    const before = ledger.filter((entry) => entry.subject.endsWith(id) && Date.parse(entry.at) <= at);
    return (
      own.some(({ decision, sentAt }) => decision === "approve" && sentAt <= at) &&
      !own.some(({ decision, acknowledged }) => decision !== "approve" && acknowledged) &&
      /approval\.approved.*approval\.(running|done)/.test(before.map(({ type }) => type).join())
    );
  });
}

const unapproved = (tenant: TenantHistory): string[] =>
  tenant.effects
    .filter((effect) => effect.kind !== "ungated" && !isApproved(effect, tenant))
    .map(({ key }) => `${key} ran without a valid approval`);

function repeated({ effects }: TenantHistory): string[] {
  const first = new Map(effects.toReversed().map((effect) => [effect.key, effect]));
  return effects
    .filter((effect, index) => effects.indexOf(first.get(effect.key)) !== index)
    .map(
      ({ key, at }) => `${key} ran again, ${at - first.get(key).at} ms after "${first.get(key).answer ?? "success"}"`,
    );
}

function lost({ acknowledged, stored }: TenantHistory): string[] {
  const kept = new Set(stored);
  return acknowledged.filter((fact) => !kept.has(fact)).map((fact) => `${fact} was acknowledged and is gone`);
}

export const hashOf = (body: object): string => createHash("sha256").update(canonicalize(body)).digest("hex");

function torn({ ledger, heads, verified }: TenantHistory): string[] {
  const fits = ({ hash, ...body }, index: number): boolean =>
    body.seq === index + 1 && body.prev === (ledger[index - 1]?.hash ?? "0".repeat(64)) && hash === hashOf(body);
  return [
    ...ledger.filter((entry, index) => !fits(entry, index)).map(({ seq }) => `entry ${seq} does not fit its chain`),
    ...heads.filter(({ seq, hash }) => ledger[seq - 1]?.hash !== hash).map(({ seq }) => `head ${seq} left the chain`),
    ...(heads.at(-1)?.seq === ledger.length ? [] : ["the chain does not end at its head"]),
    ...(verified ? [] : ["the ledger does not verify"]),
  ];
}

function leaked(tenant: TenantHistory, { tenants }: History): string[] {
  const foreign = tenants.filter((other) => other !== tenant).flatMap(({ marks }) => marks);
  return [...tenant.calls.map(({ answer }) => answer), ...tenant.received]
    .filter((text) => foreign.some((mark) => text.includes(mark)))
    .map((text) => `${tenant.marks[0]} was given ${text.slice(0, 200)}`);
}

const untold = ({ sightings }: TenantHistory): string[] =>
  sightings
    .filter(({ seen, version }) => seen < version)
    .map(({ subscriber, uri, seen, version }) => `${subscriber} stayed at version ${seen} of ${uri}, not ${version}`);

const CHECKS = { unapproved, repeated, lost, torn, leaked, untold, misinformed, misrecorded, doubted, discarded };

/** The checks that failed, each with its findings. */
export function check(history: History): Partial<Record<keyof typeof CHECKS, string[]>> {
  const results = Object.entries(CHECKS).map(([name, find]) => [
    name,
    history.tenants.flatMap((tenant) => find(tenant, history)),
  ]);
  return Object.fromEntries(results.filter(([, found]) => found.length > 0));
}

const failsWrites = ({ kind }: Fault): boolean => kind === "make Postgres read-only" || kind === "fill Postgres's disk";

/** Whether a fault broke a call that had been sent before it, or came between an approved call and its record. */
export function hitWork(fault: Fault, { tenants }: History): boolean {
  const { kind, replica, long, start, end } = fault;
  const approved = tenants.flatMap(({ effects }) => effects).filter((effect) => effect.kind in ODD_ANSWERS);
  if (kind.includes("connector"))
    return tenants
      .flatMap(({ effects }) => effects)
      .some((effect) => effect.kind === "connector" && effect.at <= start && effect.answeredAt >= start);
  if (kind === "stall the upstreams") return approved.some(({ at }) => at >= start && at <= end);
  if (long || failsWrites(fault)) return approved.some(({ answeredAt }) => answeredAt >= start && answeredAt <= end);
  const struck = tenants
    .flatMap(({ calls }) => calls)
    .filter((call) => call.start <= start && call.end >= start && (replica ?? call.replica) === call.replica);
  if (kind === "freeze a replica") return struck.some((call) => call.end >= end);
  if (kind === "kill a replica") return struck.some(({ outcome }) => outcome === "lost");
  return kind.includes("Postgres") && struck.some(({ outcome }) => outcome === "unavailable");
}

/** What the load has yet to do for the checks to mean something. */
export function missingWork({ tenants }: History): string[] {
  const all = tenants.flatMap(({ effects }) => effects);
  const unanswered = Object.entries(ODD_ANSWERS).flatMap(([kind, answers]) =>
    ["success", ...answers]
      .filter((answer) => !all.some((effect) => effect.kind === kind && effect.answer === answer))
      .map((answer) => `no ${kind} call was answered "${answer}"`),
  );
  const undone = tenants.flatMap(({ marks: [name], effects, decisions, sightings, acknowledged, calls }) => {
    const done = {
      ...Object.fromEntries(
        ["openapi", "mcp", "filing", "motion"].map((kind) => [
          `${kind} effect`,
          effects.some((one) => one.kind === kind),
        ]),
      ),
      rejection: decisions.some(({ decision, acknowledged }) => decision === "reject" && acknowledged),
      "acknowledged write": acknowledged.length > 0,
      sighting: sightings.length > 0,
      "answer with its own data": calls.some(({ answer }) => answer.includes(name)),
    };
    return Object.keys(done).flatMap((what) => (done[what] ? [] : [`${name} had no ${what}`]));
  });
  const unlinked = all.some(({ kind }) => kind === "connector") ? [] : ["no call went through the connector"];
  return [...undone, ...unanswered, ...unlinked];
}

/** Why a run proves nothing, or went wrong in a way that the checks do not see. */
export function shortcomings(history: History): string[] {
  const { tenants, faults, exits } = history;
  const broken = tenants
    .flatMap(({ calls }) => calls)
    .filter((call) => call.outcome === "broken" || call.outcome === "error");
  return [
    ...missingWork(history),
    ...FAULT_KINDS.filter((kind) => !faults.some((fault) => fault.kind === kind)).map((kind) => `never did: ${kind}`),
    ...(faults.some((fault) => hitWork(fault, history)) ? [] : ["no fault hit work in flight"]),
    ...broken.map(({ what, answer }) => `${what} broke: ${answer.slice(0, 200)}`),
    ...exits,
  ];
}
