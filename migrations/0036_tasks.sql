-- A task that a host was given: for one of its member's requests, or for a task of an upstream server.
create table tenant.tasks (
  tenant_id uuid not null,
  member_id uuid not null,
  id text not null,
  request_id uuid,
  -- The command and input of the call and, for an upstream's task, its id there.
  sealed text not null,
  -- What the server is asking while an approved call runs.
  sealed_questions text,
  -- The refusal with which it ended, so that a later poll cannot run the call after all.
  sealed_ending text,
  created_at timestamptz not null default now(),
  expires_at timestamptz not null,
  primary key (tenant_id, member_id, id),
  foreign key (tenant_id, member_id) references tenant.members
);
call tenant.isolate('tenant.tasks');

-- The task with which a server answered an approved call, until the call's outcome is known.
create table tenant.awaited_tasks (
  tenant_id uuid not null,
  request_id uuid not null,
  claim uuid not null,
  sealed text not null,
  started_at timestamptz not null default now(),
  primary key (tenant_id, request_id)
);
call tenant.isolate('tenant.awaited_tasks');
