import { LEASE_SECONDS } from "#core";
import { type Answer, type Effect, type Fault, type History, type TenantHistory, VERDICTS } from "./history.ts";

// These checks hold three accounts of each call against each other: the caller's, the service's and the request's.

/** From an answer, or the end of a fault, until a busy replica has recorded the outcome. It retries every 2 seconds. */
const RECORDING_MS = 3_000;
/** A lease is renewed four times in its length, so it outlives any shorter interruption. */
const LEASE_LEFT_MS = LEASE_SECONDS * 750;
/** A signal takes a moment to arrive, and a request that a killed replica had sent takes one too. */
const IN_TRANSIT_MS = 500;

/** All that is known of one request. */
function accountOf(request: TenantHistory["approvals"][number], { ledger, effects, calls }: TenantHistory) {
  const entries = ledger.filter(({ subject }) => subject.endsWith(request.id));
  const timeOf = (type: string) => Date.parse(entries.findLast((entry) => entry.type === `approval.${type}`)?.at);
  const effect = effects.find(({ key }) => key === request.key);
  return {
    ...request,
    effect,
    verdict: effect && verdictOf(effect.answer),
    calls: calls.filter(({ key }) => key === request.key),
    // Each is NaN if it never happened.
    claimedAt: timeOf("running"),
    lostAt: timeOf("unknown"),
    resolvedAt: timeOf("resolved"),
  };
}
type Account = ReturnType<typeof accountOf>;

/** An effect inside Postgres has no answer, and is done. */
const verdictOf = (answer: Answer = "success") => VERDICTS[answer];

/** The requests that the load made, and whose approval was spent. */
const spent = (tenant: TenantHistory): Account[] =>
  tenant.approvals
    .filter(({ key, state }) => key && ["running", "done", "failed", "unknown"].includes(state))
    .map((request) => accountOf(request, tenant));

/** A frozen replica may hold the tenant's lock, and so stop the others' writes too. */
const stopsWrites = ({ kind }: Fault): boolean => kind.includes("Postgres") || kind === "freeze a replica";

/** A connector that is told to stop finishes its calls, so that cuts none. A restart of Postgres may lose a relayed message. */
const cutsLink = ({ kind, hadLink, long }: Fault): boolean =>
  kind === "kill the connector" ||
  kind === "cut the connector's link" ||
  kind.startsWith("restart Postgres") ||
  Boolean(kind === "kill a replica" && hadLink) ||
  Boolean(long && kind !== "stall the upstreams");

/** What the faults did to a call between its claim and the time by which its outcome could have been recorded. */
function harmTo({ claimedAt, effect, calls, isConnectors }: Account, faults: Fault[]) {
  // A motion's call is made by a job, on a replica that no client sees.
  const callers = calls.filter(({ start, end }) => start <= claimedAt && end >= claimedAt - IN_TRANSIT_MS);
  const isOwn = ({ replica }: Fault) => calls.length === 0 || callers.some((call) => call.replica === replica);
  let recordedBy = (effect?.answeredAt ?? effect?.at ?? claimedAt) + RECORDING_MS;
  let stoppedMs = 0;
  const harm = { killed: false, frozen: false, cut: false };
  for (const fault of faults.toSorted((one, other) => one.start - other.start)) {
    if (!(fault.start <= recordedBy && fault.end >= claimedAt)) continue;
    if (fault.kind === "kill a replica") harm.killed ||= isOwn(fault) && fault.start >= claimedAt - IN_TRANSIT_MS;
    if (isConnectors && cutsLink(fault)) harm.cut = true;
    if (!stopsWrites(fault)) continue;
    harm.frozen ||= fault.kind === "freeze a replica" && isOwn(fault);
    stoppedMs += fault.end - Math.max(fault.start, claimedAt);
    recordedBy = Math.max(recordedBy, fault.end + RECORDING_MS);
  }
  return { ...harm, leaseEnded: stoppedMs + RECORDING_MS >= LEASE_LEFT_MS };
}

/** A request's state says something else than the service did. */
export function misrecorded(tenant: TenantHistory): string[] {
  return spent(tenant).flatMap(({ key, state, effect, verdict, claimedAt, resolvedAt }) => {
    const seen = effect ? `the service acted and answered "${effect.answer}"` : "nothing reached the service";
    const fits = {
      // A reviewer who looks at the service says `done` whatever it answered.
      done: effect && (verdict === "done" || resolvedAt >= effect.at),
      // One who looked before a delayed call arrived says `failed`, and only a success corrects that.
      failed: !effect || verdict === "failed" || (verdict === "unknown" && resolvedAt < effect.at + RECORDING_MS),
      running: claimedAt > 0,
      unknown: claimedAt > 0,
    };
    return fits[state] ? [] : [`${key} is ${state}, but ${seen}`];
  });
}

/** A request was `unknown` at some time, though its service answered plainly and no fault cut the call. */
export function doubted(tenant: TenantHistory, { faults }: History): string[] {
  return spent(tenant).flatMap((account) => {
    const { key, state, effect, verdict, calls, lostAt, resolvedAt } = account;
    const wasUnknown =
      ["running", "unknown"].includes(state) ||
      lostAt > 0 ||
      resolvedAt > 0 ||
      calls.some(({ told }) => told === "unknown");
    if (!wasUnknown || verdict === "unknown") return [];
    const { killed, cut, frozen, leaseEnded } = harmTo(account, faults);
    // A replica that thaws may write to a connection that the service has closed meanwhile.
    return killed || cut || leaseEnded || (frozen && !effect) ? [] : [`${key} was unknown, and no fault had cut it`];
  });
}

/** A replica had the service's answer, lived on, and never recorded it. */
export function discarded(tenant: TenantHistory, { faults }: History): string[] {
  return spent(tenant)
    .filter(({ effect, verdict, hasResult }) => effect?.answer && verdict !== "unknown" && !hasResult)
    .filter((account) => {
      const { killed, cut } = harmTo(account, faults);
      return !killed && !cut;
    })
    .map(({ key }) => `the answer to ${key} was not kept`);
}

/** Of the calls that were under way when the service acted, one made it act, and must have heard what came of that. */
function senderWasTold({ key, at, answer }: Effect, { calls }: TenantHistory): boolean {
  const own = calls.filter((call) => call.key === key);
  return (
    own.length === 0 ||
    own.some(({ start, end, outcome, told }) =>
      outcome === "lost"
        ? start <= at && end >= at - RECORDING_MS
        : start <= at && end >= at && told === verdictOf(answer),
    )
  );
}

/** A caller was told something else than happened. */
export function misinformed(tenant: TenantHistory, { faults }: History): string[] {
  const requests = spent(tenant);
  // The answer of a server whose link was cut never came, and its caller can only be told so.
  const wasCut = ({ key }: Effect) =>
    requests.some(
      (one) => one.key === key && harmTo(one, faults).cut && one.calls.some(({ told }) => told === "unknown"),
    );
  const wrong = tenant.calls.filter(({ key, told, end }) => {
    if (!told) return false;
    const request = requests.find((one) => one.key === key);
    if (told === "unknown") return !request;
    const effect = tenant.effects.find((one) => one.key === key && one.at <= end);
    if (!effect) return true;
    const verdict = verdictOf(effect.answer);
    return told === "failed" ? verdict !== "failed" : verdict !== "done" && !(request?.resolvedAt <= end);
  });
  return [
    ...wrong.map(({ key, told }) => `a caller was told that ${key} is ${told}`),
    ...tenant.effects
      .filter((effect) => effect.answer && !senderWasTold(effect, tenant) && !wasCut(effect))
      .map(({ key, answer }) => `no caller of ${key} was told what "${answer}" means`),
  ];
}
