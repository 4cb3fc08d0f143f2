-- Up Migration

-- The answers to changes that came with an Idempotency-Key, for a caller who lost the first one.
create table tenant.kept_answers (
  tenant_id uuid not null references directory.tenants,
  member_id uuid not null,
  -- Keyed hashes of the key and of the request.
  key_hash text not null,
  request_hash text not null,
  -- Null until the change has answered. It may hold a secret that is shown once, and only the caller's key opens it.
  sealed text,
  started_at timestamptz not null default clock_timestamp(),
  primary key (tenant_id, member_id, key_hash)
);
create index on tenant.kept_answers (tenant_id, member_id, started_at);
call tenant.isolate('tenant.kept_answers');
