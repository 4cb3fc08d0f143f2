-- Up Migration

-- A member may have several passkeys, and tells them apart by name.
alter table tenant.passkeys
  add column name text not null default 'Passkey',
  drop constraint passkeys_pkey,
  drop constraint passkeys_tenant_id_credential_id_key,
  add primary key (tenant_id, credential_id);
create index on tenant.passkeys (tenant_id, member_id);
