-- Up Migration

-- The newest revision is in force. A tenant with none has the default structure.
create table tenant.pack_structures (
  tenant_id uuid not null,
  revision integer not null,
  structure jsonb not null,
  ledger_seq bigint not null,
  primary key (tenant_id, revision),
  unique (tenant_id, ledger_seq),
  foreign key (tenant_id) references directory.tenants
);
call tenant.isolate('tenant.pack_structures');
