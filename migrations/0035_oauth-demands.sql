-- Up Migration

-- What a service has said against a member's grant. Their next authorization takes it into account.
alter table tenant.provider_tokens
  -- The scope that the service demanded. It is empty if the service named none.
  add column demanded_scope text,
  -- The authorization server no longer knows the client that Countersign registered.
  add column client_forgotten boolean not null default false;
