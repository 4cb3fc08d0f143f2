-- Up Migration

-- A receipt names its filing's ledger entry, which holds the digest of the filing's row, so it needs a row of its own.
create table tenant.receipts (
  tenant_id uuid not null,
  filing_id uuid not null,
  jws text not null,
  primary key (tenant_id, filing_id)
);

-- Checking a new foreign key reads the table that it points to.
alter table tenant.filings no force row level security;
alter table tenant.receipts add foreign key (tenant_id, filing_id) references tenant.filings;
alter table tenant.filings force row level security;

call tenant.isolate('tenant.receipts');
