-- Up Migration

create table tenant.tool_sets (
  tenant_id uuid not null references directory.tenants,
  name text not null,
  commands text[] not null,
  groups text[] not null,
  primary key (tenant_id, name)
);
call tenant.isolate('tenant.tool_sets');
