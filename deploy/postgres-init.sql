-- The Postgres image runs this once, on an empty volume. The owner runs migrations and is no superuser;
-- it needs CREATEROLE because `countersign migrate` creates the role that the replicas use.
\getenv owner_password POSTGRES_OWNER_PASSWORD
create role countersign_owner login createrole password :'owner_password';
create database countersign owner countersign_owner encoding 'UTF8';
