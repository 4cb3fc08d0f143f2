import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Piscina } from "piscina";
import {
  DEFAULT_THREADS,
  MAX_THREAD_HEAP_MIB,
  MAX_THREAD_WAIT_SECONDS,
  MAX_THREAD_WAITERS,
  MAX_THREADS,
  type Release,
  Shares,
  THREAD_IDLE_SECONDS,
} from "#core";
import { parseInPieces } from "./parse.ts";
import { encodeInPieces, stringifyInPieces } from "./pieces.ts";

/** JSON that many tasks read. A thread keeps what it made of it, and a large one is not copied to get there. */
export interface Parcel {
  id: string;
  json: string | Uint8Array;
}

export interface Order {
  tenantId: string;
  task: string;
  json: string;
  parcels: Record<string, Parcel>;
}

export type Delivery = { json: string } | { failure: string };

/** A task threw, or ran out of time or memory. */
export class TaskFailed extends Error {}

export const THREAD_SHARES = {
  total: MAX_THREADS,
  waitMs: MAX_THREAD_WAIT_SECONDS * 1000,
  maxWaiting: MAX_THREAD_WAITERS,
  using: "too many costly rules, schemas or expressions being worked out",
};

let shares = new Shares({ ...THREAD_SHARES, shareOf: () => DEFAULT_THREADS });
let pool: Promise<Piscina<Order, Delivery>> | undefined;

/** Divides the process's threads by these shares from now on. */
export function shareThreads(given: Shares): void {
  shares = given;
}

const parcels = new WeakMap<object, Promise<Parcel>>();

async function pack(tenantId: string, value: object): Promise<Parcel> {
  const encoded = await encodeInPieces(tenantId, value);
  if (typeof encoded === "string") return { id: randomUUID(), json: encoded };
  const json = new Uint8Array(new SharedArrayBuffer(encoded.length));
  json.set(encoded);
  return { id: randomUUID(), json };
}

/** The value must not change afterwards: its parcel lasts as long as it does. */
export function parcelOf(tenantId: string, value: object): Promise<Parcel> {
  const parcel = parcels.get(value) ?? pack(tenantId, value);
  parcels.set(value, parcel);
  return parcel;
}

async function start(): Promise<Piscina<Order, Delivery>> {
  const { Piscina } = await import("piscina");
  return new Piscina({
    minThreads: 0,
    maxThreads: MAX_THREADS,
    idleTimeout: THREAD_IDLE_SECONDS * 1000,
    resourceLimits: { maxOldGenerationSizeMb: MAX_THREAD_HEAP_MIB },
  });
}

async function takeThread(tenantId: string, isPatient: boolean): Promise<Release> {
  for (; ; await delay(1_000)) {
    try {
      return await shares.take(tenantId);
    } catch (refusal) {
      if (!isPatient) throw refusal;
    }
  }
}

interface Sending {
  parcels?: Record<string, Parcel>;
  /** It waits for a thread however long that takes. For work on the answer of a call that has run, or with no caller. */
  isPatient?: boolean | undefined;
}

/** Runs a task of `NAME.worker.ts` within the tenant's share of threads. It takes JSON and gives JSON. */
export async function inThread<T>(
  tenantId: string,
  [worker, task]: [string, string],
  given: object,
  { parcels = {}, isPatient = false }: Sending = {},
): Promise<T> {
  const order = { tenantId, task, json: await stringifyInPieces(tenantId, given), parcels };
  const filename = new URL(`./${worker}.worker.js`, import.meta.url).href;
  pool ??= start();
  const threads = await pool;
  const release = await takeThread(tenantId, isPatient);
  const delivery = await threads
    .run(order, { filename })
    .catch((error: NodeJS.ErrnoException): Delivery => {
      if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      return { failure: `it took more than ${MAX_THREAD_HEAP_MIB} MiB of memory` };
    })
    .finally(release);
  if ("failure" in delivery) throw new TaskFailed(delivery.failure);
  return parseInPieces(tenantId, delivery.json) as Promise<T>;
}
