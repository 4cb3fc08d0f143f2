import { readdir, readFile } from "node:fs/promises";
import { join, parse } from "node:path";
import { dialectOf, saveMapping } from "#canonical";
import { OPERATOR, Refusal } from "#core";
import { EXAMPLES_DIRECTORY, type Services } from "#gateway";
import { activeMembers, findTenant, type Tenant } from "#identity";
import { viewMotions } from "#motions";
import { policyForRoles } from "#policy";
import { installAddress, listProviders, requireProvider } from "#providers";
import { emailOf, TENANTS } from "./cast.ts";
import { isStandIn, STAND_IN_MAPPINGS, type StandIn, type StandIns } from "./stand-ins/server.ts";
import type { DemoState } from "./state.ts";

/** A provider that an admin has pointed at a real service, or removed, is left alone. */
async function seedProvider(
  { ledger, providers }: Services,
  tenant: Tenant,
  name: StandIn,
  url: string,
  isFirst: boolean,
): Promise<void> {
  const current = (await ledger.read(tenant.id, listProviders)).find((one) => one.name === name);
  if (current ? !isStandIn(current.url) : !isFirst) return;
  const mapping = STAND_IN_MAPPINGS[name];
  if (current?.url !== url) {
    const policy = policyForRoles(["author", "admin"]);
    await installAddress(providers.context, tenant.id, { name, url, policy, description: dialectOf(mapping).spec });
  }
  if (isFirst)
    await ledger.write(tenant.id, async (tx) =>
      saveMapping(tx, OPERATOR, (await requireProvider(tx, name)).id, { provider: name, mapping }),
    );
}

/** Commits the examples as the demo's author would, and turns none on. Gives whether all are there. */
async function seedExamples({ ledger, tokens, invoker, log }: Services, tenant: Tenant): Promise<boolean> {
  const author = (await ledger.read(tenant.id, activeMembers)).find(
    ({ email }) => email === emailOf("author", tenant.slug),
  );
  const present = (await ledger.read(tenant.id, (tx) => viewMotions(tx, null))).map(({ name }) => name);
  let whole = true;
  for (const file of (await readdir(EXAMPLES_DIRECTORY)).filter((one) => !present.includes(parse(one).name))) {
    const by = author && (await tokens.forJob(tenant.id, author.id));
    if (!by) break;
    const source = await readFile(join(EXAMPLES_DIRECTORY, file), "utf8");
    await invoker.invoke(by, "commit_motion", { source }).catch((error: unknown) => {
      // Behind a tunnel the stand-ins cannot be reached, and in an older folder the author may have lost the role.
      if (!(error instanceof Refusal)) throw error;
      log.warn({ example: file, code: error.code }, "An example motion was not committed");
      whole = false;
    });
  }
  return whole;
}

/** Runs at each start, since the stand-ins' port may have moved. */
export async function seedMotions(services: Services, state: DemoState, standIns: StandIns): Promise<DemoState> {
  const seeded = await Promise.all(
    Object.keys(TENANTS).map(async (slug) => {
      const tenant = await findTenant(services.db.directory, slug);
      if (!tenant) return true;
      for (const name of Object.keys(STAND_IN_MAPPINGS) as StandIn[])
        await seedProvider(services, tenant, name, standIns.urlFor(slug, name), state.standInPort === undefined);
      return state.examples || seedExamples(services, tenant);
    }),
  );
  return { ...state, standInPort: standIns.port, examples: seeded.every(Boolean) };
}
