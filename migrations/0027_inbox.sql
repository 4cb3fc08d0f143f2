-- Up Migration

alter table tenant.approvals no force row level security;

-- Ended requests that their requester took off their inbox.
create table tenant.dismissals (
  tenant_id uuid not null references directory.tenants,
  approval_id uuid not null,
  primary key (tenant_id, approval_id),
  foreign key (tenant_id, approval_id) references tenant.approvals (tenant_id, id)
);

alter table tenant.approvals force row level security;
call tenant.isolate('tenant.dismissals');

-- As its author wrote it, to start the next draft from. The text of record is `content`.
alter table tenant.drafts add column narrative text;
