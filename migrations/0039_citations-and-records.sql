-- Up Migration

-- A draft is a quarter's pack, a set of audit answers or a board briefing. Only audit answers have a title and answers.
alter table tenant.drafts
  add column kind text not null default 'pack' check (kind in ('pack', 'audit-response', 'board-pack')),
  add column title text,
  add column answers jsonb,
  add column citations jsonb;

create or replace function tenant.stored_bytes(stored tenant.drafts) returns bigint language sql stable
  return octet_length(stored.content) + coalesce(octet_length(stored.narrative), 0)
    + coalesce(octet_length(stored.answers::text), 0) + coalesce(octet_length(stored.citations::text), 0);

-- A period has one pack, with its amendments, and any number of other records.
alter table tenant.filings
  add column kind text not null default 'pack' check (kind in ('pack', 'audit-response', 'board-pack')),
  drop constraint filings_tenant_id_period_revision_key;
create unique index filings_one_pack on tenant.filings (tenant_id, period, revision) where kind = 'pack';
