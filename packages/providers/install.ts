import type { Policy } from "#api";
import { OPERATOR } from "#core";
import { applyPlan } from "./apply.ts";
import type { ProviderContext } from "./context.ts";
import { ProviderPlanner } from "./plan.ts";
import { findProvider } from "./record.ts";
import { NO_DEFINITIONS, storeDefinitions, storeSpec } from "./texts.ts";

/**
 * The operator adds a provider, or moves one to a new address. With no OpenAPI description, it has no commands of its
 * own and serves only a kit's.
 */
export async function installAddress(
  context: ProviderContext,
  tenantId: string,
  { name, url, policy, description }: { name: string; url: string; policy: Policy; description?: object | undefined },
): Promise<void> {
  const document = description ?? { openapi: "3.1.0", info: { title: name, version: "1" }, paths: {} };
  const text = JSON.stringify(document);
  const spec = await storeSpec(context, tenantId, text);
  const read = description && (await (await import("./openapi/index.ts")).readSpec(text));
  const definitions = await storeDefinitions(context, tenantId, read?.definitions ?? NO_DEFINITIONS);
  const planner = new ProviderPlanner(async () => ({ command: new Set(), prompt: new Set(), template: new Set() }));
  const prepared = {
    name,
    kind: "openapi",
    url,
    specUrl: null,
    spec,
    definitions,
    credential: null,
    secret: null,
  } as const;
  await context.ledger.write(tenantId, async (tx) => {
    const current = await findProvider(tx, name);
    const plan = current
      ? { current, next: { ...current, url } }
      : await planner.register(tx, { memberId: "" }, { ...prepared, policy });
    await applyPlan(tx, OPERATOR, "provider.changed", plan);
  });
}
