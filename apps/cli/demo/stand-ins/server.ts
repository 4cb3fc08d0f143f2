import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Fastify from "fastify";
import type { Mapping } from "#api";
import { crmRoutes } from "./crm.ts";
import { deskRoutes } from "./desk.ts";
import { type Records, type Sizes, sampleRecords } from "./records.ts";
import { Rejection, type Row, requireTable, type Store, writeRow } from "./tables.ts";

export type StandIn = keyof Records;

/** Each preset, with the custom field that its stand-in has. */
export const STAND_IN_MAPPINGS: Record<StandIn, Mapping> = {
  crm: { preset: "salesforce", objects: { opportunity: { fields: { tier: "Support_Tier__c" } } } },
  desk: { preset: "servicenow", objects: { incident: { fields: { region: "u_region" } } } },
};

const DEMO_SIZES: Sizes = { accounts: 100, opportunities: 1_600, incidents: 150 };

export interface StandIns {
  port: number;
  urlFor(tenant: string, name: StandIn): string;
  recordsOf(tenant: string): Records;
  close(): Promise<void>;
}

type Change = { tenant: string; name: StandIn; table: string; id?: string | undefined; values: Row };

export const isStandIn = (url: string): boolean => /^http:\/\/127\.0\.0\.1:\d+\/stand-in\//.test(url);

/** A CRM and a service desk for each tenant. What is written to them is kept in `dir`, and so is their port if it is free. */
export async function startStandIns(
  dir: string,
  tenants: string[],
  lastPort = 0,
  sizes = DEMO_SIZES,
): Promise<StandIns> {
  const file = join(dir, "stand-in-changes.json");
  const changes: Change[] = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
  const made = new Map<string, Records>();
  const apply = ({ tenant, name, table, id, values }: Change): Row =>
    writeRow(requireTable(recordsOf(tenant)[name], table), id, values);

  function recordsOf(tenant: string): Records {
    if (!tenants.includes(tenant)) throw new Rejection(404, "There is no such tenant.");
    if (!made.has(tenant)) {
      made.set(tenant, sampleRecords(sizes));
      for (const change of changes) if (change.tenant === tenant) apply(change);
    }
    return made.get(tenant) as Records;
  }

  const storeOf = (name: StandIn): Store => ({
    tablesOf: (tenant) => recordsOf(tenant)[name],
    write(tenant, table, id, values) {
      const change = { tenant, name, table, id, values };
      const row = apply(change);
      changes.push(change);
      writeFileSync(`${file}.new`, JSON.stringify(changes), { mode: 0o600, flush: true });
      renameSync(`${file}.new`, file);
      return row;
    },
  });

  const app = Fastify({ forceCloseConnections: true });
  // A web page must not reach it by DNS rebinding, nor post to it without a CORS preflight.
  app.removeContentTypeParser("text/plain");
  app.addHook("onRequest", async ({ host }) => {
    if (`http://${host}` !== app.listeningOrigin) throw new Rejection(404, "Not found.");
  });
  crmRoutes(app, storeOf("crm"));
  deskRoutes(app, storeOf("desk"));

  const listen = (port: number): Promise<string> => app.listen({ host: "127.0.0.1", port });
  const origin = await listen(lastPort).catch(() => listen(0));
  return {
    port: Number(new URL(origin).port),
    urlFor: (tenant, name) => `${origin}/stand-in/${tenant}/${name}`,
    recordsOf,
    close: () => app.close(),
  };
}
