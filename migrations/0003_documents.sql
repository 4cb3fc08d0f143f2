-- Up Migration

create table tenant.document_versions (
  tenant_id uuid not null,
  slug text not null,
  version integer not null,
  sha256 text not null,
  media_type text not null,
  filename text,
  size integer not null,
  bytes bytea not null,
  text text not null,
  text_type text not null,
  text_sha256 text not null,
  empty boolean not null,
  notices jsonb not null,
  -- What the checks on its tables found, with the settings that they ran under.
  table_report jsonb not null,
  as_of date not null,
  uploaded_by uuid,
  uploaded_at timestamptz(3) not null,
  ledger_seq bigint not null,
  primary key (tenant_id, slug, version),
  unique (tenant_id, ledger_seq),
  foreign key (tenant_id) references directory.tenants,
  foreign key (tenant_id, uploaded_by) references tenant.members
);
call tenant.isolate('tenant.document_versions');
