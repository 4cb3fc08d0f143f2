-- Up Migration

-- The version of another author's from which this one goes on.
alter table tenant.motion_versions add column takes_over integer;

-- When the run's author last asked for it to be tried again.
alter table tenant.motion_runs add column retried_at timestamptz(3);

-- When people were last told that the motion could not start a run.
alter table tenant.motions add column stalled_at timestamptz(3);
