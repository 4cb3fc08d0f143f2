-- Up Migration

-- The upper nodes of the ledger's Merkle tree. Each covers the 2^level entries that end with last_seq. A job works them
-- out from committed entries, so this migration reads none, and a replica that knows no tree can go on writing.
create table tenant.ledger_nodes (
  tenant_id uuid not null references directory.tenants,
  last_seq bigint not null,
  level smallint not null,
  hash text not null,
  primary key (tenant_id, last_seq, level)
);
call tenant.isolate('tenant.ledger_nodes');

-- The heads of which someone may have kept a checkpoint.
create table tenant.ledger_checkpoints (
  tenant_id uuid not null references directory.tenants,
  seq bigint not null,
  has_root boolean not null,
  primary key (tenant_id, seq, has_root)
);
call tenant.isolate('tenant.ledger_checkpoints');

-- A signed checkpoint, and an authority's RFC 3161 reply for it.
create table tenant.ledger_timestamps (
  tenant_id uuid not null references directory.tenants,
  seq bigint not null,
  checkpoint text not null,
  response bytea not null,
  -- By the authority's clock.
  at timestamptz not null,
  stored_at timestamptz not null default now(),
  primary key (tenant_id, seq)
);
call tenant.isolate('tenant.ledger_timestamps');
