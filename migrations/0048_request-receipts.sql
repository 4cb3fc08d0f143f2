-- Up Migration

-- One for each ledger entry that records an outcome of a request. A later outcome adds a row.
create table tenant.request_receipts (
  tenant_id uuid not null,
  approval_id uuid not null,
  ledger_seq bigint not null,
  jws text not null,
  primary key (tenant_id, approval_id, ledger_seq)
);

-- Checking a new foreign key reads the table that it points to.
alter table tenant.approvals no force row level security;
alter table tenant.request_receipts add foreign key (tenant_id, approval_id) references tenant.approvals;
alter table tenant.approvals force row level security;

call tenant.isolate('tenant.request_receipts');
