-- A member's session with an MCP server from before 2026, which every replica uses.
create table tenant.upstream_sessions (
  tenant_id uuid not null,
  provider_id uuid not null,
  member_id uuid not null,
  -- Our name for the session. The next one has another.
  id uuid not null,
  -- The address and credential that it was opened with.
  issued_for text not null,
  -- The server's own id for it, and what was agreed in it. Null once it has ended.
  sealed text,
  -- How many writes were made in it, and some of them for reviewers.
  write_count integer not null default 0,
  writes jsonb not null default '[]',
  -- When a session that had writes last ended, and how many it had.
  lost_at timestamptz(3),
  lost_write_count integer not null default 0,
  used_at timestamptz(3) not null default now(),
  -- When a job next keeps it alive or ends it.
  due_at timestamptz(3),
  primary key (tenant_id, provider_id, member_id),
  foreign key (tenant_id, provider_id) references tenant.providers (tenant_id, id) on delete cascade
);
call tenant.isolate('tenant.upstream_sessions');

-- What came down a session's stream on one replica, for a call on another.
create table tenant.upstream_messages (
  tenant_id uuid not null,
  session_id uuid not null,
  id uuid not null,
  -- The JSON-RPC id that it answers. Null for a question or progress.
  request_id bigint,
  sealed text not null,
  at timestamptz not null default clock_timestamp(),
  primary key (tenant_id, session_id, id)
);
call tenant.isolate('tenant.upstream_messages');
