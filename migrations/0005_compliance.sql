-- Up Migration

create table tenant.drafts (
  tenant_id uuid not null,
  id uuid not null,
  period text not null,
  content text not null,
  digest text not null,
  sources jsonb not null,
  findings jsonb not null,
  amends uuid,
  amendment_reason text,
  author_id uuid not null,
  created_at timestamptz(3) not null,
  ledger_seq bigint not null,
  primary key (tenant_id, id),
  unique (tenant_id, ledger_seq),
  check ((amends is null) = (amendment_reason is null)),
  foreign key (tenant_id, author_id) references tenant.members
);

create table tenant.filings (
  tenant_id uuid not null,
  id uuid not null,
  period text not null,
  -- 1 is the period's filing, and each amendment counts up.
  revision integer not null,
  draft_id uuid not null,
  digest text not null,
  approval_id uuid not null,
  filed_by uuid not null,
  filed_at timestamptz(3) not null,
  ledger_seq bigint not null,
  primary key (tenant_id, id),
  unique (tenant_id, period, revision),
  unique (tenant_id, draft_id),
  unique (tenant_id, approval_id),
  unique (tenant_id, ledger_seq),
  foreign key (tenant_id, draft_id) references tenant.drafts,
  foreign key (tenant_id, approval_id) references tenant.approvals,
  foreign key (tenant_id, filed_by) references tenant.members
);

alter table tenant.drafts add foreign key (tenant_id, amends) references tenant.filings;

call tenant.isolate('tenant.drafts');
call tenant.isolate('tenant.filings');
