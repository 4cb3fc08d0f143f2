import { SharedWork } from "#core";

interface Waiting<Input, Output> {
  inputs: Input[];
  work: SharedWork<Output>;
}

/**
 * Long work that runs once at a time for each key. Callers who arrive during a run share the next one, so all that a
 * caller is told was found after it asked. A run stops, or never begins, once all its callers have gone.
 */
export class SharedRuns<Input, Output> {
  readonly #last = new Map<string, Promise<unknown>>();
  readonly #next = new Map<string, Waiting<Input, Output>>();

  constructor(private readonly work: (key: string, inputs: Input[], signal: AbortSignal) => Promise<Output>) {}

  async run(key: string, input: Input, gone: AbortSignal): Promise<Output> {
    gone.throwIfAborted();
    const waiting = this.#next.get(key);
    const { inputs, work } = waiting && !waiting.work.signal.aborted ? waiting : this.#queue(key);
    inputs.push(input);
    return work.join(gone);
  }

  #queue(key: string): Waiting<Input, Output> {
    const inputs: Input[] = [];
    const work = new SharedWork(async (signal) => {
      await this.#last.get(key);
      if (this.#next.get(key)?.inputs === inputs) this.#next.delete(key);
      signal.throwIfAborted();
      return this.work(key, inputs, signal);
    });
    const forget = (): void => void (this.#last.get(key) === ended && this.#last.delete(key));
    const ended: Promise<void> = work.result.then(forget, forget);
    this.#last.set(key, ended);
    this.#next.set(key, { inputs, work });
    return { inputs, work };
  }
}
