import { setTimeout as pause } from "node:timers/promises";
import { LEASE_SECONDS, MAX_LOCK_WAIT_SECONDS } from "#core";
import type { Dice } from "./dice.ts";
import { FAULT_KINDS, type Fault, LONG_FAULT_KINDS } from "./history.ts";
import { REPLICAS, type Stage } from "./stage.ts";

const CALLS_BETWEEN_FAULTS = 25;
const LONG_MS = Math.max(LEASE_SECONDS, MAX_LOCK_WAIT_SECONDS) * 1000;

export interface Planned extends Pick<Fault, "kind" | "replica" | "long"> {
  afterMs: number;
  lastsMs: number;
  ending: "success" | "dropped";
}

/** Every kind comes once in each round. */
function inRounds<T>(dice: Dice, kinds: readonly T[], count: number): T[] {
  return Array.from({ length: Math.ceil(count / kinds.length) }, () => dice.shuffled(kinds))
    .flat()
    .slice(0, count);
}

/** `longCount` of the faults are long ones, spread evenly. */
export function planFaults(dice: Dice, count: number, longCount: number): Planned[] {
  const planned = (kind: Fault["kind"], long: boolean): Planned => ({
    kind,
    long,
    replica: kind.endsWith("a replica") ? dice.pick(REPLICAS) : undefined,
    afterMs: dice.int(200, 1_400),
    lastsMs: long ? LONG_MS + dice.int(2_000, 5_000) : dice.int(100, kind.startsWith("restart") ? 600 : 2_500),
    ending: long ? "success" : dice.pick(["success", "dropped"] as const),
  });
  const plan = inRounds(dice, FAULT_KINDS, count - longCount).map((kind) => planned(kind, false));
  for (const [n, kind] of inRounds(dice, LONG_FAULT_KINDS, longCount).entries())
    plan.splice(Math.floor(((n + 0.5) * count) / longCount), 0, planned(kind, true));
  return plan;
}

export async function until(condition: () => unknown, atMostMs: number, everyMs = 20): Promise<void> {
  for (const deadline = Date.now() + atMostMs; Date.now() < deadline && !(await condition()); ) await pause(everyMs);
}

/** Waits for an approved call to reach its service, which holds back its success until `release`. */
async function trapCall(stage: Stage, atMostMs: number): Promise<{ replica?: number; release(): void }> {
  let key: string;
  let release = () => {};
  stage.trap = (caught) => {
    [key, stage.trap] = [caught, undefined];
    return new Promise((resolve) => {
      release = () => resolve("success");
    });
  };
  await until(() => key, atMostMs, 5);
  stage.trap = undefined;
  // The other callers are soon told that it is in progress, and the one who is left has sent it.
  const callers = () => [...stage.inFlight].filter((call) => key && call.key === key);
  await until(() => callers().length <= 1, 2_000, 5);
  return { replica: callers()[0]?.replica, release };
}

/** Waits for an approved call to reach the connector's server, which holds back its answer until `release`. */
async function trapStamp({ connector }: Stage, atMostMs: number): Promise<{ replica?: number; release(): void }> {
  let release: () => void;
  connector.trap = () => {
    connector.trap = undefined;
    return new Promise<void>((resolve) => {
      release = resolve;
    });
  };
  await until(() => release, atMostMs, 5);
  connector.trap = undefined;
  return { release };
}

async function strike(stage: Stage, planned: Planned): Promise<Fault> {
  const { kind, long, lastsMs, ending } = planned;
  const patienceMs = long ? 20_000 : kind.includes("connector") ? 8_000 : 3_000;
  const needsCall = long ? kind !== "stall the upstreams" : /read-only|disk/.test(kind);
  const trap = kind.includes("connector") ? trapStamp : needsCall ? trapCall : undefined;
  const { release = () => {}, replica: sender } = (await trap?.(stage, patienceMs)) ?? {};
  const replica = planned.replica === undefined ? undefined : (sender ?? planned.replica);
  await until(() => [...stage.inFlight].some((call) => (replica ?? call.replica) === call.replica), 2_000, 5);
  const start = Date.now();
  const hadLink = replica !== undefined && stage.connector.isOn(replica);
  const ways: Record<Fault["kind"], () => Promise<unknown>> = {
    "kill a replica": () => stage.kill(replica),
    async "freeze a replica"() {
      const thaw = stage.freeze(replica);
      release();
      await pause(lastsMs).then(thaw);
    },
    "restart Postgres, fast": () => stage.restartPostgres("fast", lastsMs, release),
    "restart Postgres, immediate": () => stage.restartPostgres("immediate", lastsMs, release),
    "make Postgres read-only": () => stage.failWrites("read-only", lastsMs, release),
    "fill Postgres's disk": () => stage.failWrites("full", lastsMs, release),
    "stop Redis": () => stage.stopRedis(lastsMs),
    "flush Redis": () => stage.flushRedis(),
    "kill the connector": () => stage.connector.restart("SIGKILL", lastsMs / 4, release),
    "restart the connector": () => stage.connector.restart("SIGTERM", lastsMs / 4, release),
    async "cut the connector's link"() {
      stage.connector.cut();
      await pause(100).then(release);
    },
    async "stall the upstreams"() {
      const held = () => until(() => stage.stall.caught > 0, patienceMs).then(() => pause(lastsMs, ending));
      stage.stall = { caught: 0, over: Promise.resolve().then(held) };
      await stage.stall.over;
      stage.stall = undefined;
    },
  };
  await ways[kind]();
  return { kind, replica, long, hadLink, start, end: Date.now() };
}

/** Short faults overlap, except those of one target. A long one comes alone, or no caller's patience would do. */
export async function inflict(stage: Stage, plan: Planned[]): Promise<Fault[]> {
  const mending = new Map<unknown, Promise<Fault>>();
  const faults: Promise<Fault>[] = [];
  for (const planned of plan) {
    const target = planned.replica ?? /Postgres|Redis|upstreams|connector/.exec(planned.kind)[0];
    await (planned.long ? Promise.all(faults) : mending.get(target));
    // On a slow machine, faults by the clock alone would leave the load no time to do anything.
    const enough = stage.served + CALLS_BETWEEN_FAULTS;
    await Promise.all([pause(planned.afterMs), until(() => stage.served >= enough, 3_000)]);
    const fault = strike(stage, planned);
    // It is awaited below, or by the target's next fault.
    fault.catch(() => {});
    mending.set(target, fault);
    faults.push(fault);
    if (!planned.long) continue;
    stage.calmSince = Infinity;
    await fault.finally(() => {
      stage.calmSince = Date.now();
    });
  }
  return Promise.all(faults);
}
