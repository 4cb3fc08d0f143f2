-- Up Migration

alter table tenant.approvals
  -- Names one attempt to send the call, so that a retry of its outcome cannot touch a later attempt.
  add column claim uuid,
  -- What the service answered after reviewers had resolved the request.
  add column late_answer text check (late_answer in ('done', 'failed')),
  -- The requester's own words on why a call should run again.
  add column requester_reason text;

create function tenant.check_request_change() returns trigger language plpgsql as $$
begin
  if tg_op = 'INSERT' then
    if new.state = 'pending' then return new; end if;
    raise check_violation using message = format('A request cannot begin as %s', new.state);
  end if;
  if old.result is not null and new.result is distinct from old.result then
    raise check_violation using message = format('The result of request %s cannot change', old.id);
  end if;
  if new.state = old.state or (case old.state
    when 'pending' then new.state in ('approved', 'rejected', 'withdrawn', 'expired', 'void', 'unknown')
    when 'approved' then new.state in ('running', 'withdrawn', 'expired', 'void', 'unknown')
    when 'running' then new.state in ('done', 'failed', 'unknown', 'approved')
    when 'unknown' then new.state in ('done', 'failed')
    -- A late success corrects what reviewers found, and never what the service itself said.
    when 'failed' then new.state = 'done' and old.result is null and new.late_answer = 'done' and exists (
      select from tenant.resolutions where tenant_id = old.tenant_id and approval_id = old.id and settles)
    else false end)
  then return new; end if;
  raise check_violation using message = format('Request %s cannot go from %s to %s', old.id, old.state, new.state);
end $$;

create trigger allowed_changes before insert or update on tenant.approvals
  for each row execute function tenant.check_request_change();

-- A rule may ask several reviewers for their findings. The one that completes the quorum settles the request.
alter table tenant.resolutions
  add column settles boolean not null default true,
  add column passkey jsonb,
  drop constraint resolutions_pkey,
  add primary key (tenant_id, approval_id, ledger_seq);
create unique index resolutions_one_settles on tenant.resolutions (tenant_id, approval_id) where settles;
