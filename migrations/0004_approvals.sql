-- Up Migration

create table tenant.approvals (
  tenant_id uuid not null,
  id uuid not null,
  state text not null check (state in
    ('pending', 'approved', 'running', 'done', 'failed', 'unknown', 'rejected', 'withdrawn', 'expired', 'void')),
  command text not null,
  -- What the requester must go on holding.
  permission text not null,
  requester_id uuid not null,
  client jsonb not null,
  title text not null,
  -- What the digest is taken over, and the definition whose hash is in it.
  request jsonb not null,
  definition jsonb not null,
  digest text not null,
  input_digest text not null,
  -- The rule as it was, and who could decide under it, when the request opened.
  rule_name text not null,
  rule jsonb not null,
  eligible uuid[] not null,
  -- Ledger subjects whose change voids the request.
  watches text[] not null,
  reason text,
  result jsonb,
  created_at timestamptz(3) not null,
  expires_at timestamptz(3) not null,
  closed_at timestamptz(3),
  ledger_seq bigint not null,
  primary key (tenant_id, id),
  unique (tenant_id, ledger_seq),
  foreign key (tenant_id, requester_id) references tenant.members
);
create unique index approvals_one_open on tenant.approvals (tenant_id, requester_id, command, input_digest)
  where state in ('pending', 'approved', 'running');
create index on tenant.approvals (tenant_id, command, input_digest);
create index on tenant.approvals (tenant_id, state, ledger_seq);
create index on tenant.approvals (tenant_id, requester_id, ledger_seq);
call tenant.isolate('tenant.approvals');

create table tenant.decisions (
  tenant_id uuid not null,
  approval_id uuid not null,
  member_id uuid not null,
  decision text not null check (decision in ('approve', 'reject')),
  digest text not null,
  meaning text not null,
  comment text,
  name text not null,
  email text not null,
  sign_in jsonb not null,
  passkey jsonb,
  decided_at timestamptz(3) not null,
  ledger_seq bigint not null,
  primary key (tenant_id, approval_id, member_id),
  unique (tenant_id, ledger_seq),
  foreign key (tenant_id, approval_id) references tenant.approvals,
  foreign key (tenant_id, member_id) references tenant.members
);
call tenant.isolate('tenant.decisions');
