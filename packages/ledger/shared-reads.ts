/**
 * Lets concurrent callers share a read. A read that has already begun could miss a commit that the caller knows of, so
 * callers who arrive during a read share the next one.
 */
export class SharedReads<T> {
  readonly #flights = new Map<string, { running: Promise<T>; next?: Promise<T> }>();

  constructor(private readonly read: (key: string) => Promise<T>) {}

  get(key: string): Promise<T> {
    const flight = this.#flights.get(key);
    if (!flight) return this.#start(key);
    const again = (): Promise<T> => this.#start(key);
    flight.next ??= flight.running.then(again, again);
    return flight.next;
  }

  #start(key: string): Promise<T> {
    const flight: { running: Promise<T>; next?: Promise<T> } = { running: this.read(key) };
    this.#flights.set(key, flight);
    const land = (): void => {
      if (!flight.next) this.#flights.delete(key);
    };
    flight.running.then(land, land);
    return flight.running;
  }
}
