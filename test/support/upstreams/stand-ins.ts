import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { parse } from "yaml";
import { STAND_IN_MAPPINGS, type StandIns, startStandIns } from "../../../apps/cli/demo/stand-ins/server.ts";

export const example = async (name: string) => parse(await readFile(`examples/${name}.yaml`, "utf8"));

/** The demo's stand-ins at any size, registered and mapped as an admin would, with the motions kit on. */
export function useStandIns(gateway, sizes) {
  let dir: string;
  let standIns: StandIns;
  beforeAll(async () => {
    const { admin, slug } = gateway.tenant;
    dir = await mkdtemp(join(tmpdir(), "countersign-stand-ins-"));
    standIns = await startStandIns(dir, [slug], 0, sizes);
    await admin.api("PUT", "/kits/motions", { enabled: true });
    for (const [name, mapping] of Object.entries(STAND_IN_MAPPINGS)) {
      const { spec } = await admin.get(`/mappings/presets/${mapping.preset}`);
      await gateway.register(name, { kind: "openapi", spec, baseUrl: standIns.urlFor(slug, name) });
      const { status, body } = await admin.api("PUT", `/mappings/${name}`, mapping);
      expect(status, JSON.stringify(body)).toBe(200);
    }
  });
  afterAll(async () => {
    await standIns?.close();
    await rm(dir, { recursive: true, force: true });
  });
  return () => standIns.recordsOf(gateway.tenant.slug);
}
