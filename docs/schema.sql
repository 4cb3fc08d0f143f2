-- What the migrations add up to. `npm run schema` writes this file, and `npm run check` compares it.

CREATE SCHEMA directory;

CREATE SCHEMA tenant;

CREATE TYPE directory.home_mark AS ENUM (
);

CREATE PROCEDURE directory.settle()
    LANGUAGE plpgsql
    AS $$
begin
  drop type if exists directory.home_mark;
  create type directory.home_mark as enum ();
  delete from directory.home;
  insert into directory.home values (to_regtype('directory.home_mark'), to_regclass('directory.tenants'));
end $$;

CREATE FUNCTION tenant.check_request_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION tenant.count_storage() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION tenant.current_id() RETURNS uuid
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (NULLIF(current_setting('countersign.tenant'::text, true), ''::text))::uuid;

CREATE PROCEDURE tenant.isolate(IN target regclass)
    LANGUAGE plpgsql
    AS $$
begin
  execute format('alter table %s alter column tenant_id set default tenant.current_id()', target);
  execute format('alter table %s enable row level security, force row level security', target);
  execute format('create policy any_row on %s using (true)', target);
  execute format('create policy own_tenant on %s as restrictive using (tenant_id = tenant.current_id())', target);
end $$;

CREATE TABLE tenant.approvals (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    state text NOT NULL,
    command text NOT NULL,
    permission text NOT NULL,
    requester_id uuid NOT NULL,
    client jsonb NOT NULL,
    title text NOT NULL,
    request jsonb NOT NULL,
    definition jsonb NOT NULL,
    digest text NOT NULL,
    input_digest text NOT NULL,
    rule_name text NOT NULL,
    rule jsonb NOT NULL,
    eligible uuid[] NOT NULL,
    watches text[] NOT NULL,
    reason text,
    result jsonb,
    created_at timestamp(3) with time zone NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL,
    closed_at timestamp(3) with time zone,
    ledger_seq bigint NOT NULL,
    lease_until timestamp(3) with time zone,
    claim uuid,
    late_answer text,
    requester_reason text,
    CONSTRAINT approvals_late_answer_check CHECK ((late_answer = ANY (ARRAY['done'::text, 'failed'::text]))),
    CONSTRAINT approvals_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'approved'::text, 'running'::text, 'done'::text, 'failed'::text, 'unknown'::text, 'rejected'::text, 'withdrawn'::text, 'expired'::text, 'void'::text])))
);

ALTER TABLE ONLY tenant.approvals FORCE ROW LEVEL SECURITY;

CREATE FUNCTION tenant.stored_bytes(stored tenant.approvals) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN COALESCE(octet_length(((stored).result)::text), 0);

CREATE TABLE tenant.document_readings (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    slug text NOT NULL,
    version integer NOT NULL,
    reading integer NOT NULL,
    reader integer NOT NULL,
    text text NOT NULL,
    text_type text NOT NULL,
    text_sha256 text NOT NULL,
    empty boolean NOT NULL,
    notices jsonb NOT NULL,
    table_report jsonb NOT NULL,
    changed boolean NOT NULL,
    read_at timestamp(3) with time zone NOT NULL,
    ledger_seq bigint NOT NULL
);

ALTER TABLE ONLY tenant.document_readings FORCE ROW LEVEL SECURITY;

CREATE FUNCTION tenant.stored_bytes(stored tenant.document_readings) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN octet_length((stored).text);

CREATE TABLE tenant.document_versions (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    slug text NOT NULL,
    version integer NOT NULL,
    sha256 text NOT NULL,
    media_type text NOT NULL,
    filename text,
    size integer NOT NULL,
    bytes bytea NOT NULL,
    text text NOT NULL,
    text_type text NOT NULL,
    text_sha256 text NOT NULL,
    empty boolean NOT NULL,
    notices jsonb NOT NULL,
    table_report jsonb NOT NULL,
    as_of date NOT NULL,
    uploaded_by uuid,
    uploaded_at timestamp(3) with time zone NOT NULL,
    ledger_seq bigint NOT NULL,
    reader integer DEFAULT 1 NOT NULL,
    as_of_assumed boolean DEFAULT false NOT NULL
);

ALTER TABLE ONLY tenant.document_versions FORCE ROW LEVEL SECURITY;

CREATE FUNCTION tenant.stored_bytes(stored tenant.document_versions) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (octet_length((stored).bytes) + COALESCE(octet_length((stored).text), 0));

CREATE TABLE tenant.drafts (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    period text NOT NULL,
    content text NOT NULL,
    digest text NOT NULL,
    sources jsonb NOT NULL,
    findings jsonb NOT NULL,
    amends uuid,
    amendment_reason text,
    author_id uuid NOT NULL,
    created_at timestamp(3) with time zone NOT NULL,
    ledger_seq bigint NOT NULL,
    narrative text,
    kind text DEFAULT 'pack'::text NOT NULL,
    title text,
    answers jsonb,
    citations jsonb,
    CONSTRAINT drafts_check CHECK (((amends IS NULL) = (amendment_reason IS NULL))),
    CONSTRAINT drafts_kind_check CHECK ((kind = ANY (ARRAY['pack'::text, 'audit-response'::text, 'board-pack'::text])))
);

ALTER TABLE ONLY tenant.drafts FORCE ROW LEVEL SECURITY;

CREATE FUNCTION tenant.stored_bytes(stored tenant.drafts) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (((octet_length((stored).content) + COALESCE(octet_length((stored).narrative), 0)) + COALESCE(octet_length(((stored).answers)::text), 0)) + COALESCE(octet_length(((stored).citations)::text), 0));

CREATE TABLE tenant.motion_runs (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    state text NOT NULL,
    cause text NOT NULL,
    event text NOT NULL,
    trigger text NOT NULL,
    output text,
    reason text,
    chain text[] NOT NULL,
    marks text[] DEFAULT '{}'::text[] NOT NULL,
    echoes integer NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    lease uuid,
    lease_until timestamp(3) with time zone,
    created_at timestamp(3) with time zone NOT NULL,
    ended_at timestamp(3) with time zone,
    ledger_seq bigint NOT NULL,
    retried_at timestamp(3) with time zone,
    CONSTRAINT motion_runs_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'waiting'::text, 'done'::text, 'failed'::text, 'unknown'::text, 'cancelled'::text])))
);

ALTER TABLE ONLY tenant.motion_runs FORCE ROW LEVEL SECURITY;

CREATE FUNCTION tenant.stored_bytes(stored tenant.motion_runs) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (COALESCE(octet_length((stored).trigger), 0) + COALESCE(octet_length((stored).output), 0));

CREATE TABLE tenant.motion_steps (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    run_id uuid NOT NULL,
    path text NOT NULL,
    "position" integer NOT NULL,
    command text,
    state text NOT NULL,
    input text,
    output text,
    approval_id uuid,
    tokens jsonb,
    note text,
    at timestamp(3) with time zone NOT NULL,
    is_final boolean DEFAULT false NOT NULL,
    is_partial boolean DEFAULT false NOT NULL,
    CONSTRAINT motion_steps_state_check CHECK ((state = ANY (ARRAY['done'::text, 'skipped'::text, 'sending'::text, 'waiting'::text, 'failed'::text, 'unknown'::text])))
);

ALTER TABLE ONLY tenant.motion_steps FORCE ROW LEVEL SECURITY;

CREATE FUNCTION tenant.stored_bytes(stored tenant.motion_steps) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (COALESCE(octet_length((stored).input), 0) + COALESCE(octet_length((stored).output), 0));

CREATE TABLE tenant.motion_versions (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    author_id uuid NOT NULL,
    source text NOT NULL,
    definition text NOT NULL,
    pins jsonb NOT NULL,
    digest text NOT NULL,
    created_at timestamp(3) with time zone NOT NULL,
    ledger_seq bigint NOT NULL,
    takes_over integer
);

ALTER TABLE ONLY tenant.motion_versions FORCE ROW LEVEL SECURITY;

CREATE FUNCTION tenant.stored_bytes(stored tenant.motion_versions) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (octet_length((stored).source) + octet_length((stored).definition));

CREATE TABLE directory.home (
    mark oid NOT NULL,
    tenants oid NOT NULL
);

CREATE TABLE directory.keys (
    purpose text NOT NULL,
    generation integer NOT NULL,
    sealed text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    signs_from timestamp with time zone,
    retires_earlier_at timestamp with time zone
);

CREATE TABLE directory.migrations (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    run_on timestamp without time zone NOT NULL
);

CREATE SEQUENCE directory.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE directory.migrations_id_seq OWNED BY directory.migrations.id;

CREATE TABLE directory.oauth_artefacts (
    kind text NOT NULL,
    id_hash text NOT NULL,
    sealed text NOT NULL,
    grant_id text,
    uid text,
    consumed_at timestamp with time zone,
    expires_at timestamp with time zone
);

CREATE TABLE directory.sign_in_hints (
    email_hash text NOT NULL,
    tenant_id uuid NOT NULL
);

CREATE TABLE directory.tenants (
    id uuid NOT NULL,
    slug text NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    suspended_at timestamp(3) with time zone,
    limits jsonb DEFAULT '{}'::jsonb NOT NULL,
    has_first_sections boolean DEFAULT false NOT NULL
);

CREATE TABLE directory.throttles (
    key_hash text NOT NULL,
    count integer NOT NULL,
    resets_at timestamp with time zone NOT NULL
);

CREATE TABLE tenant.access_log (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    at timestamp(3) with time zone NOT NULL,
    member_id uuid NOT NULL,
    client_id text NOT NULL,
    action text NOT NULL,
    target text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL COLLATE pg_catalog."C",
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    subject text,
    client_name text,
    address text,
    request_id text,
    teams text[],
    rule text,
    approval_id uuid,
    is_repeat boolean,
    duration_ms integer,
    arguments jsonb
);

ALTER TABLE ONLY tenant.access_log FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.approval_rules (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    rule jsonb NOT NULL
);

ALTER TABLE ONLY tenant.approval_rules FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.awaited_tasks (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    request_id uuid NOT NULL,
    claim uuid NOT NULL,
    sealed text NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE ONLY tenant.awaited_tasks FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.channels (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    kind text NOT NULL,
    host text NOT NULL,
    sealed text,
    created_at timestamp(3) with time zone NOT NULL,
    last_delivered_at timestamp(3) with time zone,
    last_error text,
    checkpoint_seq bigint DEFAULT 0 NOT NULL,
    name text NOT NULL,
    address text,
    stopped_at timestamp(3) with time zone,
    paused_until timestamp(3) with time zone,
    team text,
    show_summary boolean DEFAULT false NOT NULL,
    CONSTRAINT channels_check CHECK ((((kind = 'email'::text) = (address IS NOT NULL)) AND ((kind = 'email'::text) = (sealed IS NULL)))),
    CONSTRAINT channels_kind_check CHECK ((kind = ANY (ARRAY['slack'::text, 'webhook'::text, 'email'::text])))
);

ALTER TABLE ONLY tenant.channels FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.clients (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id text NOT NULL,
    name text NOT NULL,
    redirect_uris text[] NOT NULL,
    trusted boolean NOT NULL,
    sealed_secret text,
    member_id uuid,
    created_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.clients FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.connector_instances (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    connector_id uuid NOT NULL,
    instance uuid NOT NULL,
    link uuid,
    awaited_until timestamp(3) with time zone,
    version text NOT NULL,
    servers jsonb NOT NULL,
    attached_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    heard_at timestamp(3) with time zone DEFAULT now() NOT NULL
);

ALTER TABLE ONLY tenant.connector_instances FORCE ROW LEVEL SECURITY;

CREATE UNLOGGED TABLE tenant.connector_messages (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    recipient uuid NOT NULL,
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    sealed text NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);

ALTER TABLE ONLY tenant.connector_messages FORCE ROW LEVEL SECURITY;

ALTER TABLE tenant.connector_messages ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tenant.connector_messages_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE tenant.connectors (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    name text NOT NULL,
    secret_hash text NOT NULL,
    created_by uuid NOT NULL,
    created_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.connectors FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.decisions (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    approval_id uuid NOT NULL,
    member_id uuid NOT NULL,
    decision text NOT NULL,
    digest text NOT NULL,
    meaning text NOT NULL,
    comment text,
    name text NOT NULL,
    email text NOT NULL,
    sign_in jsonb NOT NULL,
    passkey jsonb,
    decided_at timestamp(3) with time zone NOT NULL,
    ledger_seq bigint NOT NULL,
    CONSTRAINT decisions_decision_check CHECK ((decision = ANY (ARRAY['approve'::text, 'reject'::text])))
);

ALTER TABLE ONLY tenant.decisions FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.dismissals (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    approval_id uuid NOT NULL
);

ALTER TABLE ONLY tenant.dismissals FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.document_reminders (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    slug text NOT NULL,
    due date NOT NULL,
    owner text NOT NULL
);

ALTER TABLE ONLY tenant.document_reminders FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.document_removals (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    slug text NOT NULL,
    through_version integer NOT NULL
);

ALTER TABLE ONLY tenant.document_removals FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.document_reviews (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    slug text NOT NULL,
    version integer NOT NULL,
    kind text NOT NULL,
    as_of date NOT NULL,
    unchanged_since date NOT NULL,
    note text NOT NULL,
    member_id uuid NOT NULL,
    recorded_at timestamp(3) with time zone NOT NULL,
    ledger_seq bigint NOT NULL,
    CONSTRAINT document_reviews_kind_check CHECK ((kind = ANY (ARRAY['review'::text, 'correction'::text])))
);

ALTER TABLE ONLY tenant.document_reviews FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.draft_authorships (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    draft_id uuid NOT NULL,
    sections jsonb NOT NULL
);

ALTER TABLE ONLY tenant.draft_authorships FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.dual_control (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    since timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.dual_control FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.filings (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    period text NOT NULL,
    revision integer NOT NULL,
    draft_id uuid NOT NULL,
    digest text NOT NULL,
    approval_id uuid NOT NULL,
    filed_by uuid NOT NULL,
    filed_at timestamp(3) with time zone NOT NULL,
    ledger_seq bigint NOT NULL,
    kind text DEFAULT 'pack'::text NOT NULL,
    CONSTRAINT filings_kind_check CHECK ((kind = ANY (ARRAY['pack'::text, 'audit-response'::text, 'board-pack'::text])))
);

ALTER TABLE ONLY tenant.filings FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.grants (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id text NOT NULL,
    member_id uuid NOT NULL,
    client_id text NOT NULL,
    client_name text NOT NULL,
    client_trusted boolean NOT NULL,
    resource text NOT NULL,
    signed_in_at timestamp(3) with time zone NOT NULL,
    sign_in_methods text[] NOT NULL,
    created_at timestamp(3) with time zone NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL,
    revoked_at timestamp(3) with time zone,
    redirect_uri text
);

ALTER TABLE ONLY tenant.grants FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.groups (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    members uuid[] NOT NULL,
    source text DEFAULT 'manual'::text NOT NULL,
    follows text,
    former_names text[] DEFAULT '{}'::text[] NOT NULL,
    waiting jsonb,
    CONSTRAINT groups_source_check CHECK ((source = ANY (ARRAY['manual'::text, 'scim'::text, 'identity_provider'::text])))
);

ALTER TABLE ONLY tenant.groups FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.held_jobs (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    task text NOT NULL,
    id text NOT NULL,
    queue text,
    held_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);

ALTER TABLE ONLY tenant.held_jobs FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.identity_providers (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    settings jsonb NOT NULL,
    sealed_secret text NOT NULL,
    created_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.identity_providers FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.invitations (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    email text NOT NULL,
    roles text[] NOT NULL,
    secret_hash text NOT NULL,
    invited_by uuid,
    expires_at timestamp(3) with time zone NOT NULL,
    closed_at timestamp(3) with time zone
);

ALTER TABLE ONLY tenant.invitations FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.issues (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    number bigint NOT NULL,
    title text NOT NULL,
    body text NOT NULL,
    opened_by uuid NOT NULL,
    opened_at timestamp(3) with time zone NOT NULL,
    closed_by uuid,
    closed_at timestamp(3) with time zone,
    CONSTRAINT issues_check CHECK (((closed_by IS NULL) = (closed_at IS NULL))),
    CONSTRAINT issues_number_check CHECK ((number > 0))
);

ALTER TABLE ONLY tenant.issues FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.kept_answers (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    member_id uuid NOT NULL,
    key_hash text NOT NULL,
    request_hash text NOT NULL,
    sealed text,
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);

ALTER TABLE ONLY tenant.kept_answers FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.kits (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    enabled boolean NOT NULL
);

ALTER TABLE ONLY tenant.kits FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.ledger (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    seq bigint NOT NULL,
    at timestamp(3) with time zone NOT NULL,
    type text NOT NULL,
    actor jsonb NOT NULL,
    subject text NOT NULL,
    data jsonb NOT NULL,
    prev text NOT NULL,
    hash text NOT NULL
);

ALTER TABLE ONLY tenant.ledger FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.ledger_checkpoints (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    seq bigint NOT NULL,
    has_root boolean NOT NULL
);

ALTER TABLE ONLY tenant.ledger_checkpoints FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.ledger_checks (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    result jsonb,
    job jsonb
);

ALTER TABLE ONLY tenant.ledger_checks FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.ledger_heads (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    seq bigint NOT NULL,
    hash text NOT NULL,
    only_calls_since text,
    only_calls_until text
);

ALTER TABLE ONLY tenant.ledger_heads FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.ledger_nodes (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    last_seq bigint NOT NULL,
    level smallint NOT NULL,
    hash text NOT NULL
);

ALTER TABLE ONLY tenant.ledger_nodes FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.ledger_timestamps (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    seq bigint NOT NULL,
    checkpoint text NOT NULL,
    response bytea NOT NULL,
    at timestamp with time zone NOT NULL,
    stored_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE ONLY tenant.ledger_timestamps FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.library (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    slug text NOT NULL,
    title text NOT NULL
);

ALTER TABLE ONLY tenant.library FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.log_levels (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    member_id uuid NOT NULL,
    session_id text NOT NULL,
    level text NOT NULL,
    set_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE ONLY tenant.log_levels FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.mail_attempts (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    taken boolean NOT NULL,
    recipient text NOT NULL,
    error text,
    at timestamp with time zone NOT NULL
);

ALTER TABLE ONLY tenant.mail_attempts FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.mailbox (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id bigint NOT NULL,
    member_id uuid NOT NULL,
    address text NOT NULL,
    sealed text NOT NULL,
    posted_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE ONLY tenant.mailbox FORCE ROW LEVEL SECURITY;

ALTER TABLE tenant.mailbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tenant.mailbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE tenant.mappings (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    provider_id uuid NOT NULL,
    mapping jsonb NOT NULL
);

ALTER TABLE ONLY tenant.mappings FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.members (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    kind text NOT NULL,
    email text NOT NULL,
    name text NOT NULL,
    roles text[] NOT NULL,
    password_hash text,
    sign_in_reset_at timestamp(3) with time zone,
    joined_at timestamp(3) with time zone NOT NULL,
    removed_at timestamp(3) with time zone,
    CONSTRAINT members_kind_check CHECK ((kind = ANY (ARRAY['person'::text, 'service'::text]))),
    CONSTRAINT members_roles_check CHECK ((roles <@ ARRAY['admin'::text, 'author'::text, 'reviewer'::text, 'auditor'::text]))
);

ALTER TABLE ONLY tenant.members FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.model_keys (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id text NOT NULL,
    base_url text NOT NULL,
    sealed text NOT NULL
);

ALTER TABLE ONLY tenant.model_keys FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.models (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    provider text NOT NULL,
    model text NOT NULL,
    base_url text NOT NULL,
    key_id text,
    CONSTRAINT models_provider_check CHECK ((provider = ANY (ARRAY['anthropic'::text, 'openai'::text, 'compatible'::text])))
);

ALTER TABLE ONLY tenant.models FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.motions (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    state text NOT NULL,
    reason text,
    active_version integer,
    next_at timestamp(3) with time zone,
    watches text,
    cursor text,
    stalled_at timestamp(3) with time zone,
    CONSTRAINT motions_state_check CHECK ((state = ANY (ARRAY['off'::text, 'on'::text, 'paused'::text])))
);

ALTER TABLE ONLY tenant.motions FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.notes (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    author_id uuid NOT NULL,
    version integer NOT NULL,
    title text NOT NULL,
    text text NOT NULL,
    everyone boolean NOT NULL,
    readers uuid[] NOT NULL,
    salt uuid DEFAULT gen_random_uuid() NOT NULL,
    updated_at timestamp(3) with time zone NOT NULL,
    words tsvector NOT NULL,
    spellings tsvector DEFAULT ''::tsvector NOT NULL
);

ALTER TABLE ONLY tenant.notes FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.open_calls (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    at timestamp(3) with time zone NOT NULL,
    member_id uuid NOT NULL,
    client_id text NOT NULL,
    action text NOT NULL,
    target text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL COLLATE pg_catalog."C",
    id uuid NOT NULL,
    subject text,
    client_name text,
    address text,
    request_id text,
    teams text[],
    rule text,
    approval_id uuid,
    is_repeat boolean,
    duration_ms integer,
    arguments jsonb,
    settles_at timestamp with time zone NOT NULL
);

ALTER TABLE ONLY tenant.open_calls FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.outside_identities (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    issuer text NOT NULL,
    subject text NOT NULL,
    member_id uuid NOT NULL,
    groups text[] NOT NULL,
    sealed_refresh_token text,
    access_until timestamp(3) with time zone NOT NULL,
    check_at timestamp(3) with time zone
);

ALTER TABLE ONLY tenant.outside_identities FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.outside_writes (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    member_id uuid NOT NULL,
    at timestamp(3) with time zone NOT NULL,
    provider text NOT NULL,
    names text[] NOT NULL
);

ALTER TABLE ONLY tenant.outside_writes FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.pack_structures (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    revision integer NOT NULL,
    structure jsonb NOT NULL,
    ledger_seq bigint NOT NULL
);

ALTER TABLE ONLY tenant.pack_structures FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.passkeys (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    member_id uuid NOT NULL,
    credential_id text NOT NULL,
    public_key text NOT NULL,
    transports text[] NOT NULL,
    enrolled_at timestamp(3) with time zone NOT NULL,
    name text DEFAULT 'Passkey'::text NOT NULL
);

ALTER TABLE ONLY tenant.passkeys FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.password_resets (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    secret_hash text NOT NULL,
    member_id uuid NOT NULL,
    started_by uuid,
    expires_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.password_resets FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.prompt_hosts (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    host text NOT NULL
);

ALTER TABLE ONLY tenant.prompt_hosts FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.prompt_use (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    day date NOT NULL,
    host text NOT NULL,
    prompt text NOT NULL,
    requests bigint NOT NULL,
    lists bigint NOT NULL,
    gets bigint NOT NULL,
    templates bigint NOT NULL
);

ALTER TABLE ONLY tenant.prompt_use FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.prompt_wordings (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    prompt text NOT NULL,
    id bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    title text NOT NULL,
    description text NOT NULL
);

ALTER TABLE ONLY tenant.prompt_wordings FORCE ROW LEVEL SECURITY;

ALTER TABLE tenant.prompt_wordings ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tenant.prompt_wordings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE tenant.provider_findings (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    provider_id uuid NOT NULL,
    source text NOT NULL,
    state text NOT NULL,
    problem text,
    note text,
    outlasts_check boolean DEFAULT false NOT NULL,
    checked_at timestamp(3) with time zone NOT NULL,
    CONSTRAINT provider_findings_source_check CHECK ((source = ANY (ARRAY['check'::text, 'call'::text]))),
    CONSTRAINT provider_findings_state_check CHECK ((state = ANY (ARRAY['healthy'::text, 'unconfirmed'::text, 'failing'::text])))
);

ALTER TABLE ONLY tenant.provider_findings FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.provider_health (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    provider_id uuid NOT NULL,
    read_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.provider_health FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.provider_tests (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    provider_id uuid NOT NULL,
    member_id uuid NOT NULL,
    report jsonb NOT NULL,
    sealed_refresh_token text,
    tested_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.provider_tests FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.provider_texts (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    digest text NOT NULL,
    kind text NOT NULL,
    text text NOT NULL,
    outline jsonb,
    stored_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    CONSTRAINT provider_texts_kind_check CHECK ((kind = ANY (ARRAY['definitions'::text, 'spec'::text, 'secret'::text])))
);

ALTER TABLE ONLY tenant.provider_texts FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.provider_tokens (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    provider_id uuid NOT NULL,
    holder text NOT NULL,
    issued_for text NOT NULL,
    sealed text,
    expires_at timestamp(3) with time zone,
    refreshing_until timestamp(3) with time zone,
    demanded_scope text,
    client_forgotten boolean DEFAULT false NOT NULL
);

ALTER TABLE ONLY tenant.provider_tokens FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.providers (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    id uuid NOT NULL,
    revision uuid NOT NULL,
    record jsonb NOT NULL,
    created_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.providers FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.readmissions (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    member_id uuid NOT NULL
);

ALTER TABLE ONLY tenant.readmissions FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.receipts (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    filing_id uuid NOT NULL,
    jws text NOT NULL
);

ALTER TABLE ONLY tenant.receipts FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.request_receipts (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    approval_id uuid NOT NULL,
    ledger_seq bigint NOT NULL,
    jws text NOT NULL
);

ALTER TABLE ONLY tenant.request_receipts FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.resolutions (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    approval_id uuid NOT NULL,
    member_id uuid NOT NULL,
    name text NOT NULL,
    email text NOT NULL,
    outcome text NOT NULL,
    comment text NOT NULL,
    at timestamp(3) with time zone NOT NULL,
    ledger_seq bigint NOT NULL,
    settles boolean DEFAULT true NOT NULL,
    passkey jsonb,
    CONSTRAINT resolutions_outcome_check CHECK ((outcome = ANY (ARRAY['done'::text, 'failed'::text])))
);

ALTER TABLE ONLY tenant.resolutions FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.scim_groups (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    name text NOT NULL,
    external_id text,
    users uuid[] NOT NULL,
    created_at timestamp(3) with time zone NOT NULL,
    modified_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.scim_groups FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.scim_leavers (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    member_id uuid NOT NULL
);

ALTER TABLE ONLY tenant.scim_leavers FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.scim_tokens (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id text NOT NULL,
    name text NOT NULL,
    secret_hash text NOT NULL,
    created_by uuid NOT NULL,
    created_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.scim_tokens FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.scim_users (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid NOT NULL,
    user_name text NOT NULL,
    external_id text,
    email text,
    active boolean NOT NULL,
    attributes jsonb NOT NULL,
    member_id uuid,
    created_at timestamp(3) with time zone NOT NULL,
    modified_at timestamp(3) with time zone NOT NULL
);

ALTER TABLE ONLY tenant.scim_users FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.search_index (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    text_sha256 text NOT NULL,
    part integer NOT NULL,
    words tsvector NOT NULL
);

ALTER TABLE ONLY tenant.search_index FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.settings (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    value jsonb NOT NULL
);

ALTER TABLE ONLY tenant.settings FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.siem_backlog (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    oldest timestamp(3) with time zone NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    ats timestamp(3) with time zone[] NOT NULL,
    ids uuid[] NOT NULL,
    size integer NOT NULL
);

ALTER TABLE ONLY tenant.siem_backlog FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.siem_destinations (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id text NOT NULL,
    origin text NOT NULL,
    header_name text,
    sealed text NOT NULL
);

ALTER TABLE ONLY tenant.siem_destinations FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.siems (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    destination_id text NOT NULL,
    format text NOT NULL,
    sealed_secret text NOT NULL,
    created_at timestamp(3) with time zone NOT NULL,
    ledger_seq bigint DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    last_delivered_at timestamp with time zone,
    last_error text,
    last_error_at timestamp with time zone
);

ALTER TABLE ONLY tenant.siems FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.sign_in_methods (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    provider_id uuid NOT NULL,
    issuer text NOT NULL,
    passwords boolean NOT NULL
);

ALTER TABLE ONLY tenant.sign_in_methods FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.storage_use (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    bytes bigint NOT NULL
);

ALTER TABLE ONLY tenant.storage_use FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.subscriptions (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    member_id uuid NOT NULL,
    session_id text NOT NULL,
    uri text NOT NULL,
    since_seq bigint NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE ONLY tenant.subscriptions FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.summary_templates (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    command text NOT NULL,
    template text NOT NULL
);

ALTER TABLE ONLY tenant.summary_templates FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.tasks (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    member_id uuid NOT NULL,
    id text NOT NULL,
    request_id uuid,
    sealed text NOT NULL,
    sealed_questions text,
    sealed_ending text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

ALTER TABLE ONLY tenant.tasks FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.tool_sets (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    commands text[] NOT NULL,
    groups text[] NOT NULL
);

ALTER TABLE ONLY tenant.tool_sets FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.upstream_messages (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    session_id uuid NOT NULL,
    id uuid NOT NULL,
    request_id bigint,
    sealed text NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);

ALTER TABLE ONLY tenant.upstream_messages FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.upstream_sessions (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    provider_id uuid NOT NULL,
    member_id uuid NOT NULL,
    id uuid NOT NULL,
    issued_for text NOT NULL,
    sealed text,
    write_count integer DEFAULT 0 NOT NULL,
    writes jsonb DEFAULT '[]'::jsonb NOT NULL,
    lost_at timestamp(3) with time zone,
    lost_write_count integer DEFAULT 0 NOT NULL,
    used_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    due_at timestamp(3) with time zone
);

ALTER TABLE ONLY tenant.upstream_sessions FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.webhook_secrets (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    author_id uuid NOT NULL,
    sealed text NOT NULL
);

ALTER TABLE ONLY tenant.webhook_secrets FORCE ROW LEVEL SECURITY;

CREATE TABLE tenant.workflows (
    tenant_id uuid DEFAULT tenant.current_id() NOT NULL,
    name text NOT NULL,
    workflow jsonb NOT NULL,
    tokens integer NOT NULL
);

ALTER TABLE ONLY tenant.workflows FORCE ROW LEVEL SECURITY;

ALTER TABLE ONLY directory.migrations ALTER COLUMN id SET DEFAULT nextval('directory.migrations_id_seq'::regclass);

ALTER TABLE ONLY directory.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (purpose, generation);

ALTER TABLE ONLY directory.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);

ALTER TABLE ONLY directory.oauth_artefacts
    ADD CONSTRAINT oauth_artefacts_pkey PRIMARY KEY (kind, id_hash);

ALTER TABLE ONLY directory.sign_in_hints
    ADD CONSTRAINT sign_in_hints_pkey PRIMARY KEY (email_hash, tenant_id);

ALTER TABLE ONLY directory.tenants
    ADD CONSTRAINT tenants_pkey PRIMARY KEY (id);

ALTER TABLE ONLY directory.tenants
    ADD CONSTRAINT tenants_slug_key UNIQUE (slug);

ALTER TABLE ONLY directory.throttles
    ADD CONSTRAINT throttles_pkey PRIMARY KEY (key_hash);

ALTER TABLE ONLY tenant.access_log
    ADD CONSTRAINT access_log_pkey PRIMARY KEY (tenant_id, at, id);

ALTER TABLE ONLY tenant.approval_rules
    ADD CONSTRAINT approval_rules_pkey PRIMARY KEY (tenant_id, name);

ALTER TABLE ONLY tenant.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.approvals
    ADD CONSTRAINT approvals_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.awaited_tasks
    ADD CONSTRAINT awaited_tasks_pkey PRIMARY KEY (tenant_id, request_id);

ALTER TABLE ONLY tenant.channels
    ADD CONSTRAINT channels_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.channels
    ADD CONSTRAINT channels_tenant_id_name_key UNIQUE (tenant_id, name);

ALTER TABLE ONLY tenant.clients
    ADD CONSTRAINT clients_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.connector_instances
    ADD CONSTRAINT connector_instances_pkey PRIMARY KEY (tenant_id, connector_id, instance);

ALTER TABLE ONLY tenant.connector_messages
    ADD CONSTRAINT connector_messages_pkey PRIMARY KEY (tenant_id, recipient, id);

ALTER TABLE ONLY tenant.connectors
    ADD CONSTRAINT connectors_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.connectors
    ADD CONSTRAINT connectors_tenant_id_name_key UNIQUE (tenant_id, name);

ALTER TABLE ONLY tenant.connectors
    ADD CONSTRAINT connectors_tenant_id_secret_hash_key UNIQUE (tenant_id, secret_hash);

ALTER TABLE ONLY tenant.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (tenant_id, approval_id, member_id);

ALTER TABLE ONLY tenant.decisions
    ADD CONSTRAINT decisions_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.dismissals
    ADD CONSTRAINT dismissals_pkey PRIMARY KEY (tenant_id, approval_id);

ALTER TABLE ONLY tenant.document_readings
    ADD CONSTRAINT document_readings_pkey PRIMARY KEY (tenant_id, slug, version, reading);

ALTER TABLE ONLY tenant.document_readings
    ADD CONSTRAINT document_readings_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.document_reminders
    ADD CONSTRAINT document_reminders_pkey PRIMARY KEY (tenant_id, slug, due, owner);

ALTER TABLE ONLY tenant.document_removals
    ADD CONSTRAINT document_removals_pkey PRIMARY KEY (tenant_id, slug, through_version);

ALTER TABLE ONLY tenant.document_reviews
    ADD CONSTRAINT document_reviews_pkey PRIMARY KEY (tenant_id, slug, version, ledger_seq);

ALTER TABLE ONLY tenant.document_reviews
    ADD CONSTRAINT document_reviews_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.document_versions
    ADD CONSTRAINT document_versions_pkey PRIMARY KEY (tenant_id, slug, version);

ALTER TABLE ONLY tenant.document_versions
    ADD CONSTRAINT document_versions_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.draft_authorships
    ADD CONSTRAINT draft_authorships_pkey PRIMARY KEY (tenant_id, draft_id);

ALTER TABLE ONLY tenant.drafts
    ADD CONSTRAINT drafts_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.drafts
    ADD CONSTRAINT drafts_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.dual_control
    ADD CONSTRAINT dual_control_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY tenant.filings
    ADD CONSTRAINT filings_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.filings
    ADD CONSTRAINT filings_tenant_id_approval_id_key UNIQUE (tenant_id, approval_id);

ALTER TABLE ONLY tenant.filings
    ADD CONSTRAINT filings_tenant_id_draft_id_key UNIQUE (tenant_id, draft_id);

ALTER TABLE ONLY tenant.filings
    ADD CONSTRAINT filings_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.groups
    ADD CONSTRAINT groups_pkey PRIMARY KEY (tenant_id, name);

ALTER TABLE ONLY tenant.identity_providers
    ADD CONSTRAINT identity_providers_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.invitations
    ADD CONSTRAINT invitations_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.invitations
    ADD CONSTRAINT invitations_tenant_id_secret_hash_key UNIQUE (tenant_id, secret_hash);

ALTER TABLE ONLY tenant.issues
    ADD CONSTRAINT issues_pkey PRIMARY KEY (tenant_id, number);

ALTER TABLE ONLY tenant.kept_answers
    ADD CONSTRAINT kept_answers_pkey PRIMARY KEY (tenant_id, member_id, key_hash);

ALTER TABLE ONLY tenant.kits
    ADD CONSTRAINT kits_pkey PRIMARY KEY (tenant_id, name);

ALTER TABLE ONLY tenant.ledger_checkpoints
    ADD CONSTRAINT ledger_checkpoints_pkey PRIMARY KEY (tenant_id, seq, has_root);

ALTER TABLE ONLY tenant.ledger_checks
    ADD CONSTRAINT ledger_checks_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY tenant.ledger_heads
    ADD CONSTRAINT ledger_heads_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY tenant.ledger_nodes
    ADD CONSTRAINT ledger_nodes_pkey PRIMARY KEY (tenant_id, last_seq, level);

ALTER TABLE ONLY tenant.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (tenant_id, seq);

ALTER TABLE ONLY tenant.ledger_timestamps
    ADD CONSTRAINT ledger_timestamps_pkey PRIMARY KEY (tenant_id, seq);

ALTER TABLE ONLY tenant.library
    ADD CONSTRAINT library_pkey PRIMARY KEY (tenant_id, slug);

ALTER TABLE ONLY tenant.log_levels
    ADD CONSTRAINT log_levels_pkey PRIMARY KEY (tenant_id, member_id, session_id);

ALTER TABLE ONLY tenant.mail_attempts
    ADD CONSTRAINT mail_attempts_pkey PRIMARY KEY (tenant_id, taken);

ALTER TABLE ONLY tenant.mailbox
    ADD CONSTRAINT mailbox_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.mappings
    ADD CONSTRAINT mappings_pkey PRIMARY KEY (tenant_id, provider_id);

ALTER TABLE ONLY tenant.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.model_keys
    ADD CONSTRAINT model_keys_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.models
    ADD CONSTRAINT models_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY tenant.motion_runs
    ADD CONSTRAINT motion_runs_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.motion_runs
    ADD CONSTRAINT motion_runs_tenant_id_name_event_key UNIQUE (tenant_id, name, event);

ALTER TABLE ONLY tenant.motion_steps
    ADD CONSTRAINT motion_steps_pkey PRIMARY KEY (tenant_id, run_id, path);

ALTER TABLE ONLY tenant.motion_versions
    ADD CONSTRAINT motion_versions_pkey PRIMARY KEY (tenant_id, name, version);

ALTER TABLE ONLY tenant.motion_versions
    ADD CONSTRAINT motion_versions_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.motions
    ADD CONSTRAINT motions_pkey PRIMARY KEY (tenant_id, name);

ALTER TABLE ONLY tenant.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.outside_identities
    ADD CONSTRAINT outside_identities_pkey PRIMARY KEY (tenant_id, issuer, subject);

ALTER TABLE ONLY tenant.outside_identities
    ADD CONSTRAINT outside_identities_tenant_id_member_id_issuer_key UNIQUE (tenant_id, member_id, issuer);

ALTER TABLE ONLY tenant.pack_structures
    ADD CONSTRAINT pack_structures_pkey PRIMARY KEY (tenant_id, revision);

ALTER TABLE ONLY tenant.pack_structures
    ADD CONSTRAINT pack_structures_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.passkeys
    ADD CONSTRAINT passkeys_pkey PRIMARY KEY (tenant_id, credential_id);

ALTER TABLE ONLY tenant.password_resets
    ADD CONSTRAINT password_resets_pkey PRIMARY KEY (tenant_id, secret_hash);

ALTER TABLE ONLY tenant.prompt_hosts
    ADD CONSTRAINT prompt_hosts_pkey PRIMARY KEY (tenant_id, host);

ALTER TABLE ONLY tenant.prompt_use
    ADD CONSTRAINT prompt_use_pkey PRIMARY KEY (tenant_id, day, host, prompt);

ALTER TABLE ONLY tenant.prompt_wordings
    ADD CONSTRAINT prompt_wordings_pkey PRIMARY KEY (tenant_id, prompt, id);

ALTER TABLE ONLY tenant.provider_findings
    ADD CONSTRAINT provider_findings_pkey PRIMARY KEY (tenant_id, provider_id, source);

ALTER TABLE ONLY tenant.provider_health
    ADD CONSTRAINT provider_health_pkey PRIMARY KEY (tenant_id, provider_id);

ALTER TABLE ONLY tenant.provider_tests
    ADD CONSTRAINT provider_tests_pkey PRIMARY KEY (tenant_id, provider_id, member_id);

ALTER TABLE ONLY tenant.provider_texts
    ADD CONSTRAINT provider_texts_pkey PRIMARY KEY (tenant_id, kind, digest);

ALTER TABLE ONLY tenant.provider_tokens
    ADD CONSTRAINT provider_tokens_pkey PRIMARY KEY (tenant_id, provider_id, holder, issued_for);

ALTER TABLE ONLY tenant.providers
    ADD CONSTRAINT providers_pkey PRIMARY KEY (tenant_id, name);

ALTER TABLE ONLY tenant.providers
    ADD CONSTRAINT providers_tenant_id_id_key UNIQUE (tenant_id, id);

ALTER TABLE ONLY tenant.readmissions
    ADD CONSTRAINT readmissions_pkey PRIMARY KEY (tenant_id, member_id);

ALTER TABLE ONLY tenant.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (tenant_id, filing_id);

ALTER TABLE ONLY tenant.request_receipts
    ADD CONSTRAINT request_receipts_pkey PRIMARY KEY (tenant_id, approval_id, ledger_seq);

ALTER TABLE ONLY tenant.resolutions
    ADD CONSTRAINT resolutions_pkey PRIMARY KEY (tenant_id, approval_id, ledger_seq);

ALTER TABLE ONLY tenant.resolutions
    ADD CONSTRAINT resolutions_tenant_id_ledger_seq_key UNIQUE (tenant_id, ledger_seq);

ALTER TABLE ONLY tenant.scim_groups
    ADD CONSTRAINT scim_groups_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.scim_leavers
    ADD CONSTRAINT scim_leavers_pkey PRIMARY KEY (tenant_id, member_id);

ALTER TABLE ONLY tenant.scim_tokens
    ADD CONSTRAINT scim_tokens_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.scim_tokens
    ADD CONSTRAINT scim_tokens_tenant_id_secret_hash_key UNIQUE (tenant_id, secret_hash);

ALTER TABLE ONLY tenant.scim_users
    ADD CONSTRAINT scim_users_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.scim_users
    ADD CONSTRAINT scim_users_tenant_id_member_id_key UNIQUE (tenant_id, member_id);

ALTER TABLE ONLY tenant.scim_users
    ADD CONSTRAINT scim_users_tenant_id_user_name_key UNIQUE (tenant_id, user_name);

ALTER TABLE ONLY tenant.search_index
    ADD CONSTRAINT search_index_pkey PRIMARY KEY (tenant_id, text_sha256, part);

ALTER TABLE ONLY tenant.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (tenant_id, name);

ALTER TABLE ONLY tenant.siem_backlog
    ADD CONSTRAINT siem_backlog_pkey PRIMARY KEY (tenant_id, oldest, id);

ALTER TABLE ONLY tenant.siem_destinations
    ADD CONSTRAINT siem_destinations_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.siems
    ADD CONSTRAINT siems_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY tenant.sign_in_methods
    ADD CONSTRAINT sign_in_methods_pkey PRIMARY KEY (tenant_id);

ALTER TABLE ONLY tenant.storage_use
    ADD CONSTRAINT storage_use_pkey PRIMARY KEY (tenant_id, id);

ALTER TABLE ONLY tenant.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (tenant_id, member_id, session_id, uri);

ALTER TABLE ONLY tenant.summary_templates
    ADD CONSTRAINT summary_templates_pkey PRIMARY KEY (tenant_id, command);

ALTER TABLE ONLY tenant.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (tenant_id, member_id, id);

ALTER TABLE ONLY tenant.tool_sets
    ADD CONSTRAINT tool_sets_pkey PRIMARY KEY (tenant_id, name);

ALTER TABLE ONLY tenant.upstream_messages
    ADD CONSTRAINT upstream_messages_pkey PRIMARY KEY (tenant_id, session_id, id);

ALTER TABLE ONLY tenant.upstream_sessions
    ADD CONSTRAINT upstream_sessions_pkey PRIMARY KEY (tenant_id, provider_id, member_id);

ALTER TABLE ONLY tenant.webhook_secrets
    ADD CONSTRAINT webhook_secrets_pkey PRIMARY KEY (tenant_id, name, author_id);

ALTER TABLE ONLY tenant.workflows
    ADD CONSTRAINT workflows_pkey PRIMARY KEY (tenant_id, name);

CREATE INDEX oauth_artefacts_expires_at_idx ON directory.oauth_artefacts USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX oauth_artefacts_grant_id_idx ON directory.oauth_artefacts USING btree (grant_id) WHERE (grant_id IS NOT NULL);

CREATE INDEX oauth_artefacts_uid_idx ON directory.oauth_artefacts USING btree (uid) WHERE (uid IS NOT NULL);

CREATE INDEX tenants_id_idx ON directory.tenants USING btree (id) WHERE (limits <> '{}'::jsonb);

CREATE INDEX access_log_tenant_id_member_id_outcome_at_idx ON tenant.access_log USING btree (tenant_id, member_id, outcome, at NULLS FIRST);

CREATE INDEX access_log_tenant_id_member_id_target_outcome_at_idx ON tenant.access_log USING btree (tenant_id, member_id, target, outcome, at NULLS FIRST);

CREATE INDEX access_log_tenant_id_outcome_at_idx ON tenant.access_log USING btree (tenant_id, outcome, at NULLS FIRST) WHERE (outcome <> 'ok'::text);

CREATE INDEX access_log_tenant_id_target_outcome_at_idx ON tenant.access_log USING btree (tenant_id, target, outcome, at NULLS FIRST);

CREATE UNIQUE INDEX approvals_one_open ON tenant.approvals USING btree (tenant_id, requester_id, command, input_digest) WHERE (state = ANY (ARRAY['pending'::text, 'approved'::text, 'running'::text]));

CREATE INDEX approvals_tenant_id_command_input_digest_idx ON tenant.approvals USING btree (tenant_id, command, input_digest);

CREATE INDEX approvals_tenant_id_expr_idx ON tenant.approvals USING btree (tenant_id, (((request -> 'motion'::text) ->> 'run'::text))) WHERE (request ? 'motion'::text);

CREATE INDEX approvals_tenant_id_requester_id_ledger_seq_idx ON tenant.approvals USING btree (tenant_id, requester_id, ledger_seq);

CREATE INDEX approvals_tenant_id_state_ledger_seq_idx ON tenant.approvals USING btree (tenant_id, state, ledger_seq);

CREATE UNIQUE INDEX filings_one_pack ON tenant.filings USING btree (tenant_id, period, revision) WHERE (kind = 'pack'::text);

CREATE INDEX grants_tenant_id_member_id_idx ON tenant.grants USING btree (tenant_id, member_id);

CREATE INDEX held_jobs_tenant_id_held_at_idx ON tenant.held_jobs USING btree (tenant_id, held_at);

CREATE INDEX issues_tenant_id_closed_at_number_idx ON tenant.issues USING btree (tenant_id, closed_at, number);

CREATE INDEX kept_answers_tenant_id_member_id_started_at_idx ON tenant.kept_answers USING btree (tenant_id, member_id, started_at);

CREATE INDEX ledger_tenant_id_subject_seq_idx ON tenant.ledger USING btree (tenant_id, subject, seq);

CREATE INDEX mailbox_tenant_id_posted_at_idx ON tenant.mailbox USING btree (tenant_id, posted_at);

CREATE UNIQUE INDEX members_tenant_id_email_idx ON tenant.members USING btree (tenant_id, email) WHERE (removed_at IS NULL);

CREATE INDEX motion_runs_tenant_id_name_ledger_seq_idx ON tenant.motion_runs USING btree (tenant_id, name, ledger_seq);

CREATE INDEX notes_tenant_id_author_id_idx ON tenant.notes USING btree (tenant_id, author_id);

CREATE INDEX notes_tenant_id_updated_at_id_idx ON tenant.notes USING btree (tenant_id, updated_at, id);

CREATE INDEX open_calls_tenant_id_id_idx ON tenant.open_calls USING btree (tenant_id, id);

CREATE INDEX outside_writes_tenant_id_member_id_at_idx ON tenant.outside_writes USING btree (tenant_id, member_id, at);

CREATE INDEX passkeys_tenant_id_member_id_idx ON tenant.passkeys USING btree (tenant_id, member_id);

CREATE UNIQUE INDEX resolutions_one_settles ON tenant.resolutions USING btree (tenant_id, approval_id) WHERE settles;

CREATE INDEX scim_users_tenant_id_email_idx ON tenant.scim_users USING btree (tenant_id, email);

CREATE INDEX scim_users_tenant_id_external_id_idx ON tenant.scim_users USING btree (tenant_id, external_id);

CREATE INDEX subscriptions_tenant_id_uri_idx ON tenant.subscriptions USING btree (tenant_id, uri);

CREATE TRIGGER allowed_changes BEFORE INSERT OR UPDATE ON tenant.approvals FOR EACH ROW EXECUTE FUNCTION tenant.check_request_change();

CREATE TRIGGER storage_use AFTER INSERT OR DELETE OR UPDATE OF result ON tenant.approvals FOR EACH ROW EXECUTE FUNCTION tenant.count_storage();

CREATE TRIGGER storage_use AFTER INSERT OR DELETE OR UPDATE OF text ON tenant.document_readings FOR EACH ROW EXECUTE FUNCTION tenant.count_storage();

CREATE TRIGGER storage_use AFTER INSERT OR DELETE OR UPDATE OF bytes, text ON tenant.document_versions FOR EACH ROW EXECUTE FUNCTION tenant.count_storage();

CREATE TRIGGER storage_use AFTER INSERT OR DELETE OR UPDATE OF content, narrative ON tenant.drafts FOR EACH ROW EXECUTE FUNCTION tenant.count_storage();

CREATE TRIGGER storage_use AFTER INSERT OR DELETE OR UPDATE OF trigger, output ON tenant.motion_runs FOR EACH ROW EXECUTE FUNCTION tenant.count_storage();

CREATE TRIGGER storage_use AFTER INSERT OR DELETE OR UPDATE OF input, output ON tenant.motion_steps FOR EACH ROW EXECUTE FUNCTION tenant.count_storage();

CREATE TRIGGER storage_use AFTER INSERT OR DELETE OR UPDATE OF source, definition ON tenant.motion_versions FOR EACH ROW EXECUTE FUNCTION tenant.count_storage();

ALTER TABLE ONLY directory.sign_in_hints
    ADD CONSTRAINT sign_in_hints_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.access_log
    ADD CONSTRAINT access_log_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.approval_rules
    ADD CONSTRAINT approval_rules_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.approvals
    ADD CONSTRAINT approvals_tenant_id_requester_id_fkey FOREIGN KEY (tenant_id, requester_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.channels
    ADD CONSTRAINT channels_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.channels
    ADD CONSTRAINT channels_tenant_id_team_fkey FOREIGN KEY (tenant_id, team) REFERENCES tenant.groups(tenant_id, name) ON UPDATE CASCADE;

ALTER TABLE ONLY tenant.clients
    ADD CONSTRAINT clients_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.clients
    ADD CONSTRAINT clients_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.connector_instances
    ADD CONSTRAINT connector_instances_tenant_id_connector_id_fkey FOREIGN KEY (tenant_id, connector_id) REFERENCES tenant.connectors(tenant_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY tenant.connector_messages
    ADD CONSTRAINT connector_messages_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.connectors
    ADD CONSTRAINT connectors_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.decisions
    ADD CONSTRAINT decisions_tenant_id_approval_id_fkey FOREIGN KEY (tenant_id, approval_id) REFERENCES tenant.approvals(tenant_id, id);

ALTER TABLE ONLY tenant.decisions
    ADD CONSTRAINT decisions_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.dismissals
    ADD CONSTRAINT dismissals_tenant_id_approval_id_fkey FOREIGN KEY (tenant_id, approval_id) REFERENCES tenant.approvals(tenant_id, id);

ALTER TABLE ONLY tenant.dismissals
    ADD CONSTRAINT dismissals_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.document_readings
    ADD CONSTRAINT document_readings_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.document_readings
    ADD CONSTRAINT document_readings_tenant_id_slug_version_fkey FOREIGN KEY (tenant_id, slug, version) REFERENCES tenant.document_versions(tenant_id, slug, version);

ALTER TABLE ONLY tenant.document_reminders
    ADD CONSTRAINT document_reminders_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.document_removals
    ADD CONSTRAINT document_removals_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.document_reviews
    ADD CONSTRAINT document_reviews_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.document_reviews
    ADD CONSTRAINT document_reviews_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.document_reviews
    ADD CONSTRAINT document_reviews_tenant_id_slug_version_fkey FOREIGN KEY (tenant_id, slug, version) REFERENCES tenant.document_versions(tenant_id, slug, version);

ALTER TABLE ONLY tenant.document_versions
    ADD CONSTRAINT document_versions_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.document_versions
    ADD CONSTRAINT document_versions_tenant_id_uploaded_by_fkey FOREIGN KEY (tenant_id, uploaded_by) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.draft_authorships
    ADD CONSTRAINT draft_authorships_tenant_id_draft_id_fkey FOREIGN KEY (tenant_id, draft_id) REFERENCES tenant.drafts(tenant_id, id);

ALTER TABLE ONLY tenant.draft_authorships
    ADD CONSTRAINT draft_authorships_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.drafts
    ADD CONSTRAINT drafts_tenant_id_amends_fkey FOREIGN KEY (tenant_id, amends) REFERENCES tenant.filings(tenant_id, id);

ALTER TABLE ONLY tenant.drafts
    ADD CONSTRAINT drafts_tenant_id_author_id_fkey FOREIGN KEY (tenant_id, author_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.dual_control
    ADD CONSTRAINT dual_control_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.filings
    ADD CONSTRAINT filings_tenant_id_approval_id_fkey FOREIGN KEY (tenant_id, approval_id) REFERENCES tenant.approvals(tenant_id, id);

ALTER TABLE ONLY tenant.filings
    ADD CONSTRAINT filings_tenant_id_draft_id_fkey FOREIGN KEY (tenant_id, draft_id) REFERENCES tenant.drafts(tenant_id, id);

ALTER TABLE ONLY tenant.filings
    ADD CONSTRAINT filings_tenant_id_filed_by_fkey FOREIGN KEY (tenant_id, filed_by) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.grants
    ADD CONSTRAINT grants_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.groups
    ADD CONSTRAINT groups_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.held_jobs
    ADD CONSTRAINT held_jobs_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.identity_providers
    ADD CONSTRAINT identity_providers_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.invitations
    ADD CONSTRAINT invitations_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.invitations
    ADD CONSTRAINT invitations_tenant_id_invited_by_fkey FOREIGN KEY (tenant_id, invited_by) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.issues
    ADD CONSTRAINT issues_tenant_id_closed_by_fkey FOREIGN KEY (tenant_id, closed_by) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.issues
    ADD CONSTRAINT issues_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.issues
    ADD CONSTRAINT issues_tenant_id_opened_by_fkey FOREIGN KEY (tenant_id, opened_by) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.kept_answers
    ADD CONSTRAINT kept_answers_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.kits
    ADD CONSTRAINT kits_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.ledger_checkpoints
    ADD CONSTRAINT ledger_checkpoints_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.ledger_checks
    ADD CONSTRAINT ledger_checks_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.ledger_heads
    ADD CONSTRAINT ledger_heads_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.ledger_nodes
    ADD CONSTRAINT ledger_nodes_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.ledger
    ADD CONSTRAINT ledger_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.ledger_timestamps
    ADD CONSTRAINT ledger_timestamps_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.library
    ADD CONSTRAINT library_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.log_levels
    ADD CONSTRAINT log_levels_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.mail_attempts
    ADD CONSTRAINT mail_attempts_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.mailbox
    ADD CONSTRAINT mailbox_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.mappings
    ADD CONSTRAINT mappings_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.mappings
    ADD CONSTRAINT mappings_tenant_id_provider_id_fkey FOREIGN KEY (tenant_id, provider_id) REFERENCES tenant.providers(tenant_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY tenant.members
    ADD CONSTRAINT members_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.model_keys
    ADD CONSTRAINT model_keys_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.models
    ADD CONSTRAINT models_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.models
    ADD CONSTRAINT models_tenant_id_key_id_fkey FOREIGN KEY (tenant_id, key_id) REFERENCES tenant.model_keys(tenant_id, id);

ALTER TABLE ONLY tenant.motion_runs
    ADD CONSTRAINT motion_runs_tenant_id_name_version_fkey FOREIGN KEY (tenant_id, name, version) REFERENCES tenant.motion_versions(tenant_id, name, version);

ALTER TABLE ONLY tenant.motion_steps
    ADD CONSTRAINT motion_steps_tenant_id_run_id_fkey FOREIGN KEY (tenant_id, run_id) REFERENCES tenant.motion_runs(tenant_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY tenant.motion_versions
    ADD CONSTRAINT motion_versions_tenant_id_author_id_fkey FOREIGN KEY (tenant_id, author_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.motions
    ADD CONSTRAINT motions_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.motions
    ADD CONSTRAINT motions_tenant_id_name_active_version_fkey FOREIGN KEY (tenant_id, name, active_version) REFERENCES tenant.motion_versions(tenant_id, name, version);

ALTER TABLE ONLY tenant.notes
    ADD CONSTRAINT notes_tenant_id_author_id_fkey FOREIGN KEY (tenant_id, author_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.notes
    ADD CONSTRAINT notes_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.open_calls
    ADD CONSTRAINT open_calls_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.outside_identities
    ADD CONSTRAINT outside_identities_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.outside_writes
    ADD CONSTRAINT outside_writes_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.pack_structures
    ADD CONSTRAINT pack_structures_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.passkeys
    ADD CONSTRAINT passkeys_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.password_resets
    ADD CONSTRAINT password_resets_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.password_resets
    ADD CONSTRAINT password_resets_tenant_id_started_by_fkey FOREIGN KEY (tenant_id, started_by) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.prompt_hosts
    ADD CONSTRAINT prompt_hosts_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.prompt_use
    ADD CONSTRAINT prompt_use_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.prompt_wordings
    ADD CONSTRAINT prompt_wordings_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.provider_findings
    ADD CONSTRAINT provider_findings_tenant_id_provider_id_fkey FOREIGN KEY (tenant_id, provider_id) REFERENCES tenant.providers(tenant_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY tenant.provider_health
    ADD CONSTRAINT provider_health_tenant_id_provider_id_fkey FOREIGN KEY (tenant_id, provider_id) REFERENCES tenant.providers(tenant_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY tenant.provider_tests
    ADD CONSTRAINT provider_tests_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.provider_tests
    ADD CONSTRAINT provider_tests_tenant_id_provider_id_fkey FOREIGN KEY (tenant_id, provider_id) REFERENCES tenant.identity_providers(tenant_id, id);

ALTER TABLE ONLY tenant.provider_texts
    ADD CONSTRAINT provider_texts_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.provider_tokens
    ADD CONSTRAINT provider_tokens_tenant_id_provider_id_fkey FOREIGN KEY (tenant_id, provider_id) REFERENCES tenant.providers(tenant_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY tenant.providers
    ADD CONSTRAINT providers_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.readmissions
    ADD CONSTRAINT readmissions_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.receipts
    ADD CONSTRAINT receipts_tenant_id_filing_id_fkey FOREIGN KEY (tenant_id, filing_id) REFERENCES tenant.filings(tenant_id, id);

ALTER TABLE ONLY tenant.request_receipts
    ADD CONSTRAINT request_receipts_tenant_id_approval_id_fkey FOREIGN KEY (tenant_id, approval_id) REFERENCES tenant.approvals(tenant_id, id);

ALTER TABLE ONLY tenant.resolutions
    ADD CONSTRAINT resolutions_tenant_id_approval_id_fkey FOREIGN KEY (tenant_id, approval_id) REFERENCES tenant.approvals(tenant_id, id);

ALTER TABLE ONLY tenant.resolutions
    ADD CONSTRAINT resolutions_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.search_index
    ADD CONSTRAINT search_index_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.settings
    ADD CONSTRAINT settings_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.siem_backlog
    ADD CONSTRAINT siem_backlog_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.siem_destinations
    ADD CONSTRAINT siem_destinations_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.siems
    ADD CONSTRAINT siems_tenant_id_destination_id_fkey FOREIGN KEY (tenant_id, destination_id) REFERENCES tenant.siem_destinations(tenant_id, id);

ALTER TABLE ONLY tenant.siems
    ADD CONSTRAINT siems_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.sign_in_methods
    ADD CONSTRAINT sign_in_methods_tenant_id_provider_id_fkey FOREIGN KEY (tenant_id, provider_id) REFERENCES tenant.identity_providers(tenant_id, id);

ALTER TABLE ONLY tenant.storage_use
    ADD CONSTRAINT storage_use_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.subscriptions
    ADD CONSTRAINT subscriptions_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.summary_templates
    ADD CONSTRAINT summary_templates_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.tasks
    ADD CONSTRAINT tasks_tenant_id_member_id_fkey FOREIGN KEY (tenant_id, member_id) REFERENCES tenant.members(tenant_id, id);

ALTER TABLE ONLY tenant.tool_sets
    ADD CONSTRAINT tool_sets_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.upstream_sessions
    ADD CONSTRAINT upstream_sessions_tenant_id_provider_id_fkey FOREIGN KEY (tenant_id, provider_id) REFERENCES tenant.providers(tenant_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY tenant.webhook_secrets
    ADD CONSTRAINT webhook_secrets_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE ONLY tenant.workflows
    ADD CONSTRAINT workflows_tenant_id_fkey FOREIGN KEY (tenant_id) REFERENCES directory.tenants(id);

ALTER TABLE tenant.access_log ENABLE ROW LEVEL SECURITY;

CREATE POLICY any_row ON tenant.access_log USING (true);

CREATE POLICY any_row ON tenant.approval_rules USING (true);

CREATE POLICY any_row ON tenant.approvals USING (true);

CREATE POLICY any_row ON tenant.awaited_tasks USING (true);

CREATE POLICY any_row ON tenant.channels USING (true);

CREATE POLICY any_row ON tenant.clients USING (true);

CREATE POLICY any_row ON tenant.connector_instances USING (true);

CREATE POLICY any_row ON tenant.connector_messages USING (true);

CREATE POLICY any_row ON tenant.connectors USING (true);

CREATE POLICY any_row ON tenant.decisions USING (true);

CREATE POLICY any_row ON tenant.dismissals USING (true);

CREATE POLICY any_row ON tenant.document_readings USING (true);

CREATE POLICY any_row ON tenant.document_reminders USING (true);

CREATE POLICY any_row ON tenant.document_removals USING (true);

CREATE POLICY any_row ON tenant.document_reviews USING (true);

CREATE POLICY any_row ON tenant.document_versions USING (true);

CREATE POLICY any_row ON tenant.draft_authorships USING (true);

CREATE POLICY any_row ON tenant.drafts USING (true);

CREATE POLICY any_row ON tenant.dual_control USING (true);

CREATE POLICY any_row ON tenant.filings USING (true);

CREATE POLICY any_row ON tenant.grants USING (true);

CREATE POLICY any_row ON tenant.groups USING (true);

CREATE POLICY any_row ON tenant.held_jobs USING (true);

CREATE POLICY any_row ON tenant.identity_providers USING (true);

CREATE POLICY any_row ON tenant.invitations USING (true);

CREATE POLICY any_row ON tenant.issues USING (true);

CREATE POLICY any_row ON tenant.kept_answers USING (true);

CREATE POLICY any_row ON tenant.kits USING (true);

CREATE POLICY any_row ON tenant.ledger USING (true);

CREATE POLICY any_row ON tenant.ledger_checkpoints USING (true);

CREATE POLICY any_row ON tenant.ledger_checks USING (true);

CREATE POLICY any_row ON tenant.ledger_heads USING (true);

CREATE POLICY any_row ON tenant.ledger_nodes USING (true);

CREATE POLICY any_row ON tenant.ledger_timestamps USING (true);

CREATE POLICY any_row ON tenant.library USING (true);

CREATE POLICY any_row ON tenant.log_levels USING (true);

CREATE POLICY any_row ON tenant.mail_attempts USING (true);

CREATE POLICY any_row ON tenant.mailbox USING (true);

CREATE POLICY any_row ON tenant.mappings USING (true);

CREATE POLICY any_row ON tenant.members USING (true);

CREATE POLICY any_row ON tenant.model_keys USING (true);

CREATE POLICY any_row ON tenant.models USING (true);

CREATE POLICY any_row ON tenant.motion_runs USING (true);

CREATE POLICY any_row ON tenant.motion_steps USING (true);

CREATE POLICY any_row ON tenant.motion_versions USING (true);

CREATE POLICY any_row ON tenant.motions USING (true);

CREATE POLICY any_row ON tenant.notes USING (true);

CREATE POLICY any_row ON tenant.open_calls USING (true);

CREATE POLICY any_row ON tenant.outside_identities USING (true);

CREATE POLICY any_row ON tenant.outside_writes USING (true);

CREATE POLICY any_row ON tenant.pack_structures USING (true);

CREATE POLICY any_row ON tenant.passkeys USING (true);

CREATE POLICY any_row ON tenant.password_resets USING (true);

CREATE POLICY any_row ON tenant.prompt_hosts USING (true);

CREATE POLICY any_row ON tenant.prompt_use USING (true);

CREATE POLICY any_row ON tenant.prompt_wordings USING (true);

CREATE POLICY any_row ON tenant.provider_findings USING (true);

CREATE POLICY any_row ON tenant.provider_health USING (true);

CREATE POLICY any_row ON tenant.provider_tests USING (true);

CREATE POLICY any_row ON tenant.provider_texts USING (true);

CREATE POLICY any_row ON tenant.provider_tokens USING (true);

CREATE POLICY any_row ON tenant.providers USING (true);

CREATE POLICY any_row ON tenant.readmissions USING (true);

CREATE POLICY any_row ON tenant.receipts USING (true);

CREATE POLICY any_row ON tenant.request_receipts USING (true);

CREATE POLICY any_row ON tenant.resolutions USING (true);

CREATE POLICY any_row ON tenant.scim_groups USING (true);

CREATE POLICY any_row ON tenant.scim_leavers USING (true);

CREATE POLICY any_row ON tenant.scim_tokens USING (true);

CREATE POLICY any_row ON tenant.scim_users USING (true);

CREATE POLICY any_row ON tenant.search_index USING (true);

CREATE POLICY any_row ON tenant.settings USING (true);

CREATE POLICY any_row ON tenant.siem_backlog USING (true);

CREATE POLICY any_row ON tenant.siem_destinations USING (true);

CREATE POLICY any_row ON tenant.siems USING (true);

CREATE POLICY any_row ON tenant.sign_in_methods USING (true);

CREATE POLICY any_row ON tenant.storage_use USING (true);

CREATE POLICY any_row ON tenant.subscriptions USING (true);

CREATE POLICY any_row ON tenant.summary_templates USING (true);

CREATE POLICY any_row ON tenant.tasks USING (true);

CREATE POLICY any_row ON tenant.tool_sets USING (true);

CREATE POLICY any_row ON tenant.upstream_messages USING (true);

CREATE POLICY any_row ON tenant.upstream_sessions USING (true);

CREATE POLICY any_row ON tenant.webhook_secrets USING (true);

CREATE POLICY any_row ON tenant.workflows USING (true);

ALTER TABLE tenant.approval_rules ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.approvals ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.awaited_tasks ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.channels ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.clients ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.connector_instances ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.connector_messages ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.connectors ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.decisions ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.dismissals ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.document_readings ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.document_reminders ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.document_removals ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.document_reviews ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.document_versions ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.draft_authorships ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.drafts ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.dual_control ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.filings ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.grants ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.groups ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.held_jobs ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.identity_providers ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.invitations ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.issues ENABLE ROW LEVEL SECURITY;

CREATE POLICY keeps_recent ON tenant.access_log AS RESTRICTIVE FOR DELETE USING (((at < (now() - '30 days'::interval)) OR ( SELECT pg_has_role(pg_class.relowner, 'member'::text) AS pg_has_role
   FROM pg_class
  WHERE (pg_class.oid = ('tenant.access_log'::regclass)::oid))));

ALTER TABLE tenant.kept_answers ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.kits ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.ledger ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.ledger_checkpoints ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.ledger_checks ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.ledger_heads ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.ledger_nodes ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.ledger_timestamps ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.library ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.log_levels ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.mail_attempts ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.mailbox ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.mappings ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.members ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.model_keys ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.models ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.motion_runs ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.motion_steps ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.motion_versions ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.motions ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.notes ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.open_calls ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.outside_identities ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.outside_writes ENABLE ROW LEVEL SECURITY;

CREATE POLICY own_tenant ON tenant.access_log AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.approval_rules AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.approvals AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.awaited_tasks AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.channels AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.clients AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.connector_instances AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.connector_messages AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.connectors AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.decisions AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.dismissals AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.document_readings AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.document_reminders AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.document_removals AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.document_reviews AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.document_versions AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.draft_authorships AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.drafts AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.dual_control AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.filings AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.grants AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.groups AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.held_jobs AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.identity_providers AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.invitations AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.issues AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.kept_answers AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.kits AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.ledger AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.ledger_checkpoints AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.ledger_checks AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.ledger_heads AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.ledger_nodes AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.ledger_timestamps AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.library AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.log_levels AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.mail_attempts AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.mailbox AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.mappings AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.members AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.model_keys AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.models AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.motion_runs AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.motion_steps AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.motion_versions AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.motions AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.notes AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.open_calls AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.outside_identities AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.outside_writes AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.pack_structures AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.passkeys AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.password_resets AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.prompt_hosts AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.prompt_use AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.prompt_wordings AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.provider_findings AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.provider_health AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.provider_tests AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.provider_texts AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.provider_tokens AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.providers AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.readmissions AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.receipts AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.request_receipts AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.resolutions AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.scim_groups AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.scim_leavers AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.scim_tokens AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.scim_users AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.search_index AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.settings AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.siem_backlog AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.siem_destinations AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.siems AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.sign_in_methods AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.storage_use AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.subscriptions AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.summary_templates AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.tasks AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.tool_sets AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.upstream_messages AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.upstream_sessions AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.webhook_secrets AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

CREATE POLICY own_tenant ON tenant.workflows AS RESTRICTIVE USING ((tenant_id = tenant.current_id()));

ALTER TABLE tenant.pack_structures ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.passkeys ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.password_resets ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.prompt_hosts ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.prompt_use ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.prompt_wordings ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.provider_findings ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.provider_health ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.provider_tests ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.provider_texts ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.provider_tokens ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.providers ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.readmissions ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.receipts ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.request_receipts ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.resolutions ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.scim_groups ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.scim_leavers ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.scim_tokens ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.scim_users ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.search_index ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.settings ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.siem_backlog ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.siem_destinations ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.siems ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.sign_in_methods ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.storage_use ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.subscriptions ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.summary_templates ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.tasks ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.tool_sets ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.upstream_messages ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.upstream_sessions ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.webhook_secrets ENABLE ROW LEVEL SECURITY;

ALTER TABLE tenant.workflows ENABLE ROW LEVEL SECURITY;

GRANT USAGE ON SCHEMA directory TO countersign_app;

GRANT USAGE ON SCHEMA tenant TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.approvals TO countersign_app;

GRANT UPDATE(state) ON TABLE tenant.approvals TO countersign_app;

GRANT UPDATE(reason) ON TABLE tenant.approvals TO countersign_app;

GRANT UPDATE(result) ON TABLE tenant.approvals TO countersign_app;

GRANT UPDATE(expires_at) ON TABLE tenant.approvals TO countersign_app;

GRANT UPDATE(closed_at) ON TABLE tenant.approvals TO countersign_app;

GRANT UPDATE(lease_until) ON TABLE tenant.approvals TO countersign_app;

GRANT UPDATE(claim) ON TABLE tenant.approvals TO countersign_app;

GRANT UPDATE(late_answer) ON TABLE tenant.approvals TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.document_readings TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.document_versions TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.drafts TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.motion_runs TO countersign_app;

GRANT UPDATE(state) ON TABLE tenant.motion_runs TO countersign_app;

GRANT UPDATE(output) ON TABLE tenant.motion_runs TO countersign_app;

GRANT UPDATE(reason) ON TABLE tenant.motion_runs TO countersign_app;

GRANT UPDATE(marks) ON TABLE tenant.motion_runs TO countersign_app;

GRANT UPDATE(attempts) ON TABLE tenant.motion_runs TO countersign_app;

GRANT UPDATE(lease) ON TABLE tenant.motion_runs TO countersign_app;

GRANT UPDATE(lease_until) ON TABLE tenant.motion_runs TO countersign_app;

GRANT UPDATE(ended_at) ON TABLE tenant.motion_runs TO countersign_app;

GRANT UPDATE(retried_at) ON TABLE tenant.motion_runs TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.motion_steps TO countersign_app;

GRANT UPDATE(state) ON TABLE tenant.motion_steps TO countersign_app;

GRANT UPDATE(output) ON TABLE tenant.motion_steps TO countersign_app;

GRANT UPDATE(approval_id) ON TABLE tenant.motion_steps TO countersign_app;

GRANT UPDATE(tokens) ON TABLE tenant.motion_steps TO countersign_app;

GRANT UPDATE(note) ON TABLE tenant.motion_steps TO countersign_app;

GRANT UPDATE(at) ON TABLE tenant.motion_steps TO countersign_app;

GRANT UPDATE(is_final) ON TABLE tenant.motion_steps TO countersign_app;

GRANT UPDATE(is_partial) ON TABLE tenant.motion_steps TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.motion_versions TO countersign_app;

GRANT SELECT ON TABLE directory.home TO countersign_app;

GRANT SELECT,INSERT ON TABLE directory.keys TO countersign_app;

GRANT SELECT ON TABLE directory.migrations TO countersign_app;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE directory.oauth_artefacts TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE directory.sign_in_hints TO countersign_app;

GRANT SELECT,INSERT ON TABLE directory.tenants TO countersign_app;

GRANT UPDATE(suspended_at) ON TABLE directory.tenants TO countersign_app;

GRANT UPDATE(limits) ON TABLE directory.tenants TO countersign_app;

GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE directory.throttles TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.access_log TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.approval_rules TO countersign_app;

GRANT UPDATE(rule) ON TABLE tenant.approval_rules TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.awaited_tasks TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.channels TO countersign_app;

GRANT UPDATE(last_delivered_at) ON TABLE tenant.channels TO countersign_app;

GRANT UPDATE(last_error) ON TABLE tenant.channels TO countersign_app;

GRANT UPDATE(checkpoint_seq) ON TABLE tenant.channels TO countersign_app;

GRANT UPDATE(name) ON TABLE tenant.channels TO countersign_app;

GRANT UPDATE(stopped_at) ON TABLE tenant.channels TO countersign_app;

GRANT UPDATE(paused_until) ON TABLE tenant.channels TO countersign_app;

GRANT UPDATE(team) ON TABLE tenant.channels TO countersign_app;

GRANT UPDATE(show_summary) ON TABLE tenant.channels TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.clients TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.connector_instances TO countersign_app;

GRANT UPDATE(link) ON TABLE tenant.connector_instances TO countersign_app;

GRANT UPDATE(awaited_until) ON TABLE tenant.connector_instances TO countersign_app;

GRANT UPDATE(version) ON TABLE tenant.connector_instances TO countersign_app;

GRANT UPDATE(servers) ON TABLE tenant.connector_instances TO countersign_app;

GRANT UPDATE(attached_at) ON TABLE tenant.connector_instances TO countersign_app;

GRANT UPDATE(heard_at) ON TABLE tenant.connector_instances TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.connector_messages TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.connectors TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.decisions TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.dismissals TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.document_reminders TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.document_removals TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.document_reviews TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.draft_authorships TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.dual_control TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.filings TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.grants TO countersign_app;

GRANT UPDATE(revoked_at) ON TABLE tenant.grants TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.groups TO countersign_app;

GRANT UPDATE(name) ON TABLE tenant.groups TO countersign_app;

GRANT UPDATE(members) ON TABLE tenant.groups TO countersign_app;

GRANT UPDATE(source) ON TABLE tenant.groups TO countersign_app;

GRANT UPDATE(follows) ON TABLE tenant.groups TO countersign_app;

GRANT UPDATE(former_names) ON TABLE tenant.groups TO countersign_app;

GRANT UPDATE(waiting) ON TABLE tenant.groups TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.held_jobs TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.identity_providers TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.invitations TO countersign_app;

GRANT UPDATE(closed_at) ON TABLE tenant.invitations TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.issues TO countersign_app;

GRANT UPDATE(closed_by) ON TABLE tenant.issues TO countersign_app;

GRANT UPDATE(closed_at) ON TABLE tenant.issues TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.kept_answers TO countersign_app;

GRANT UPDATE(sealed) ON TABLE tenant.kept_answers TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.kits TO countersign_app;

GRANT UPDATE(enabled) ON TABLE tenant.kits TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.ledger TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.ledger_checkpoints TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.ledger_checks TO countersign_app;

GRANT UPDATE(result) ON TABLE tenant.ledger_checks TO countersign_app;

GRANT UPDATE(job) ON TABLE tenant.ledger_checks TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.ledger_heads TO countersign_app;

GRANT UPDATE(seq) ON TABLE tenant.ledger_heads TO countersign_app;

GRANT UPDATE(hash) ON TABLE tenant.ledger_heads TO countersign_app;

GRANT UPDATE(only_calls_since) ON TABLE tenant.ledger_heads TO countersign_app;

GRANT UPDATE(only_calls_until) ON TABLE tenant.ledger_heads TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.ledger_nodes TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.ledger_timestamps TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.library TO countersign_app;

GRANT UPDATE(title) ON TABLE tenant.library TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.log_levels TO countersign_app;

GRANT UPDATE(level) ON TABLE tenant.log_levels TO countersign_app;

GRANT UPDATE(set_at) ON TABLE tenant.log_levels TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.mail_attempts TO countersign_app;

GRANT UPDATE(recipient) ON TABLE tenant.mail_attempts TO countersign_app;

GRANT UPDATE(error) ON TABLE tenant.mail_attempts TO countersign_app;

GRANT UPDATE(at) ON TABLE tenant.mail_attempts TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.mailbox TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.mappings TO countersign_app;

GRANT UPDATE(mapping) ON TABLE tenant.mappings TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.members TO countersign_app;

GRANT UPDATE(roles) ON TABLE tenant.members TO countersign_app;

GRANT UPDATE(password_hash) ON TABLE tenant.members TO countersign_app;

GRANT UPDATE(sign_in_reset_at) ON TABLE tenant.members TO countersign_app;

GRANT UPDATE(removed_at) ON TABLE tenant.members TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.model_keys TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.models TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.motions TO countersign_app;

GRANT UPDATE(state) ON TABLE tenant.motions TO countersign_app;

GRANT UPDATE(reason) ON TABLE tenant.motions TO countersign_app;

GRANT UPDATE(active_version) ON TABLE tenant.motions TO countersign_app;

GRANT UPDATE(next_at) ON TABLE tenant.motions TO countersign_app;

GRANT UPDATE(watches) ON TABLE tenant.motions TO countersign_app;

GRANT UPDATE(cursor) ON TABLE tenant.motions TO countersign_app;

GRANT UPDATE(stalled_at) ON TABLE tenant.motions TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.notes TO countersign_app;

GRANT UPDATE(version) ON TABLE tenant.notes TO countersign_app;

GRANT UPDATE(title) ON TABLE tenant.notes TO countersign_app;

GRANT UPDATE(text) ON TABLE tenant.notes TO countersign_app;

GRANT UPDATE(everyone) ON TABLE tenant.notes TO countersign_app;

GRANT UPDATE(readers) ON TABLE tenant.notes TO countersign_app;

GRANT UPDATE(updated_at) ON TABLE tenant.notes TO countersign_app;

GRANT UPDATE(words) ON TABLE tenant.notes TO countersign_app;

GRANT UPDATE(spellings) ON TABLE tenant.notes TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.open_calls TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.outside_identities TO countersign_app;

GRANT UPDATE(groups) ON TABLE tenant.outside_identities TO countersign_app;

GRANT UPDATE(sealed_refresh_token) ON TABLE tenant.outside_identities TO countersign_app;

GRANT UPDATE(access_until) ON TABLE tenant.outside_identities TO countersign_app;

GRANT UPDATE(check_at) ON TABLE tenant.outside_identities TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.outside_writes TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.pack_structures TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.passkeys TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.password_resets TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.prompt_hosts TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.prompt_use TO countersign_app;

GRANT UPDATE(requests) ON TABLE tenant.prompt_use TO countersign_app;

GRANT UPDATE(lists) ON TABLE tenant.prompt_use TO countersign_app;

GRANT UPDATE(gets) ON TABLE tenant.prompt_use TO countersign_app;

GRANT UPDATE(templates) ON TABLE tenant.prompt_use TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.prompt_wordings TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.provider_findings TO countersign_app;

GRANT UPDATE(state) ON TABLE tenant.provider_findings TO countersign_app;

GRANT UPDATE(problem) ON TABLE tenant.provider_findings TO countersign_app;

GRANT UPDATE(note) ON TABLE tenant.provider_findings TO countersign_app;

GRANT UPDATE(outlasts_check) ON TABLE tenant.provider_findings TO countersign_app;

GRANT UPDATE(checked_at) ON TABLE tenant.provider_findings TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.provider_health TO countersign_app;

GRANT UPDATE(read_at) ON TABLE tenant.provider_health TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.provider_tests TO countersign_app;

GRANT UPDATE(report) ON TABLE tenant.provider_tests TO countersign_app;

GRANT UPDATE(sealed_refresh_token) ON TABLE tenant.provider_tests TO countersign_app;

GRANT UPDATE(tested_at) ON TABLE tenant.provider_tests TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.provider_texts TO countersign_app;

GRANT UPDATE(stored_at) ON TABLE tenant.provider_texts TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.provider_tokens TO countersign_app;

GRANT UPDATE(sealed) ON TABLE tenant.provider_tokens TO countersign_app;

GRANT UPDATE(expires_at) ON TABLE tenant.provider_tokens TO countersign_app;

GRANT UPDATE(refreshing_until) ON TABLE tenant.provider_tokens TO countersign_app;

GRANT UPDATE(demanded_scope) ON TABLE tenant.provider_tokens TO countersign_app;

GRANT UPDATE(client_forgotten) ON TABLE tenant.provider_tokens TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.providers TO countersign_app;

GRANT UPDATE(revision) ON TABLE tenant.providers TO countersign_app;

GRANT UPDATE(record) ON TABLE tenant.providers TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.readmissions TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.receipts TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.request_receipts TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.resolutions TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.scim_groups TO countersign_app;

GRANT UPDATE(name) ON TABLE tenant.scim_groups TO countersign_app;

GRANT UPDATE(external_id) ON TABLE tenant.scim_groups TO countersign_app;

GRANT UPDATE(users) ON TABLE tenant.scim_groups TO countersign_app;

GRANT UPDATE(modified_at) ON TABLE tenant.scim_groups TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.scim_leavers TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.scim_tokens TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.scim_users TO countersign_app;

GRANT UPDATE(user_name) ON TABLE tenant.scim_users TO countersign_app;

GRANT UPDATE(external_id) ON TABLE tenant.scim_users TO countersign_app;

GRANT UPDATE(email) ON TABLE tenant.scim_users TO countersign_app;

GRANT UPDATE(active) ON TABLE tenant.scim_users TO countersign_app;

GRANT UPDATE(attributes) ON TABLE tenant.scim_users TO countersign_app;

GRANT UPDATE(member_id) ON TABLE tenant.scim_users TO countersign_app;

GRANT UPDATE(modified_at) ON TABLE tenant.scim_users TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.search_index TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.settings TO countersign_app;

GRANT UPDATE(value) ON TABLE tenant.settings TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.siem_backlog TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.siem_destinations TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.siems TO countersign_app;

GRANT UPDATE(destination_id) ON TABLE tenant.siems TO countersign_app;

GRANT UPDATE(format) ON TABLE tenant.siems TO countersign_app;

GRANT UPDATE(sealed_secret) ON TABLE tenant.siems TO countersign_app;

GRANT UPDATE(ledger_seq) ON TABLE tenant.siems TO countersign_app;

GRANT UPDATE(failures) ON TABLE tenant.siems TO countersign_app;

GRANT UPDATE(last_delivered_at) ON TABLE tenant.siems TO countersign_app;

GRANT UPDATE(last_error) ON TABLE tenant.siems TO countersign_app;

GRANT UPDATE(last_error_at) ON TABLE tenant.siems TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.sign_in_methods TO countersign_app;

GRANT UPDATE(provider_id) ON TABLE tenant.sign_in_methods TO countersign_app;

GRANT UPDATE(issuer) ON TABLE tenant.sign_in_methods TO countersign_app;

GRANT UPDATE(passwords) ON TABLE tenant.sign_in_methods TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.storage_use TO countersign_app;

GRANT UPDATE(bytes) ON TABLE tenant.storage_use TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.subscriptions TO countersign_app;

GRANT UPDATE(seen_at) ON TABLE tenant.subscriptions TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.summary_templates TO countersign_app;

GRANT UPDATE(template) ON TABLE tenant.summary_templates TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.tasks TO countersign_app;

GRANT UPDATE(sealed_questions) ON TABLE tenant.tasks TO countersign_app;

GRANT UPDATE(sealed_ending) ON TABLE tenant.tasks TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.tool_sets TO countersign_app;

GRANT UPDATE(commands) ON TABLE tenant.tool_sets TO countersign_app;

GRANT UPDATE(groups) ON TABLE tenant.tool_sets TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.upstream_messages TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT UPDATE(id) ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT UPDATE(issued_for) ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT UPDATE(sealed) ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT UPDATE(write_count) ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT UPDATE(writes) ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT UPDATE(lost_at) ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT UPDATE(lost_write_count) ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT UPDATE(used_at) ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT UPDATE(due_at) ON TABLE tenant.upstream_sessions TO countersign_app;

GRANT SELECT,INSERT ON TABLE tenant.webhook_secrets TO countersign_app;

GRANT SELECT,INSERT,DELETE ON TABLE tenant.workflows TO countersign_app;

GRANT UPDATE(workflow) ON TABLE tenant.workflows TO countersign_app;

GRANT UPDATE(tokens) ON TABLE tenant.workflows TO countersign_app;
