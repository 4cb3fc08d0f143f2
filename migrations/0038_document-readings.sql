-- Up Migration

-- Which reader made a version's text. That of release 0.1.0 is the first.
alter table tenant.document_versions add column reader integer not null default 1;

-- A later reader's text of a version. The version itself holds reading 1.
create table tenant.document_readings (
  tenant_id uuid not null references directory.tenants,
  slug text not null,
  version integer not null,
  reading integer not null,
  reader integer not null,
  text text not null,
  text_type text not null,
  text_sha256 text not null,
  empty boolean not null,
  notices jsonb not null,
  table_report jsonb not null,
  changed boolean not null,
  read_at timestamptz(3) not null,
  ledger_seq bigint not null,
  primary key (tenant_id, slug, version, reading),
  unique (tenant_id, ledger_seq),
  foreign key (tenant_id, slug, version) references tenant.document_versions
);
call tenant.isolate('tenant.document_readings');

create function tenant.stored_bytes(stored tenant.document_readings) returns bigint language sql stable
  return octet_length(stored.text);
create trigger storage_use after insert or delete or update of text on tenant.document_readings
  for each row execute function tenant.count_storage();
