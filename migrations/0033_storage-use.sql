-- Up Migration

-- The sum of a tenant's rows is what it has stored. Writers at the same time each take a row, so none waits.
create table tenant.storage_use (
  tenant_id uuid not null references directory.tenants,
  id uuid not null default gen_random_uuid(),
  bytes bigint not null,
  primary key (tenant_id, id)
);

create function tenant.stored_bytes(stored tenant.document_versions) returns bigint language sql stable
  return octet_length(stored.bytes) + coalesce(octet_length(stored.text), 0);
create function tenant.stored_bytes(stored tenant.drafts) returns bigint language sql stable
  return octet_length(stored.content) + coalesce(octet_length(stored.narrative), 0);
create function tenant.stored_bytes(stored tenant.motion_versions) returns bigint language sql stable
  return octet_length(stored.source) + octet_length(stored.definition);
create function tenant.stored_bytes(stored tenant.approvals) returns bigint language sql stable
  return coalesce(octet_length(stored.result::text), 0);
create function tenant.stored_bytes(stored tenant.motion_runs) returns bigint language sql stable
  return coalesce(octet_length(stored.trigger), 0) + coalesce(octet_length(stored.output), 0);
create function tenant.stored_bytes(stored tenant.motion_steps) returns bigint language sql stable
  return coalesce(octet_length(stored.input), 0) + coalesce(octet_length(stored.output), 0);

create function tenant.count_storage() returns trigger language plpgsql as $$
declare
  whose uuid := coalesce(new.tenant_id, old.tenant_id);
  change bigint := 0;
begin
  if tg_op <> 'DELETE' then change := tenant.stored_bytes(new); end if;
  if tg_op <> 'INSERT' then change := change - tenant.stored_bytes(old); end if;
  if change = 0 then return null; end if;
  update tenant.storage_use set bytes = bytes + change
  where tenant_id = whose and id = (select id from tenant.storage_use where tenant_id = whose limit 1 for update skip locked);
  -- A tenant that is being erased is no longer in the directory.
  if not found then
    insert into tenant.storage_use (tenant_id, bytes) select id, change from directory.tenants where id = whose;
  end if;
  return null;
end $$;

do $$
declare
  counted text;
  changing text;
begin
  for counted, changing in values
    ('document_versions', 'bytes, text'), ('drafts', 'content, narrative'), ('motion_versions', 'source, definition'),
    ('approvals', 'result'), ('motion_runs', 'trigger, output'), ('motion_steps', 'input, output')
  loop
    execute format('alter table tenant.%I no force row level security', counted);
    execute format('insert into tenant.storage_use (tenant_id, bytes)
      select tenant_id, sum(tenant.stored_bytes(stored)) from tenant.%I stored group by tenant_id', counted);
    execute format('alter table tenant.%I force row level security', counted);
    execute format('create trigger storage_use after insert or delete or update of %s on tenant.%I
      for each row execute function tenant.count_storage()', changing, counted);
  end loop;
end $$;
call tenant.isolate('tenant.storage_use');
