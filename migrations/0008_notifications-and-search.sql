-- Up Migration

-- Where a tenant's notifications go, besides email.
create table tenant.channels (
  tenant_id uuid not null references directory.tenants,
  id uuid not null,
  kind text not null check (kind in ('slack', 'webhook')),
  host text not null,
  -- The URL, which for Slack is itself the secret, and the signing secret.
  sealed text not null,
  created_at timestamptz(3) not null,
  last_delivered_at timestamptz(3),
  last_error text,
  checkpoint_seq bigint not null default 0,
  primary key (tenant_id, id)
);
call tenant.isolate('tenant.channels');

-- Derived from a text, and found by its hash. A row is one part, because a tsvector has a size limit.
create table tenant.search_index (
  tenant_id uuid not null references directory.tenants,
  text_sha256 text not null,
  part integer not null,
  words tsvector not null,
  primary key (tenant_id, text_sha256, part)
);
call tenant.isolate('tenant.search_index');
