-- Up Migration

-- A motion's webhook secret is derived from a storage key. It is stored here before that key is dropped.
create table tenant.webhook_secrets (
  tenant_id uuid not null references directory.tenants,
  name text not null,
  author_id uuid not null,
  sealed text not null,
  primary key (tenant_id, name, author_id)
);
call tenant.isolate('tenant.webhook_secrets');
