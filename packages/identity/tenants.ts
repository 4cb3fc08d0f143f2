import { randomUUID } from "node:crypto";
import { z } from "zod";
import { emailAddress } from "#api";
import { label, OPERATOR, oneLine, parseInput, Refusal, TENANT_URI } from "#core";
import { type Queries, sql } from "#db";
import { append } from "#ledger";
import { TENANT_SLUG } from "./audiences.ts";
import { type Invitation, invite } from "./invitations.ts";
import type { IdentityStore } from "./store.ts";
import { refuseIfSuspended } from "./suspension.ts";

export interface Tenant {
  id: string;
  slug: string;
  name: string;
}

const NewTenant = z.object({
  slug: z.string().regex(TENANT_SLUG, "use up to 40 lower-case letters, digits and inner hyphens"),
  name: label,
  admin: emailAddress,
});

/** Makes a tenant, and the invitation of its first admin. */
export async function createTenant(
  { ledger }: IdentityStore,
  input: z.input<typeof NewTenant>,
): Promise<{ tenant: Tenant; invitation: Invitation & { secret: string } }> {
  const { slug, name, admin } = parseInput(NewTenant, input);
  const tenant: Tenant = { id: randomUUID(), slug, name };
  const invitation = await ledger.begin(
    tenant.id,
    async (tx) => {
      const made = await tx.run(sql`
        insert into directory.tenants (id, slug, name) values (${tenant.id}, ${slug}, ${name}) on conflict do nothing`);
      if (made === 0) throw new Refusal("conflict", `There is already a tenant ${slug}.`);
    },
    async (tx) => {
      await append(tx, OPERATOR, { type: "tenant.created", subject: TENANT_URI, data: { slug } });
      return invite(tx, OPERATOR, admin, ["admin"]);
    },
  );
  return { tenant, invitation };
}

export async function findTenant(directory: Queries, slug: string): Promise<Tenant | undefined> {
  if (!TENANT_SLUG.test(slug)) return undefined;
  return directory.maybeOne<Tenant>(sql`select id, slug, name from directory.tenants where slug = ${slug}`);
}

export function tenantById(directory: Queries, id: string): Promise<Tenant> {
  return directory.one<Tenant>(sql`select id, slug, name from directory.tenants where id = ${id}`);
}

/** Finds a tenant for the operator, even a suspended one. */
export async function namedTenant(directory: Queries, slug: string): Promise<Tenant> {
  const tenant = await findTenant(directory, slug);
  if (!tenant)
    throw new Refusal("not_found", `There is no organisation "${oneLine(slug.slice(0, 50))}" here. Check the address.`);
  return tenant;
}

export async function requireTenant(directory: Queries, slug: string): Promise<Tenant> {
  const tenant = await namedTenant(directory, slug);
  await refuseIfSuspended(directory, tenant.id);
  return tenant;
}

export async function allTenantIds(directory: Queries): Promise<string[]> {
  return (await directory.all<{ id: string }>(sql`select id from directory.tenants`)).map(({ id }) => id);
}
