-- Up Migration

-- What verification last found, and the full check that is under way. Both can be made again from the ledger.
create table tenant.ledger_checks (
  tenant_id uuid primary key references directory.tenants,
  result jsonb,
  job jsonb
);
call tenant.isolate('tenant.ledger_checks');
