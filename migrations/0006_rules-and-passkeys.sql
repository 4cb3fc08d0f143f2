-- Up Migration

-- A command with no row here has the default rule.
create table tenant.approval_rules (
  tenant_id uuid not null references directory.tenants,
  name text not null,
  rule jsonb not null,
  primary key (tenant_id, name)
);
call tenant.isolate('tenant.approval_rules');

create table tenant.groups (
  tenant_id uuid not null references directory.tenants,
  name text not null,
  members uuid[] not null,
  primary key (tenant_id, name)
);
call tenant.isolate('tenant.groups');

-- The tenant has dual control while it has a row here.
create table tenant.dual_control (
  tenant_id uuid primary key references directory.tenants,
  since timestamptz(3) not null
);
call tenant.isolate('tenant.dual_control');

create table tenant.passkeys (
  tenant_id uuid not null,
  member_id uuid not null,
  credential_id text not null,
  public_key text not null,
  transports text[] not null,
  enrolled_at timestamptz(3) not null,
  primary key (tenant_id, member_id),
  unique (tenant_id, credential_id),
  foreign key (tenant_id, member_id) references tenant.members
);
call tenant.isolate('tenant.passkeys');

create table tenant.password_resets (
  tenant_id uuid not null,
  secret_hash text not null,
  member_id uuid not null,
  started_by uuid,
  expires_at timestamptz(3) not null,
  primary key (tenant_id, secret_hash),
  foreign key (tenant_id, member_id) references tenant.members,
  foreign key (tenant_id, started_by) references tenant.members
);
call tenant.isolate('tenant.password_resets');
