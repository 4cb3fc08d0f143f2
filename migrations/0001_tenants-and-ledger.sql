-- Up Migration

-- What must be found before a tenant is known.
create schema if not exists directory;
-- Everything else. Each table is passed to tenant.isolate.
create schema tenant;

create table directory.tenants (
  id uuid primary key,
  slug text not null unique,
  name text not null,
  created_at timestamptz not null default now()
);

-- After a transaction, a local setting reads as '' and not as NULL.
create function tenant.current_id() returns uuid language sql stable parallel safe
  return nullif(current_setting('countersign.tenant', true), '')::uuid;

-- The tenant policy is restrictive, so no later policy can widen it; a restrictive one needs a permissive one to narrow.
create procedure tenant.isolate(target regclass) language plpgsql as $$
begin
  execute format('alter table %s alter column tenant_id set default tenant.current_id()', target);
  execute format('alter table %s enable row level security, force row level security', target);
  execute format('create policy any_row on %s using (true)', target);
  execute format('create policy own_tenant on %s as restrictive using (tenant_id = tenant.current_id())', target);
end $$;

create table tenant.ledger_heads (
  tenant_id uuid primary key references directory.tenants,
  seq bigint not null,
  hash text not null
);
call tenant.isolate('tenant.ledger_heads');

create table tenant.ledger (
  tenant_id uuid not null references directory.tenants,
  seq bigint not null,
  at timestamptz(3) not null,
  type text not null,
  actor jsonb not null,
  subject text not null,
  data jsonb not null,
  prev text not null,
  hash text not null,
  primary key (tenant_id, seq)
);
create index on tenant.ledger (tenant_id, subject, seq);
call tenant.isolate('tenant.ledger');

create table tenant.access_log (
  tenant_id uuid not null references directory.tenants,
  at timestamptz(3) not null,
  member_id uuid not null,
  client_id text not null,
  action text not null,
  target text not null,
  outcome text not null
);
create index on tenant.access_log (tenant_id, at);
call tenant.isolate('tenant.access_log');
