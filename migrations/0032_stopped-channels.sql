-- Up Migration

alter table tenant.channels
  -- Its receiver answered 410.
  add column stopped_at timestamptz(3),
  -- Its receiver asked for no message before this time.
  add column paused_until timestamptz(3);
