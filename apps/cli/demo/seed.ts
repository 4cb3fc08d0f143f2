import { readdir, readFile } from "node:fs/promises";
import { join, parse } from "node:path";
import { OPERATOR } from "#core";
import { SAMPLES_DIRECTORY, type Services } from "#gateway";
import { acceptInvitation, activeMembers, createTenant, findTenant, invite, type Tenant } from "#identity";
import { daysOf, lastEndedPeriod, uploadDocument } from "#kits";
import { emailOf, TENANTS, USERS } from "./cast.ts";
import { fillSample } from "./fill.ts";
import type { DemoState } from "./state.ts";

async function seedMembers({ ledger }: Services, tenant: Tenant, passwords: DemoState["passwords"]): Promise<void> {
  const present = await ledger.read(tenant.id, activeMembers);
  for (const [user, { name, roles }] of Object.entries(USERS)) {
    const email = emailOf(user, tenant.slug);
    if (present.some((member) => member.email === email)) continue;
    const { secret } = await ledger.write(tenant.id, (tx) => invite(tx, OPERATOR, email, roles));
    await acceptInvitation(ledger, tenant.id, secret, { name, password: passwords[email] });
  }
}

async function seedDocuments({ ledger }: Services, tenant: Tenant): Promise<void> {
  const asOf = daysOf(lastEndedPeriod(new Date())).last;
  for (const filename of await readdir(SAMPLES_DIRECTORY)) {
    const sample = await readFile(join(SAMPLES_DIRECTORY, filename), "utf8");
    const bytes = Buffer.from(fillSample(sample, tenant.name, new Date(asOf)));
    await uploadDocument({ ledger, write: (work) => ledger.write(tenant.id, work) }, tenant.id, OPERATOR, {
      slug: parse(filename).name,
      upload: { bytes, filename, contentType: undefined },
      asOf,
    });
  }
}

/** Makes the sample tenants as an operator would. It picks up where an interrupted start left off. */
export async function seed(services: Services, { passwords }: DemoState): Promise<void> {
  for (const [slug, name] of Object.entries(TENANTS)) {
    const tenant =
      (await findTenant(services.db.directory, slug)) ??
      (await createTenant(services, { slug, name, admin: emailOf("admin", slug) })).tenant;
    await seedMembers(services, tenant, passwords);
    await seedDocuments(services, tenant);
  }
}
