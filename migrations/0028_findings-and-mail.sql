-- Up Migration

-- What the last check of a provider found, and what its last call did. A provider with neither has no known health.
create table tenant.provider_findings (
  tenant_id uuid not null,
  provider_id uuid not null,
  source text not null check (source in ('check', 'call')),
  state text not null check (state in ('healthy', 'unconfirmed', 'failing')),
  problem text,
  note text,
  -- A call failed in a way that an answer from the service's base address does not disprove.
  outlasts_check boolean not null default false,
  checked_at timestamptz(3) not null,
  primary key (tenant_id, provider_id, source),
  foreign key (tenant_id, provider_id) references tenant.providers (tenant_id, id) on delete cascade
);

-- Only problems are carried over: a row with none was written even when the service had never answered.
alter table tenant.provider_health no force row level security;
alter table tenant.providers no force row level security;
insert into tenant.provider_findings (tenant_id, provider_id, source, state, problem, checked_at)
  select tenant_id, provider_id, 'check', 'failing', problem, checked_at from tenant.provider_health where problem is not null;
alter table tenant.providers force row level security;
alter table tenant.provider_health force row level security, drop column problem, drop column checked_at;
call tenant.isolate('tenant.provider_findings');

-- A mailbox is a channel too. It has an address, and no URL to seal.
alter table tenant.channels no force row level security;
alter table tenant.channels
  drop constraint channels_kind_check,
  add check (kind in ('slack', 'webhook', 'email')),
  add column name text,
  add column address text,
  alter column sealed drop not null,
  add check ((kind = 'email') = (address is not null) and (kind = 'email') = (sealed is null));
update tenant.channels c set name = case when nth = 1 then host else format('%s (%s)', host, nth) end
  from (select tenant_id, id, row_number() over (partition by tenant_id, host order by created_at, id) as nth from tenant.channels) counted
  where (c.tenant_id, c.id) = (counted.tenant_id, counted.id);
alter table tenant.channels alter column name set not null, add unique (tenant_id, name), force row level security;

-- The last mail of a tenant that the mail server took, and the last that it did not.
create table tenant.mail_attempts (
  tenant_id uuid not null references directory.tenants,
  taken boolean not null,
  recipient text not null,
  error text,
  at timestamptz not null,
  primary key (tenant_id, taken)
);
call tenant.isolate('tenant.mail_attempts');
