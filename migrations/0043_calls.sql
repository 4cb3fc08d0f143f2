-- Up Migration

-- Only `id` has to be given to earlier records. Names are compared for equality alone, which is cheapest in "C".
alter table tenant.access_log
  add id uuid not null default gen_random_uuid(),
  add subject text,
  add client_name text,
  add address text,
  add request_id text,
  add teams text[],
  add rule text,
  add approval_id uuid,
  add is_repeat boolean,
  add duration_ms integer,
  add arguments jsonb,
  alter target type text collate "C",
  alter outcome type text collate "C";

-- Earlier records named a route's command together with its parameters, and an approved run by its request.
alter table tenant.access_log no force row level security;
alter table tenant.approvals no force row level security;
update tenant.access_log set target = split_part(target, ' ', 1), subject = substr(target, strpos(target, ' ') + 1)
where action = 'command' and target ~ '^[a-z_]+ ' and outcome <> 'not_found';
update tenant.access_log l set target = a.command, approval_id = a.id from tenant.approvals a
where l.action in ('run approved', 'ask again') and a.tenant_id = l.tenant_id and a.id::text = l.target;
alter table tenant.approvals force row level security;
alter table tenant.access_log force row level security;

-- One index for each combination of command and member. `nulls first` is an order that the primary key cannot give, so
-- the planner never walks through all records in the hope of finding a match early.
alter table tenant.access_log add primary key (tenant_id, at, id);
drop index tenant.access_log_tenant_id_at_idx;
create index on tenant.access_log (tenant_id, target, outcome, at nulls first);
create index on tenant.access_log (tenant_id, member_id, outcome, at nulls first);
create index on tenant.access_log (tenant_id, member_id, target, outcome, at nulls first);
create index on tenant.access_log (tenant_id, outcome, at nulls first) where outcome <> 'ok';

-- A write's record as it stood when the write committed. It goes when the final record is stored, and takes that
-- record's place at `settles_at` if none came. A call that commits twice has two rows.
create table tenant.open_calls (
  like tenant.access_log,
  settles_at timestamptz not null,
  foreign key (tenant_id) references directory.tenants
);
create index on tenant.open_calls (tenant_id, id);
call tenant.isolate('tenant.open_calls');

-- A receiver's URL and header, stored apart so that a request for approval holds only their id.
create table tenant.siem_destinations (
  tenant_id uuid not null references directory.tenants,
  id text not null,
  origin text not null,
  header_name text,
  sealed text not null,
  primary key (tenant_id, id)
);
call tenant.isolate('tenant.siem_destinations');

create table tenant.siems (
  tenant_id uuid primary key references directory.tenants,
  destination_id text not null,
  format text not null,
  sealed_secret text not null,
  created_at timestamptz(3) not null,
  -- The last ledger entry that the receiver has taken.
  ledger_seq bigint not null default 0,
  failures integer not null default 0,
  last_delivered_at timestamptz,
  last_error text,
  last_error_at timestamptz,
  foreign key (tenant_id, destination_id) references tenant.siem_destinations
);
call tenant.isolate('tenant.siems');

-- The keys of records that the SIEM has yet to take, one row for each batch that was stored. A cursor over the records
-- themselves would skip a batch that commits late.
create table tenant.siem_backlog (
  tenant_id uuid not null references directory.tenants,
  oldest timestamptz(3) not null,
  id uuid not null default gen_random_uuid(),
  ats timestamptz(3)[] not null,
  ids uuid[] not null,
  size integer not null,
  primary key (tenant_id, oldest, id)
);
call tenant.isolate('tenant.siem_backlog');
