-- Up Migration

-- The line from which the summaries of a command's requests are made.
create table tenant.summary_templates (
  tenant_id uuid not null references directory.tenants,
  command text not null,
  template text not null,
  primary key (tenant_id, command)
);
call tenant.isolate('tenant.summary_templates');

-- The team that a channel serves, which cannot go while it does, and whether its messages have summaries.
alter table tenant.channels add column team text, add column show_summary boolean not null default false;
alter table tenant.channels no force row level security;
alter table tenant.groups no force row level security;
alter table tenant.channels add foreign key (tenant_id, team) references tenant.groups (tenant_id, name) on update cascade;
alter table tenant.channels force row level security;
alter table tenant.groups force row level security;
