import pg from "pg";

/**
 * A pool that outlives its connections: with no listener, a lost one would end the process. graphile-worker gets one
 * too, because it takes the listeners off a pool of its own while the connections are still open.
 */
export function openPool(config: pg.PoolConfig, onIdleError: (error: Error) => void = () => {}): pg.Pool {
  const pool = new pg.Pool({ connectionTimeoutMillis: 10_000, ...config });
  pool.on("error", onIdleError);
  // A connection that is lost while checked out fails its next query.
  pool.on("connect", (client) => client.on("error", () => {}));
  return pool;
}
