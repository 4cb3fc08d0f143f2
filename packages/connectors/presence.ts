import { CONNECTOR_SILENCE_SECONDS } from "#core";
import { type Sql, sql } from "#db";

/** Whether a row of `tenant.connector_instances` is attached now. A replica that was killed leaves its `link` set. */
export const IS_ATTACHED: Sql = sql`
  (link is not null and heard_at > now() - make_interval(secs => ${CONNECTOR_SILENCE_SECONDS}))`;
