import type { Catalog } from "#catalog";
import type { Principal } from "#core";

/** What one stream watches at upstreams. An undefined URI means their lists of resources. */
export class UpstreamWatches {
  #stops: (() => void)[] = [];
  #turn: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(
    private readonly catalog: Catalog,
    private readonly changed: (uri: string | undefined) => void,
  ) {}

  /** The new watches begin before the old ones stop, so an upstream hears only of the difference. */
  renew(by: Principal, wanted: () => Promise<(string | undefined)[]>): Promise<void> {
    const renewed = this.#turn.then(async () => {
      if (this.#closed) return;
      const stops: (() => void)[] = [];
      try {
        for (const uri of await wanted())
          stops.push(await this.catalog.watchUpstream(by, uri, () => this.changed(uri)));
      } finally {
        this.#replace(stops);
        if (this.#closed) this.close();
      }
    });
    this.#turn = renewed.catch(() => {});
    return renewed;
  }

  close(): void {
    this.#closed = true;
    this.#replace([]);
  }

  #replace(stops: (() => void)[]): void {
    for (const stop of this.#stops) stop();
    this.#stops = stops;
  }
}
