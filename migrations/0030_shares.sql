-- Up Migration

-- What the operator has set for this tenant, in place of the defaults.
alter table directory.tenants add column limits jsonb not null default '{}';
create index on directory.tenants (id) where limits <> '{}';

-- While `hash` equals `only_calls_until`, every entry after the one with the hash `only_calls_since` is a
-- `command.sent`, so what was cached at that entry still holds. A replica that does not know these columns moves
-- `hash` alone, which ends that.
alter table tenant.ledger_heads add column only_calls_since text, add column only_calls_until text;
