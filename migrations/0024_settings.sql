-- Up Migration

-- The values of the settings that packages/api/settings.ts declares. A tenant has a row only for one that it has saved.
create table tenant.settings (
  tenant_id uuid not null references directory.tenants,
  name text not null,
  value jsonb not null,
  primary key (tenant_id, name)
);

alter table tenant.client_policies no force row level security;
insert into tenant.settings (tenant_id, name, value)
  select tenant_id, 'client-policy', jsonb_build_object('allowed', allowed) from tenant.client_policies;
drop table tenant.client_policies;

call tenant.isolate('tenant.settings');
