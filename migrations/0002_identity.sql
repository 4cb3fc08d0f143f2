-- Up Migration

-- Each key is sealed under SECRET_KEY, which is not in Postgres.
create table directory.keys (
  purpose text not null,
  generation integer not null,
  sealed text not null,
  created_at timestamptz not null default now(),
  primary key (purpose, generation)
);

-- The authorization server's clients, sessions, codes and tokens: found by a hash, and sealed.
create table directory.oauth_artefacts (
  kind text not null,
  id_hash text not null,
  sealed text not null,
  grant_id text,
  uid text,
  consumed_at timestamptz,
  expires_at timestamptz,
  primary key (kind, id_hash)
);
create index on directory.oauth_artefacts (grant_id) where grant_id is not null;
create index on directory.oauth_artefacts (uid) where uid is not null;
create index on directory.oauth_artefacts (expires_at) where expires_at is not null;

-- Where to look for an address when a host names no tenant.
create table directory.sign_in_hints (
  email_hash text not null,
  tenant_id uuid not null references directory.tenants,
  primary key (email_hash, tenant_id)
);

create table directory.throttles (
  key_hash text primary key,
  count integer not null,
  resets_at timestamptz not null
);

create table tenant.members (
  tenant_id uuid not null references directory.tenants,
  id uuid not null,
  kind text not null check (kind in ('person', 'service')),
  email text not null,
  name text not null,
  roles text[] not null check (roles <@ array['admin', 'author', 'reviewer', 'auditor']),
  password_hash text,
  -- A browser session from before this is worth nothing.
  sign_in_reset_at timestamptz(3),
  joined_at timestamptz(3) not null,
  removed_at timestamptz(3),
  primary key (tenant_id, id)
);
create unique index on tenant.members (tenant_id, email) where removed_at is null;
call tenant.isolate('tenant.members');

create table tenant.invitations (
  tenant_id uuid not null references directory.tenants,
  id uuid not null,
  email text not null,
  roles text[] not null,
  secret_hash text not null,
  invited_by uuid,
  expires_at timestamptz(3) not null,
  closed_at timestamptz(3),
  primary key (tenant_id, id),
  unique (tenant_id, secret_hash),
  foreign key (tenant_id, invited_by) references tenant.members
);
call tenant.isolate('tenant.invitations');

-- One consent of one member to one client. Every access token names its grant.
create table tenant.grants (
  tenant_id uuid not null,
  id text not null,
  member_id uuid not null,
  client_id text not null,
  client_name text not null,
  client_trusted boolean not null,
  resource text not null,
  signed_in_at timestamptz(3) not null,
  sign_in_methods text[] not null,
  created_at timestamptz(3) not null,
  expires_at timestamptz(3) not null,
  revoked_at timestamptz(3),
  primary key (tenant_id, id),
  foreign key (tenant_id, member_id) references tenant.members
);
create index on tenant.grants (tenant_id, member_id);
call tenant.isolate('tenant.grants');
