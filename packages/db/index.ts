export { checkBoundary } from "./boundary.ts";
export { SCHEMAS, type Table, tenantTables } from "./catalogue.ts";
export { Database, isOrphan, isUnavailable } from "./database.ts";
export { dropEmptyQueues, eraseJobs, sweepFailedJobs } from "./job-sweeps.ts";
export { enqueue, type JobHandlers, type Jobs, startJobs } from "./jobs.ts";
export { migrate, withSchemaLock } from "./migrate.ts";
export { openPool } from "./pool.ts";
export { identifier, NOTHING, type Sql, sql } from "./sql.ts";
export type { Queries, Tx } from "./transaction.ts";
