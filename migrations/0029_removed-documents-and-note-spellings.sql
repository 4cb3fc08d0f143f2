-- Up Migration

-- A deleted library document's versions stay, because the ledger and filed packs name them, and are never served again.
create table tenant.document_removals (
  tenant_id uuid not null references directory.tenants,
  slug text not null,
  through_version integer not null,
  primary key (tenant_id, slug, through_version)
);

-- Earlier deletions are in the ledger. A slug that has since joined the pack keeps its versions, which the pack now uses.
alter table tenant.ledger no force row level security;
alter table tenant.document_versions no force row level security;
alter table tenant.pack_structures no force row level security;
insert into tenant.document_removals (tenant_id, slug, through_version)
  select v.tenant_id, v.slug, max(v.version)
  from tenant.ledger l join tenant.document_versions v
    on v.tenant_id = l.tenant_id and l.subject = 'countersign://offer/library/' || v.slug and v.ledger_seq < l.seq
  where l.type = 'library.removed' and not exists (
    select from tenant.pack_structures p where p.tenant_id = l.tenant_id and p.ledger_seq > l.seq
      and p.structure -> 'documents' @> jsonb_build_array(jsonb_build_object('slug', v.slug)))
  group by v.tenant_id, v.slug;
alter table tenant.pack_structures force row level security;
alter table tenant.document_versions force row level security;
alter table tenant.ledger force row level security;
call tenant.isolate('tenant.document_removals');

-- `words` holds stems and no stop words. This holds every word as it is spelt.
alter table tenant.notes no force row level security, add column spellings tsvector not null default '';
update tenant.notes set spellings =
  setweight(to_tsvector('simple', regexp_replace(title, '[!-/:-@[-`{-~\u00a0-\u00bf\u2000-\u206f]', ' ', 'g')), 'A')
  || to_tsvector('simple', regexp_replace(text, '[!-/:-@[-`{-~\u00a0-\u00bf\u2000-\u206f]', ' ', 'g'));
alter table tenant.notes force row level security;

-- The step's output is only a part of a list.
alter table tenant.motion_steps add column is_partial boolean not null default false;
