alter table tenant.groups
  add column source text not null default 'manual' check (source in ('manual', 'scim', 'identity_provider')),
  -- The id of the SCIM group, or the name of the identity provider's group, that it follows.
  add column follows text,
  -- The names that it had, by which the rules of open requests may still know it.
  add column former_names text[] not null default '{}',
  -- Why it differs from what it follows.
  add column waiting jsonb;

-- A token's grant has the same id, and says whether it was revoked.
create table tenant.scim_tokens (
  tenant_id uuid not null,
  id text not null,
  name text not null,
  secret_hash text not null,
  created_by uuid not null,
  created_at timestamptz(3) not null,
  primary key (tenant_id, id),
  unique (tenant_id, secret_hash)
);
call tenant.isolate('tenant.scim_tokens');

-- What a directory says of a person. The id stays the same when a leaver comes back as a new member.
create table tenant.scim_users (
  tenant_id uuid not null,
  id uuid not null,
  -- In lower case, as is email.
  user_name text not null,
  external_id text,
  email text,
  active boolean not null,
  attributes jsonb not null,
  member_id uuid,
  created_at timestamptz(3) not null,
  modified_at timestamptz(3) not null,
  primary key (tenant_id, id),
  unique (tenant_id, user_name),
  unique (tenant_id, member_id)
);
create index on tenant.scim_users (tenant_id, external_id);
create index on tenant.scim_users (tenant_id, email);
call tenant.isolate('tenant.scim_users');

-- What a directory says of a group. Its team follows it, under dual control only after an approval.
create table tenant.scim_groups (
  tenant_id uuid not null,
  id uuid not null,
  name text not null,
  external_id text,
  users uuid[] not null,
  created_at timestamptz(3) not null,
  modified_at timestamptz(3) not null,
  primary key (tenant_id, id)
);
call tenant.isolate('tenant.scim_groups');

-- The members whom a directory removed, and not an admin.
create table tenant.scim_leavers (
  tenant_id uuid not null,
  member_id uuid not null,
  primary key (tenant_id, member_id)
);
call tenant.isolate('tenant.scim_leavers');
