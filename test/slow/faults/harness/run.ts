import { setMaxListeners } from "node:events";
import { LEGACY, MODERN } from "../../../support/members/hosts.ts";
import { scriptOf } from "./answers.ts";
import { missingWork } from "./check.ts";
import { Client } from "./client.ts";
import { Dice } from "./dice.ts";
import { inflict, planFaults, until } from "./faults.ts";
import type { History } from "./history.ts";
import { ACTORS, keepActing, review, staySignedIn } from "./load.ts";
import { Stage } from "./stage.ts";
import { publishTo, Subscriber } from "./subscribers.ts";
import { readBack, seatTenant, type Tenant } from "./tenant.ts";

const TENANTS = { acme: MODERN, globex: LEGACY };
const UNFINISHED = `
  select 'run ' || id || ' is ' || state as what from tenant.motion_runs where state in ('queued', 'running', 'waiting')
  union all select 'request ' || id || ' is running' from tenant.approvals where state = 'running'`;

function ending() {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/** `FAULT_SEED` fixes the faults and each actor's choices. How they interleave is up to the machine. */
export async function runFaults({ faults, longFaults = 0, settleSeconds = 0, usualSeed = Date.now() % 1_000_000 }) {
  const seed = process.env.FAULT_SEED || String(usualSeed);
  console.log(`${faults} faults with FAULT_SEED=${seed}`);
  const dice = new Dice(seed);
  const stage = new Stage();
  const tenants: Tenant[] = [];
  const [load, streams] = [ending(), ending()];
  const clientOf = (tenant: Tenant, name: string) => new Client(stage, tenant, dice.for(`${tenant.slug} ${name}`));
  try {
    await stage.start();
    // The tenants share these, so that a short run meets every answer.
    const scripts = {
      openapi: scriptOf(dice.for("openapi"), "openapi"),
      mcp: scriptOf(dice.for("mcp"), "mcp"),
      motion: scriptOf(dice.for("motion"), "openapi", "by chance"),
      ungated: scriptOf(dice.for("ungated"), "mcp", "by chance"),
    };
    const seating = Object.entries(TENANTS).map(([slug, era], n) =>
      seatTenant(stage, dice.for(slug), slug, era, scripts, n === 0),
    );
    tenants.push(...(await Promise.all(seating)));
    const history: History = { tenants: tenants.map((tenant) => tenant.history), faults: [], exits: stage.exits };

    const audiences = tenants.map((tenant) =>
      [MODERN, MODERN, LEGACY, LEGACY].map((era, n) => {
        const name = `subscriber ${n} of ${era}`;
        return new Subscriber(name, era, clientOf(tenant, name));
      }),
    );
    const subscribers = audiences.flat();
    await Promise.all(subscribers.map((subscriber) => subscriber.subscribe()));
    const listening = subscribers.map((subscriber) => subscriber.listen(streams.signal));
    const acting = tenants.flatMap((tenant, n) =>
      Object.entries({ ...ACTORS, publish: [publishTo(audiences[n]), 1_500] }).map(([name, actor]) =>
        keepActing(name, actor, clientOf(tenant, name), tenants, load.signal),
      ),
    );

    history.faults = await inflict(stage, planFaults(dice.for("faults"), faults, longFaults));
    // Filings are read from their table at the end. Until then an answer stands for one.
    const filed = ({ acknowledged }) => acknowledged.some((fact: string) => fact.startsWith("filing"));
    const isEnough = () =>
      missingWork(history).every((lack) => lack.includes("filing")) && history.tenants.every(filed);
    await until(isEnough, 45_000);
    load.abort();
    await Promise.all(acting);
    streams.abort();
    await Promise.all(listening);

    const reviewers = tenants.map((tenant) => clientOf(tenant, "last review"));
    const unfinished = async () => (await stage.product.sql(UNFINISHED)).map(({ what }) => what);
    const hasSettled = async () => {
      for (const reviewer of reviewers) await staySignedIn(reviewer).then(() => review(reviewer));
      return (await unfinished()).length === 0;
    };
    await until(hasSettled, settleSeconds * 1000, 1_000);
    for (const client of reviewers) {
      const { body } = await client.insist(() => client.api("GET", "/ledger/verification"));
      client.tenant.history.verified = body.ok;
    }
    await stage.stopReplicas();
    await Promise.all(tenants.map((tenant) => readBack(stage, tenant)));
    const connections = subscribers.reduce((sum, subscriber) => sum + subscriber.connections, 0);
    return { seed, history, reconnections: connections - subscribers.length, unfinished: await unfinished() };
  } finally {
    load.abort();
    streams.abort();
    await Promise.all([stage.stop(), ...tenants.map((tenant) => tenant.stop())]);
  }
}
