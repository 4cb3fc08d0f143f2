import pg from "pg";
import type { Logger } from "pino";
import {
  DEFAULT_DATABASE_CONNECTIONS,
  isId,
  MAX_CONNECTION_WAIT_SECONDS,
  MAX_CONNECTION_WAITERS,
  MAX_IDLE_WRITE_SECONDS,
  MAX_LOCK_WAIT_SECONDS,
  type Shares,
  WRITE_CONNECTIONS_PER_TENANT,
} from "#core";
import { openWatchedPool } from "./pool.ts";
import { LimitsInForce } from "./tenant-limits.ts";
import { type Connection, Queries, Tx } from "./transaction.ts";

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
// A date has no time zone; pg would make it local midnight.
types.setTypeParser(pg.types.builtins.DATE, String);

const BEGIN = {
  // One snapshot, so that what is read and the head it was read at agree.
  read: "begin isolation level repeatable read read only",
  // A replica that freezes or is cut off must not keep its locks. Settings are local, since PgBouncer shares sessions.
  write: `begin isolation level read committed; set local lock_timeout = '${MAX_LOCK_WAIT_SECONDS}s';
    set local idle_in_transaction_session_timeout = '${MAX_IDLE_WRITE_SECONDS}s'`,
} as const;

const BEGIN_OF = {
  ...BEGIN,
  /** A short read that fills a cache, on which many requests may wait. */
  cache: BEGIN.read,
  /** A write that takes the tenant's lock. */
  ledger: BEGIN.write,
};

/** With `single-statement`, each statement is a transaction of its own, in one round trip, and can have no parameters. */
type Mode = keyof typeof BEGIN_OF | "single-statement";

// Only a write that extends a file finds the disk full, so no probe can tell when there is room again.
const DISK_FULL_MS = 10_000;

export const isLockTimeout = (error: unknown): boolean => (error as pg.DatabaseError)?.code === "55P03";

// Postgres's idle timeout misses a writer that vanished in mid-message, so a writer whose lock wait times out ends it.
const END_ABANDONED_WRITES = `
  select pg_terminate_backend(pid) from pg_stat_activity
  where usename = current_user and datname = current_database() and backend_xid is not null
    and wait_event in ('ClientRead', 'ClientWrite') and state_change < now() - interval '${MAX_IDLE_WRITE_SECONDS}s'`;

/** Owns the connection pool, which no other code can reach. */
export class Database {
  readonly #pool: pg.Pool;
  /** For the `directory` schema. With no tenant set, tenant tables read as empty and refuse writes. */
  readonly directory: Queries;
  readonly limits: LimitsInForce;
  readonly #shares: Shares;
  #diskFull?: { error: unknown; until: number };

  /** An operator's task passes `openPool`, which lets a statement take as long as it needs. */
  constructor(url: string, log: Logger, connections = DEFAULT_DATABASE_CONNECTIONS, open = openWatchedPool) {
    this.#pool = open({ connectionString: url, max: connections, types }, (err) =>
      log.warn({ err }, "an idle Postgres connection was lost"),
    );
    this.directory = new Queries(() => this.#pool);
    this.limits = new LimitsInForce(this.directory);
    this.#shares = this.limits.share("connections", {
      total: connections,
      shareOf: (holder) => (isId(holder) ? this.limits.of(holder, "connections") : WRITE_CONNECTIONS_PER_TENANT),
      waitMs: MAX_CONNECTION_WAIT_SECONDS * 1000,
      maxWaiting: MAX_CONNECTION_WAITERS,
      using: "its whole share of the database in use",
    });
  }

  /**
   * Each mode has its own share of the connections, so a tenant's slow reads hold up neither its writes nor the check of
   * its tokens. Once `signal` is aborted, the work stops waiting, its statement is cancelled, and it can send no other.
   */
  async withTenant<T>(tenantId: string, mode: Mode, work: (tx: Tx) => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (!isId(tenantId)) throw new Error("withTenant needs a tenant id");
    // The id is a checked UUID. As a literal it saves a round trip.
    const enter = `set local countersign.tenant = '${tenantId}'`;
    const run = (): Promise<T> =>
      mode === "single-statement"
        ? work(new Tx(() => this.#after(enter), tenantId))
        : this.#transact(`${BEGIN_OF[mode]}; ${enter}`, tenantId, work, signal);
    return this.#shares.during(mode === "read" ? tenantId : `${tenantId} ${mode}`, run, { signal });
  }

  async #transact<T>(begin: string, tenantId: string, work: (tx: Tx) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const client = await this.#pool.connect();
    let open = true;
    let reusable = true;
    let backend: number | undefined;
    let cancelled: Promise<unknown> | undefined;
    const connection = (): pg.PoolClient => {
      if (!open) throw new Error("This transaction has ended");
      signal?.throwIfAborted();
      return client;
    };
    const cancel = (): void => {
      cancelled = this.#pool.query("select pg_cancel_backend($1)", [backend]).catch(() => {});
    };
    // The transaction stays open until a cancellation has been sent, so that it cannot hit another's statement.
    const close = async (): Promise<void> => {
      open = false;
      signal?.removeEventListener("abort", cancel);
      await cancelled;
    };
    try {
      const results = await client.query(signal ? `${begin}; select pg_backend_pid() as pid` : begin);
      backend = (results as unknown as pg.QueryResult[]).at(-1)?.rows[0]?.pid;
      signal?.addEventListener("abort", cancel);
      const result = await work(new Tx(connection, tenantId));
      await close();
      // After an error that was caught, COMMIT rolls back, and only its command tag says so.
      const { command } = await client.query("commit");
      if (command !== "COMMIT") throw new Error("The transaction was rolled back after an earlier error");
      return result;
    } catch (error) {
      await close();
      await client.query("rollback").catch(() => {
        reusable = false;
      });
      if ((error as pg.DatabaseError)?.code === "53100") this.#diskFull = { error, until: Date.now() + DISK_FULL_MS };
      if (isLockTimeout(error)) await client.query(END_ABANDONED_WRITES).catch(() => {});
      throw signal?.aborted ? signal.reason : error;
    } finally {
      client.release(!reusable);
    }
  }

  get load(): { open: number; idle: number; waiting: number; max: number } {
    const { totalCount, idleCount, waitingCount, options } = this.#pool;
    return { open: totalCount, idle: idleCount, waiting: waitingCount + this.#shares.waiting, max: options.max };
  }

  /** A transaction for the `directory` schema. No tenant has this id, so tenant tables read as empty. */
  withoutTenant<T>(mode: keyof typeof BEGIN, work: (tx: Queries) => Promise<T>): Promise<T> {
    return this.withTenant("00000000-0000-4000-8000-000000000000", mode, work);
  }

  /** Postgres runs the statements of one message as one transaction, so a local setting ends with it. */
  #after(first: string): Connection {
    return {
      query: async (statement) => {
        const results = await this.#pool.query({ ...statement, text: `${first}; ${statement.text}` });
        return (results as unknown as pg.QueryResult[])[1] as pg.QueryResult;
      },
    };
  }

  async ping(): Promise<void> {
    await this.#pool.query("select");
  }

  /** Fails as a write would, and writes nothing. */
  async checkWritable(): Promise<void> {
    if (this.#diskFull && Date.now() < this.#diskFull.until) throw this.#diskFull.error;
    await this.#pool.query("insert into directory.tenants select * from directory.tenants where false");
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}

/** Whether an error means that Postgres cannot serve now, rather than that a statement was wrong. */
export function isUnavailable(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code = "" } = error as { code?: string };
  // SQLSTATE classes 08 and 57P are connection faults and shutdowns. The rest are too many connections, the two
  // timeouts of a write, a read-only server and a full disk. pg's own connection errors have no code.
  return (
    /^(08...|57P..|53300|55P03|25P03|25006|53100)$/.test(code) ||
    /^E(CONNREFUSED|CONNRESET|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN)$/.test(code) ||
    /^(Connection terminated|timeout exceeded when trying to connect|Client has encountered a connection)/.test(
      error.message,
    )
  );
}

/** Whether a write broke a foreign key, as one for an erased tenant does. */
export const isOrphan = (error: unknown): boolean => (error as { code?: string }).code === "23503";
