import pg from "pg";
import { MAX_FIRST_ANSWER_SECONDS, MAX_STATEMENT_SECONDS, POSTGRES_SILENCE_SECONDS } from "#core";

// A new connection costs a request tens of milliseconds. Load balancers drop silent ones after four minutes or more.
const IDLE_MS = 120_000;

/**
 * A pool with error listeners, without which a lost connection would end the process. graphile-worker is given one too,
 * because it removes the listeners from its own pool while connections are still open.
 */
export function openPool(config: pg.PoolConfig, onIdleError: (error: Error) => void = () => {}): pg.Pool {
  const pool = new pg.Pool({ connectionTimeoutMillis: 10_000, idleTimeoutMillis: IDLE_MS, ...config });
  pool.on("error", onIdleError);
  // A connection that is lost while checked out fails its next query.
  pool.on("connect", (client) => client.on("error", () => {}));
  return pool;
}

type Lend = (error: Error | undefined, client: pg.PoolClient | undefined, release: (error?: Error) => void) => void;

/**
 * graphile-worker releases its listening connection twice if that is lost while it stops. The pool would throw where
 * nothing catches it, which ends the process.
 */
export function ignoringSecondReleases(pool: pg.Pool): pg.Pool {
  const connect = pool.connect.bind(pool);
  const connectOnce = (lend?: Lend): Promise<pg.PoolClient> | undefined => {
    if (!lend) return connect();
    let isReleased = false;
    connect((error, client, release) =>
      lend(error, client, (cause) => {
        if (!isReleased) release(cause);
        isReleased = true;
      }),
    );
    return undefined;
  };
  return Object.assign(pool, { connect: connectOnce });
}

// Time is counted in timer ticks, so that a pause of this process is not mistaken for a silent Postgres.
const TICK_MS = 500;
const ticks = (seconds: number): number => (seconds * 1000) / TICK_MS;
const PROBE_AFTER_TICKS = 2;

const noAnswer = (): Error => Object.assign(new Error("Postgres does not answer"), { code: "ETIMEDOUT" });

/** Whether Postgres answers a new connection in time. An error from the server counts as an answer. */
async function answers(config: pg.ClientConfig): Promise<boolean> {
  const client = new pg.Client(config).on("error", () => {});
  const cut = (): void => void client.connection.stream.destroy();
  const patience = setTimeout(cut, POSTGRES_SILENCE_SECONDS * 1000).unref();
  try {
    await client.connect();
    // PgBouncer lets a client in whether or not there is a server behind it.
    await client.query("select");
    await client.end();
    return true;
  } catch (error) {
    return error instanceof pg.DatabaseError;
  } finally {
    clearTimeout(patience);
    cut();
  }
}

/**
 * A pool that fails fast when Postgres hangs. If statements are waiting and none is answered, it probes over a new
 * connection, to tell a slow statement from a silent server. If the probe gets no answer either, waiting and new
 * statements fail at once until Postgres answers again.
 */
export function openWatchedPool(config: pg.PoolConfig, onIdleError?: (error: Error) => void): pg.Pool {
  const clients = new Set<Watched>();
  let quietTicks = 0;
  let probing = false;
  let down = false;

  class Watched extends pg.Client {
    /** Connecting, or with a statement that has had no answer. */
    busy = true;
    waitedTicks = 0;
    /** Whether it has had an answer since checkout. The first statement is quick, so its timeout is shorter. */
    answered = false;
    /** After a failover the same address may lead a new connection to a server that takes writes. */
    isReadOnly = false;

    // The pool uses only the form with a callback.
    override connect(callback?: unknown): never {
      const done = callback as (error?: Error) => void;
      if (down) return process.nextTick(done, noAnswer()) as never;
      clients.add(this);
      this.once("end", () => clients.delete(this));
      this.on("drain", () => {
        quietTicks = 0;
        this.busy = false;
        this.waitedTicks = 0;
        this.answered = true;
      });
      return super.connect((error?: Error) => {
        if (!error) this.busy = false;
        done(error);
      }) as never;
    }

    override query(...args: unknown[]): never {
      const result = Reflect.apply(super.query, this, args);
      this.busy = true;
      // With a callback, which is how the pool asks, there is no promise, and any error closes the connection.
      (result as Promise<unknown> | undefined)?.catch((error: pg.DatabaseError) => {
        if (error.code === "25006") this.isReadOnly = true;
      });
      return result as never;
    }

    get waits(): boolean {
      return this.busy || this.connection.stream.writableEnded;
    }

    cut(): void {
      this.connection.stream.destroy(noAnswer());
    }
  }

  const pool = openPool({ ...config, Client: Watched }, onIdleError);
  pool.on("acquire", (client) => {
    const watched = client as unknown as Watched;
    watched.answered = false;
    watched.waitedTicks = 0;
  });
  pool.on("release", (_error, client) => {
    const watched = client as unknown as Watched;
    if (watched.isReadOnly) void watched.end();
  });

  async function probe(): Promise<void> {
    probing = true;
    if (await answers(config)) {
      down = false;
      quietTicks = 0;
    }
    probing = false;
  }

  const timer = setInterval(() => {
    if (pool.ended && clients.size === 0) return clearInterval(timer);
    const waiting = [...clients].filter((client) => client.waits);
    for (const client of waiting) {
      client.waitedTicks += 1;
      if (client.waitedTicks > ticks(client.answered ? MAX_STATEMENT_SECONDS : MAX_FIRST_ANSWER_SECONDS)) client.cut();
    }
    quietTicks = waiting.length > 0 ? quietTicks + 1 : 0;
    if (quietTicks > PROBE_AFTER_TICKS + ticks(POSTGRES_SILENCE_SECONDS)) {
      down = true;
      for (const client of clients) client.cut();
    }
    if (!probing && (down || quietTicks > PROBE_AFTER_TICKS)) void probe();
  }, TICK_MS).unref();
  return pool;
}
