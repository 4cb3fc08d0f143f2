import type { PolicyEvaluator } from "#policy";
import type { HttpServiceClient } from "./client.ts";
import type { Definitions } from "./driver.ts";
import type { Drivers } from "./drivers.ts";
import type { FailedWhen } from "./failure.ts";
import type { Monitor } from "./monitor.ts";
import type { Provider } from "./record.ts";

/** One revision of a provider, with what it takes to call it. */
export interface LoadedProvider {
  provider: Provider;
  definitions: Definitions;
  evaluator: PolicyEvaluator;
  failedWhen: FailedWhen | undefined;
  drivers: Drivers;
  monitor: Monitor;
  /** Wraps every call to the service, to blank secrets out of its result or error. */
  guard<T>(client: HttpServiceClient, work: Promise<T>): Promise<T>;
}
