import { expect, onTestFinished } from "vitest";
import { specWith } from "../test/support/upstreams/heavy.ts";
import { startHttpService } from "../test/support/upstreams/http-service.ts";
import { modernHost } from "./calls.ts";

export const ALL = { name: "all", access: "allow" };
export const COMMANDS = 5_000;
const KEPT_BYTES = 200_000;

export async function register(admin, name: string, registration): Promise<void> {
  const { status, body } = await admin.api("PUT", `/providers/${name}`, registration);
  expect(status, JSON.stringify(body).slice(0, 500)).toBe(200);
}

/** A tenant with the OpenAPI provider `p0`. `ask` sends a host's request, and gives the answer's start and length. */
export async function tenantWithProvider(product, spec, settings = {}, routes = {}) {
  const tenant = await product.tenant({ documents: false, cast: {} });
  const service = await startHttpService(routes);
  onTestFinished(() => service.stop());
  await register(tenant.admin, "p0", { kind: "openapi", spec, baseUrl: service.url, ...settings });
  const host = modernHost(`/t/${tenant.slug}/mcp`, await tenant.admin.hostToken());
  const ask = async (method: string, params = {}): Promise<{ start: string; length: number }> => {
    const { path, headers, body } = host(method, params, () => true);
    const response = await fetch(product.origin + path, { method: "POST", headers, body });
    expect(response.status).toBe(200);
    // Gathering a large answer would hold up this process, which also measures.
    let [start, length] = ["", 0];
    for await (const chunk of response.body) {
      if (length < KEPT_BYTES) start += Buffer.from(chunk).toString();
      length += chunk.length;
    }
    return { start, length };
  };
  return { ...tenant, host, ask };
}

/** A tenant with so many providers of 5,000 commands. All but the first are copied in SQL, which is much quicker. */
export async function tenantWithCommands(product, providers: number) {
  const tenant = await tenantWithProvider(product, specWith(COMMANDS));
  await product.sql(
    `with copies as (
       select p.*, n, encode(sha256(('copy ' || n)::bytea), 'hex') as digest
       from tenant.providers p, generate_series(1, $2::int - 1) n where tenant_id = $1
     ), texts as (
       insert into tenant.provider_texts (tenant_id, kind, digest, text, outline)
       select t.tenant_id, t.kind, c.digest, t.text, t.outline
       from copies c join tenant.provider_texts t on t.tenant_id = c.tenant_id and t.digest = c.record ->> 'accepted'
     )
     insert into tenant.providers (tenant_id, name, id, revision, record, created_at)
     select tenant_id, 'p' || n, gen_random_uuid(), gen_random_uuid(),
       replace(replace(record::text, '"p0', '"p' || n), record ->> 'accepted', digest)::jsonb, now()
     from copies`,
    [tenant.id, providers],
  );
  // A change makes the replica read the tenant's providers again.
  const changed = await tenant.admin.api("PUT", "/providers/p0/policy", { rules: [ALL] });
  expect(changed.status).toBe(200);
  return tenant;
}
