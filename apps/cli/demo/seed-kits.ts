import { OPERATOR } from "#core";
import type { Services } from "#gateway";
import { findTenant } from "#identity";
import { enableKit, KITS } from "#kits";
import { installAddress, listProviders } from "#providers";
import { TENANTS } from "./cast.ts";
import { isSampleGitHub, type SampleGitHub } from "./sample-github.ts";
import { seedSamples } from "./seed-samples.ts";
import type { DemoState } from "./state.ts";

/** A provider that an admin has pointed at the real GitHub, or removed, is left alone. */
async function seedGitHub(
  { ledger, providers }: Services,
  tenantId: string,
  url: string,
  isFirst: boolean,
): Promise<void> {
  const current = (await ledger.read(tenantId, listProviders)).find(({ name }) => name === "github");
  if (current ? current.url === url || !isSampleGitHub(current.url) : !isFirst) return;
  await installAddress(providers.context, tenantId, {
    name: "github",
    url,
    policy: { rules: [{ name: "every member", commands: ["*"], access: "allow" }] },
  });
}

/** Runs at each start. A kit is turned on once for a data folder, so one that an admin turns off stays off. */
export async function seedKits(services: Services, state: DemoState, github: SampleGitHub): Promise<DemoState> {
  const names = KITS.map(({ name }) => name);
  const fresh = names.filter((name) => !state.kits?.includes(name));
  for (const slug of Object.keys(TENANTS)) {
    const tenant = await findTenant(services.db.directory, slug);
    if (!tenant) continue;
    for (const name of fresh) await services.ledger.write(tenant.id, (tx) => enableKit(tx, OPERATOR, name));
    await seedGitHub(services, tenant.id, github.urlFor(slug), fresh.includes("release-notes"));
    await seedSamples(services, tenant, fresh);
  }
  return { ...state, kits: names, githubPort: github.port };
}
