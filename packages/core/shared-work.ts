/** Work that several callers wait for. Its signal is aborted once all of them have gone. */
export class SharedWork<T> {
  readonly #deserted = new AbortController();
  readonly signal: AbortSignal = this.#deserted.signal;
  readonly result: Promise<T>;
  #callers = 0;

  constructor(work: (signal: AbortSignal) => Promise<T>) {
    this.result = work(this.signal);
    // A failure goes to the callers, and there may be none left.
    this.result.catch(() => {});
  }

  /** The caller counts until `gone` is aborted, which it must not be yet. */
  join(gone: AbortSignal): Promise<T> {
    this.#callers += 1;
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        reject(gone.reason);
        if (--this.#callers === 0) this.#deserted.abort(gone.reason);
      };
      gone.addEventListener("abort", leave, { once: true });
      this.result.then(resolve, reject);
    });
  }
}
