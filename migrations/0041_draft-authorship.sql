-- Up Migration

-- A tenant that exists already keeps the sections that its packs have had by default.
alter table directory.tenants add column has_first_sections boolean not null default true;
alter table directory.tenants alter column has_first_sections set default false;

-- Who wrote, edited and adopted each section of a draft. The draft's own text names them too.
create table tenant.draft_authorships (
  tenant_id uuid not null references directory.tenants,
  draft_id uuid not null,
  sections jsonb not null,
  primary key (tenant_id, draft_id),
  foreign key (tenant_id, draft_id) references tenant.drafts
);
call tenant.isolate('tenant.draft_authorships');
