-- Up Migration

-- Clients that an admin registered. A service account's has a member, and one standing grant with the client's id.
create table tenant.clients (
  tenant_id uuid not null references directory.tenants,
  id text not null,
  name text not null,
  redirect_uris text[] not null,
  trusted boolean not null,
  sealed_secret text,
  member_id uuid,
  created_at timestamptz(3) not null,
  primary key (tenant_id, id),
  foreign key (tenant_id, member_id) references tenant.members
);
call tenant.isolate('tenant.clients');

-- With no row, any host may connect.
create table tenant.client_policies (
  tenant_id uuid primary key references directory.tenants,
  allowed text[] not null
);
call tenant.isolate('tenant.client_policies');

-- Where the grant's code was sent, which a client policy judges.
alter table tenant.grants add column redirect_uri text;

-- What 2025-era hosts subscribed to. Their requests and their stream may reach different replicas.
create table tenant.subscriptions (
  tenant_id uuid not null,
  member_id uuid not null,
  session_id text not null,
  uri text not null,
  -- The ledger's head when the host subscribed.
  since_seq bigint not null,
  seen_at timestamptz not null default now(),
  primary key (tenant_id, member_id, session_id, uri),
  foreign key (tenant_id, member_id) references tenant.members
);
create index on tenant.subscriptions (tenant_id, uri);
call tenant.isolate('tenant.subscriptions');
