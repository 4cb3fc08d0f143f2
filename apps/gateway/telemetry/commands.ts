import { tracingChannel } from "node:diagnostics_channel";
import { type Catalog, type Command, UpstreamError } from "#catalog";
import { type Principal, Refusal } from "#core";
import { type CallOptions, Invoker, type Outcome } from "#invoke";
import type { Config } from "../config.ts";

/** One run of a command. `asyncEnd` finds `result` or `error` on it. */
export interface CommandRun {
  by: Principal;
  /** Unset if no command has the name. Such a name is the caller's own text, and is not reported. */
  command?: Command | undefined;
  result?: Outcome;
  error?: unknown;
}

export const COMMAND_RUNS = tracingChannel<object, CommandRun>("countersign:command");

/** `ok`, `repeat`, `failed` (the service said so), a refusal's code, or `error` (our fault). */
export function outcomeOf({ result, error }: CommandRun): string {
  if (result) return result.failed ? "failed" : result.repeat ? "repeat" : "ok";
  if (error instanceof UpstreamError) return "error" in error.answer ? "failed" : "input_required";
  return error instanceof Refusal ? error.code : "error";
}

/** Gives the function that stops listening. */
export function onCommandEnd(listener: (run: CommandRun) => void): () => void {
  COMMAND_RUNS.asyncEnd.subscribe(listener as (message: unknown) => void);
  return () => void COMMAND_RUNS.asyncEnd.unsubscribe(listener as (message: unknown) => void);
}

class WatchedInvoker extends Invoker {
  readonly #catalog: Catalog;
  readonly #routeCommands: ReadonlyMap<string, Command>;

  constructor(...parts: ConstructorParameters<typeof Invoker>) {
    super(...parts);
    [this.#catalog, , , , this.#routeCommands] = parts;
  }

  override invoke(by: Principal, name: string, raw: unknown, options?: CallOptions): Promise<Outcome> {
    return this.#watch(
      by,
      () => super.invoke(by, name, raw, options),
      name,
      options?.route && this.#routeCommands.get(name),
    );
  }

  override runApproved(by: Principal, id: string): Promise<Outcome> {
    return this.#watch(by, () => super.runApproved(by, id));
  }

  #watch(by: Principal, work: () => Promise<Outcome>, name?: string, command?: Command): Promise<Outcome> {
    const run: CommandRun = { by, command };
    const identified = async (): Promise<Outcome> => {
      try {
        const outcome = await work();
        run.command = outcome.command;
        return outcome;
      } catch (error) {
        // A refusal does not carry its command, so look it up. It is cached by now, unlike after an unexpected error.
        if (name && (error instanceof Refusal || error instanceof UpstreamError))
          run.command ??= await this.#catalog.command(by, name).catch(() => undefined);
        throw error;
      }
    };
    return COMMAND_RUNS.tracePromise(identified, run) as unknown as Promise<Outcome>;
  }
}

/** With metrics and traces off, commands take no extra step. */
export const invokerFor = ({ METRICS_PORT, OTEL_TRACES_EXPORTER }: Config): typeof Invoker =>
  METRICS_PORT || OTEL_TRACES_EXPORTER ? WatchedInvoker : Invoker;
