-- Up Migration

-- Nobody gave the date, so it is the day of the upload. Release 0.1.0 did not record this.
alter table tenant.document_versions add column as_of_assumed boolean not null default false;

-- A later word on a version's date. The newest one counts, and the version's own row never changes.
create table tenant.document_reviews (
  tenant_id uuid not null references directory.tenants,
  slug text not null,
  version integer not null,
  kind text not null check (kind in ('review', 'correction')),
  as_of date not null,
  -- The first day on which the content is known to have been true. A review keeps it, and a correction sets it.
  unchanged_since date not null,
  note text not null,
  member_id uuid not null,
  recorded_at timestamptz(3) not null,
  ledger_seq bigint not null,
  primary key (tenant_id, slug, version, ledger_seq),
  unique (tenant_id, ledger_seq),
  foreign key (tenant_id, slug, version) references tenant.document_versions,
  foreign key (tenant_id, member_id) references tenant.members
);
call tenant.isolate('tenant.document_reviews');

-- The reminders that were sent, so that an owner gets one for each due date.
create table tenant.document_reminders (
  tenant_id uuid not null references directory.tenants,
  slug text not null,
  due date not null,
  owner text not null,
  primary key (tenant_id, slug, due, owner)
);
call tenant.isolate('tenant.document_reminders');
