-- Up Migration

-- Revoking a connector deletes its row. One that is made again under the same name has a new id.
create table tenant.connectors (
  tenant_id uuid not null references directory.tenants,
  id uuid not null,
  name text not null,
  secret_hash text not null,
  created_by uuid not null,
  created_at timestamptz(3) not null,
  primary key (tenant_id, id),
  unique (tenant_id, name),
  unique (tenant_id, secret_hash)
);
call tenant.isolate('tenant.connectors');

-- Each running `countersign connect`. A connector's latest row stays, to show its servers and when it was last heard.
create table tenant.connector_instances (
  tenant_id uuid not null,
  connector_id uuid not null,
  instance uuid not null,
  -- Its present WebSocket, to which other replicas address their messages. Null once that has closed.
  link uuid,
  -- Set while it cannot be reached: until when calls wait for it to come back.
  awaited_until timestamptz(3),
  version text not null,
  servers jsonb not null,
  attached_at timestamptz(3) not null default now(),
  heard_at timestamptz(3) not null default now(),
  primary key (tenant_id, connector_id, instance),
  foreign key (tenant_id, connector_id) references tenant.connectors on delete cascade
);
call tenant.isolate('tenant.connector_instances');

-- Frames on their way between a replica that calls and the one that has the link. Whoever deletes a row has it.
-- It is unlogged, so that no archive keeps a call's content, and no failover brings back a call that was taken.
create unlogged table tenant.connector_messages (
  tenant_id uuid not null references directory.tenants,
  recipient uuid not null,
  id uuid not null,
  position bigint generated always as identity,
  sealed text not null,
  at timestamptz not null default clock_timestamp(),
  primary key (tenant_id, recipient, id)
);
call tenant.isolate('tenant.connector_messages');
