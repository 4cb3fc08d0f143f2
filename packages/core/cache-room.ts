import { getHeapStatistics } from "node:v8";
import { CACHES_PART_OF_HEAP } from "./limits.ts";

interface Occupant {
  readonly calculatedSize: number;
  /** Drops its least recently used entry. */
  pop(): unknown;
}

/** What several caches may keep together, which is less than the sum of what each may. */
export class CacheRoom {
  static #ofHeap: CacheRoom | undefined;
  readonly #occupants: Occupant[] = [];

  constructor(readonly maxBytes: number) {}

  /** The room of all caches in this thread. Node sizes the heap by the memory of the machine or container. */
  static ofHeap(): CacheRoom {
    CacheRoom.#ofHeap ??= new CacheRoom(getHeapStatistics().heap_size_limit * CACHES_PART_OF_HEAP);
    return CacheRoom.#ofHeap;
  }

  add(cache: Occupant): void {
    this.#occupants.push(cache);
  }

  /** Takes from whichever cache is largest, until all fit. */
  trim(): void {
    const all = this.#occupants;
    while (all.reduce((sum, { calculatedSize }) => sum + calculatedSize, 0) > this.maxBytes)
      all.reduce((largest, one) => (one.calculatedSize > largest.calculatedSize ? one : largest)).pop();
  }
}
