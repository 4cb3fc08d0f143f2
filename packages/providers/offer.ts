import type { Expression, Judge } from "#policy";
import type { HttpServiceClient } from "./client.ts";
import type { Definitions } from "./driver.ts";
import type { Drivers } from "./drivers.ts";
import type { Monitor } from "./monitor.ts";
import type { Provider } from "./record.ts";

/** One revision of a provider, with what it takes to call it. */
export interface Offer {
  provider: Provider;
  definitions: Definitions;
  judge: Judge;
  failedWhen: Expression | undefined;
  drivers: Drivers;
  monitor: Monitor;
  /** Every exchange with the service goes through this, so that no secret comes back in a result or an error. */
  over<T>(client: HttpServiceClient, work: Promise<T>): Promise<T>;
}
