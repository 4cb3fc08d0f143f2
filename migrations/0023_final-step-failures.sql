-- Up Migration

-- A failed step is tried again only when nothing was done. One that is final fails every replay of its run too.
alter table tenant.motion_steps add column is_final boolean not null default false;
