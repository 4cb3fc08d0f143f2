import { LRUCache } from "lru-cache";
import { CacheRoom } from "./cache-room.ts";

export interface CacheOptions<V> {
  /** What all tenants together may keep. */
  maxBytes: number;
  /** What one tenant may keep: by default a quarter. An entry above it is kept as that tenant's only one. */
  maxTenantBytes?: number;
  /** By default `bytesOf`. */
  sizeOf?(value: V): number;
  ttlMs?: number;
  /** By default that of the heap. */
  room?: CacheRoom;
}

interface Entry<V> {
  tenantId: string;
  value: V;
  bytes: number;
}

/** One tenant's keys, least recently used first. */
interface Holding {
  keys: Set<string>;
  bytes: number;
}

const ENTRY_BYTES = 200;
const OBJECT_BYTES = 48;
const SLOT_BYTES = 16;

/** Roughly what plain data takes in memory. It counts a shared object once, and does not look into a class's instance. */
export function bytesOf(value: unknown): number {
  const seen = new Set<object>();
  const pending = [value];
  let bytes = 0;
  while (pending.length > 0) {
    const item = pending.pop();
    bytes += SLOT_BYTES + (typeof item === "string" ? item.length : 0);
    if (typeof item !== "object" || item === null || seen.has(item)) continue;
    seen.add(item);
    bytes += OBJECT_BYTES + (ArrayBuffer.isView(item) ? item.byteLength : 0);
    if (Array.isArray(item) || item instanceof Set || item instanceof Map) for (const each of item) pending.push(each);
    else if ([Object.prototype, null].includes(Object.getPrototypeOf(item)))
      for (const each of Object.values(item)) pending.push(each);
  }
  return bytes;
}

/** A cache sized in bytes. A tenant at its cap pushes out its own least recently used entries, and nobody else's. */
export class TenantCache<V> {
  readonly #entries: LRUCache<string, Entry<V>>;
  readonly #holdings = new Map<string, Holding>();
  readonly #loading = new Map<string, Promise<V>>();
  readonly #maxTenantBytes: number;
  readonly #sizeOf: (value: V) => number;
  readonly #room: CacheRoom;

  constructor({
    maxBytes,
    maxTenantBytes = maxBytes / 4,
    sizeOf = bytesOf,
    ttlMs = 0,
    room = CacheRoom.ofHeap(),
  }: CacheOptions<V>) {
    this.#maxTenantBytes = maxTenantBytes;
    this.#sizeOf = sizeOf;
    this.#entries = new LRUCache({
      maxSize: maxBytes,
      sizeCalculation: ({ bytes }) => bytes,
      ttl: ttlMs,
      dispose: ({ tenantId, bytes }, key) => {
        const holding = this.#holdings.get(tenantId) as Holding;
        holding.bytes -= bytes;
        holding.keys.delete(key);
        if (holding.keys.size === 0) this.#holdings.delete(tenantId);
      },
    });
    this.#room = room;
    room.add(this.#entries);
  }

  bytesHeldBy(tenantId: string): number {
    return this.#holdings.get(tenantId)?.bytes ?? 0;
  }

  get(tenantId: string, name: string): V | undefined {
    const key = `${tenantId} ${name}`;
    const entry = this.#entries.get(key);
    const keys = entry && this.#holdings.get(tenantId)?.keys;
    if (keys?.delete(key)) keys.add(key);
    return entry?.value;
  }

  /** Gives the value back. Set it again when its size has changed. */
  set(tenantId: string, name: string, value: V, valueBytes: number = this.#sizeOf(value)): V {
    const key = `${tenantId} ${name}`;
    const bytes = Math.ceil(ENTRY_BYTES + key.length + valueBytes);
    this.#entries.delete(key);
    if (bytes > this.#entries.maxSize) return value;
    for (const oldest of this.#holdings.get(tenantId)?.keys ?? []) {
      if (this.bytesHeldBy(tenantId) + bytes <= this.#maxTenantBytes) break;
      this.#entries.delete(oldest);
    }
    this.#entries.set(key, { tenantId, value, bytes });
    const holding = this.#holdings.get(tenantId) ?? { keys: new Set(), bytes: 0 };
    holding.keys.add(key);
    holding.bytes += bytes;
    this.#holdings.set(tenantId, holding);
    this.#room.trim();
    return value;
  }

  delete(tenantId: string, name: string): void {
    this.#entries.delete(`${tenantId} ${name}`);
  }

  /** Loads what is missing, once for all who ask meanwhile. Neither a failure nor `undefined` is kept. */
  fetch(tenantId: string, name: string, load: () => Promise<V>): Promise<V> {
    const known = this.get(tenantId, name);
    if (known !== undefined) return Promise.resolve(known);
    const key = `${tenantId} ${name}`;
    const loading =
      this.#loading.get(key) ??
      load()
        .then((value) => (value === undefined ? value : this.set(tenantId, name, value)))
        .finally(() => this.#loading.delete(key));
    this.#loading.set(key, loading);
    return loading;
  }
}
