import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { migrate } from "../../packages/db/migrate.ts";
import { createDatabase, MIGRATIONS, query } from "../support/services/database.ts";

it("keeps the list of allowed hosts that a tenant saved with 0.1.0", async () => {
  const { ownerUrl, superuserUrl, drop } = await createDatabase({ migrated: false });
  const released = mkdtempSync(join(tmpdir(), "migrations-"));
  onTestFinished(async () => {
    rmSync(released, { recursive: true });
    await drop();
  });
  cpSync(MIGRATIONS, released, { recursive: true, filter: (path) => path === MIGRATIONS || basename(path) < "0021" });
  await migrate({ ownerUrl, directory: released });
  const saved = { limited: ["https://claude.ai", "loopback"], closed: [], open: null };
  for (const [slug, allowed] of Object.entries(saved)) {
    const [{ id }] = await query(
      superuserUrl,
      "insert into directory.tenants (id, slug, name) values (gen_random_uuid(), $1, $1) returning id",
      [slug],
    );
    if (allowed) await query(superuserUrl, "insert into tenant.client_policies values ($1, $2)", [id, allowed]);
  }

  await migrate({ ownerUrl, directory: MIGRATIONS });

  expect(
    await query(
      superuserUrl,
      "select slug, s.name, value from tenant.settings s join directory.tenants t on t.id = s.tenant_id order by slug",
    ),
  ).toEqual([
    { slug: "closed", name: "client-policy", value: { allowed: [] } },
    { slug: "limited", name: "client-policy", value: { allowed: saved.limited } },
  ]);
});
