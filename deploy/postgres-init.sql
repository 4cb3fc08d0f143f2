-- Makes whichever of the owner and its database is missing. The owner runs migrations and is no superuser;
-- it needs CREATEROLE because `countersign migrate` creates the role that the replicas use.
\getenv owner_password POSTGRES_OWNER_PASSWORD
select format('create role countersign_owner login createrole password %L', :'owner_password')
where not exists (select from pg_roles where rolname = 'countersign_owner') \gexec
select 'create database countersign owner countersign_owner encoding ''UTF8'''
where not exists (select from pg_database where datname = 'countersign') \gexec
