-- Up Migration

-- Each saved configuration of an OpenID provider. None ever changes, so a test or an approval that names one names all of it.
create table tenant.identity_providers (
  tenant_id uuid not null references directory.tenants,
  id uuid not null,
  settings jsonb not null,
  sealed_secret text not null,
  created_at timestamptz(3) not null,
  primary key (tenant_id, id)
);
call tenant.isolate('tenant.identity_providers');

-- An admin's latest trial sign-in with a configuration.
create table tenant.provider_tests (
  tenant_id uuid not null,
  provider_id uuid not null,
  member_id uuid not null,
  report jsonb not null,
  sealed_refresh_token text,
  tested_at timestamptz(3) not null,
  primary key (tenant_id, provider_id, member_id),
  foreign key (tenant_id, provider_id) references tenant.identity_providers,
  foreign key (tenant_id, member_id) references tenant.members
);
call tenant.isolate('tenant.provider_tests');

-- With no row, a tenant has passwords and no provider.
create table tenant.sign_in_methods (
  tenant_id uuid primary key,
  provider_id uuid not null,
  issuer text not null,
  passwords boolean not null,
  foreign key (tenant_id, provider_id) references tenant.identity_providers
);
call tenant.isolate('tenant.sign_in_methods');

create table tenant.outside_identities (
  tenant_id uuid not null,
  issuer text not null,
  subject text not null,
  member_id uuid not null,
  groups text[] not null,
  sealed_refresh_token text,
  -- Access ends then, unless the provider vouches for the person again.
  access_until timestamptz(3) not null,
  -- Null once access has ended.
  check_at timestamptz(3),
  primary key (tenant_id, issuer, subject),
  unique (tenant_id, member_id, issuer),
  foreign key (tenant_id, member_id) references tenant.members
);
call tenant.isolate('tenant.outside_identities');

-- Removed members who may join again through the provider.
create table tenant.readmissions (
  tenant_id uuid not null,
  member_id uuid not null,
  primary key (tenant_id, member_id),
  foreign key (tenant_id, member_id) references tenant.members
);
call tenant.isolate('tenant.readmissions');
