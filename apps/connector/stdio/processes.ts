import { setTimeout as pause } from "node:timers/promises";
import { SESSION_PING_SECONDS } from "#core";
import { Refused } from "../exchange.ts";
import type { ConnectorFile, StdioEntry } from "../file/read.ts";
import { NO_MEMBER } from "../file/variables.ts";
import type { Log } from "../log.ts";
import { ServerProcess } from "./server-process.ts";

const SWEEP_MS = 1_000;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;
/** A request waits this long for a start that is held back, and is refused if it would take longer. */
const MAX_WAIT_MS = 2_000;
/** An open request shows only as a ping of its session, so a process is not known to be free any sooner. */
const UNNEEDED_MS = 2.5 * SESSION_PING_SECONDS * 1000;

const ownerOf = ({ perMember }: StdioEntry, member: string | undefined): string =>
  perMember ? (member?.toLowerCase() ?? NO_MEMBER) : "";
const keyOf = (entry: StdioEntry, member: string | undefined): string =>
  entry.perMember ? `${entry.name} (${ownerOf(entry, member)})` : entry.name;

/** Every process of the connector: started on demand, capped, and stopped when idle. */
export class Processes {
  readonly #current = new Map<string, ServerProcess>();
  /** With those that are on their way out. */
  readonly #alive = new Set<ServerProcess>();
  /** The one process from which each `perMember` server's definitions are read. It keeps nothing of anyone's. */
  readonly #ownerless = new WeakSet<ServerProcess>();
  readonly #crashes = new Map<string, { count: number; retryAt: number }>();
  readonly #timer = setInterval(() => this.sweep(Date.now()), SWEEP_MS).unref();
  #isStopped = false;

  constructor(
    private readonly limits: Pick<ConnectorFile, "maxProcesses" | "idleSeconds">,
    private readonly log: Log,
  ) {}

  running(entry: StdioEntry, member: string | undefined): ServerProcess | undefined {
    const found = this.#current.get(keyOf(entry, member));
    return found?.isReady && found.child.takesInput ? found : undefined;
  }

  async start(entry: StdioEntry, member: string | undefined): Promise<ServerProcess> {
    const key = keyOf(entry, member);
    const last = this.#current.get(key);
    // Two processes must not have one member's files open.
    if (last && !last.child.takesInput) await last.child.ended;
    const wait = (this.#crashes.get(key)?.retryAt ?? 0) - Date.now();
    if (wait > MAX_WAIT_MS)
      throw new Refused(`The server keeps ending, and is started again in ${Math.ceil(wait / 1000)} seconds.`);
    if (wait > 0) await pause(wait);
    const found = this.#current.get(key) ?? this.#launch(entry, ownerOf(entry, member), key);
    await found.ready;
    return found;
  }

  sweep(now: number): void {
    for (const [key, found] of this.#current) {
      found.calls.sweep(now);
      found.sessions.sweep(now);
      if (found.calls.isBusy || !found.isReady) found.usedAt = now;
      const idleMs = Math.max(this.limits.idleSeconds * 1000, this.#neededMs(found));
      if (found.isStopped || now - found.usedAt <= idleMs) continue;
      this.log(`${key}: idle, so it is stopped.`);
      found.stop();
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#timer);
    for (const found of this.#alive) found.stop();
    await Promise.all([...this.#alive].map(({ child }) => child.ended));
  }

  kill(): void {
    for (const { child } of this.#alive) child.signal("SIGKILL");
  }

  /** How long after its last use an open request may still need a process. Only a session can be needed. */
  #neededMs(found: ServerProcess): number {
    return found.initialized && !this.#ownerless.has(found) ? UNNEEDED_MS : 0;
  }

  #makeRoom(): void {
    const running = [...this.#current.values()].filter(({ isStopped }) => !isStopped);
    if (running.length < this.limits.maxProcesses) return;
    const [oldest] = running
      .filter((one) => one.isReady && !one.calls.isBusy && Date.now() - one.usedAt >= this.#neededMs(one))
      .sort((a, b) => a.usedAt - b.usedAt);
    if (!oldest) throw new Refused("The connector runs as many processes as its file allows. Try again in a minute.");
    oldest.stop();
  }

  #launch(entry: StdioEntry, owner: string, key: string): ServerProcess {
    if (this.#isStopped) throw new Refused("The connector is stopping. Try again.");
    this.#makeRoom();
    const log: Log = (message) => this.log(`${key}: ${message}`);
    let started: ServerProcess;
    try {
      started = new ServerProcess(entry, owner, log);
    } catch (error) {
      log(`could not be started. ${(error as Error).message}`);
      throw new Refused("The server could not be started. The connector's log says more.");
    }
    log("starting.");
    const startedAt = Date.now();
    this.#current.set(key, started);
    this.#alive.add(started);
    if (owner === NO_MEMBER) this.#ownerless.add(started);
    void started.child.ended.then((how) => {
      log(`${how}.`);
      this.#current.delete(key);
      this.#alive.delete(started);
      const count = Date.now() - startedAt > MAX_BACKOFF_MS ? 0 : (this.#crashes.get(key)?.count ?? 0);
      const retryAt = Date.now() + Math.min(FIRST_BACKOFF_MS * 2 ** count, MAX_BACKOFF_MS);
      if (started.isStopped) this.#crashes.delete(key);
      else this.#crashes.set(key, { count: count + 1, retryAt });
    });
    return started;
  }
}
