import { setTimeout as pause } from "node:timers/promises";
import { expect } from "vitest";
import { stringify } from "yaml";
import { BANK } from "../../../support/product/gateway.ts";
import { startHttpService } from "../../../support/upstreams/http-service.ts";
import { McpUpstream, said } from "../../../support/upstreams/mcp-upstream.ts";
import { answerOddly } from "./answers.ts";
import { seatConnector } from "./connector.ts";
import type { Dice } from "./dice.ts";
import { type Answer, type Effect, emptyHistory } from "./history.ts";
import type { Stage } from "./stage.ts";

const MOTION = {
  name: "settle",
  title: "Settle",
  trigger: "manual",
  steps: [
    { id: "inside", run: "create_issue", with: { title: "= trigger.input.key + ' inside'" } },
    { id: "outside", run: "pad_note", with: { to: ["= trigger.input.key + ' outside'"] } },
    { id: "gated", run: "bank_pay", with: { amount: 2, to: ["= trigger.input.key"] } },
  ],
};

/** A tenant with an OpenAPI service, an MCP server of one era and a motion. Every tenant uses the same names. */
export async function seatTenant(
  stage: Stage,
  dice: Dice,
  slug: string,
  era: string,
  scripts: Record<string, () => Answer>,
  hasConnector: boolean,
) {
  const people = await stage.product.tenant({ slug, cast: { reviewer: ["reviewer"] } });
  const { admin, reviewer } = people;
  const history = emptyHistory([slug, people.id]);

  /** The effect happens as the call arrives, whether or not it is ever answered. */
  async function happen(arrived: Pick<Effect, "kind" | "key" | "approvalId">): Promise<Answer> {
    const effect: Effect = { ...arrived, at: Date.now() };
    history.effects.push(effect);
    history.received.push(effect.key);
    const isClients = effect.kind === "openapi" || effect.kind === "mcp";
    const { stall, trap } = stage;
    if (stall && isClients) stall.caught++;
    // A fault that waits for a call has its answer to lose.
    const held = stall?.over ?? (isClients ? trap?.(effect.key) : undefined);
    effect.answer = (await held) ?? (await pause(dice.int(10, 200), scripts[effect.kind]()));
    effect.answeredAt = Date.now();
    return effect.answer;
  }
  const bank = await startHttpService({
    async "/payments"({ text, headers, url }, response) {
      const { amount, to } = JSON.parse(text);
      const kind = amount === 2 ? "motion" : "openapi";
      const answer = await happen({ kind, key: to[0], approvalId: headers["idempotency-key"] });
      return answer === "success" ? { body: { paid: to[0] } } : void answerOddly(response, answer, url);
    },
    // The connector's stdio server reports each call here.
    async "/stamps"({ text }) {
      const { arguments: input, _meta } = JSON.parse(text);
      const approvalId = _meta?.["countersign/idempotencyKey"];
      const effect: Effect = { kind: "connector", key: input.to[0], approvalId, at: Date.now() };
      history.effects.push(effect);
      history.received.push(effect.key);
      await (stage.connector.trap?.() ?? pause(dice.int(10, 200)));
      Object.assign(effect, { answer: "success", answeredAt: Date.now() });
      return { body: `Stamped ${effect.key}` };
    },
  });
  const desk = await McpUpstream.start({
    era,
    tools: { move: { run: ({ to }) => said(`Moved ${to}`) }, note: { run: ({ to }) => said(`Noted ${to}`) } },
    async intercept({ url }, response, body) {
      if (body?.method !== "tools/call") return false;
      const { name, arguments: input } = body.params;
      const answer = await happen({ kind: name === "move" ? "mcp" : "ungated", key: input.to[0] });
      if (answer !== "success") answerOddly(response, answer, url, body.id);
      return answer !== "success";
    },
  });

  const must = async (method: string, path: string, input) => {
    const { status, body } = await admin.api(method, path, input);
    expect(status, JSON.stringify(body)).toBe(200);
    return body;
  };
  for (const kit of ["motions", "tracker"]) await must("PUT", `/kits/${kit}`, { enabled: true });
  await must("PUT", "/providers/bank", { kind: "openapi", spec: BANK, baseUrl: bank.url });
  await must("PUT", "/providers/desk", { kind: "mcp", url: desk.url });
  // In a session of its own, since an ungated write voids the open requests of the session that it is made in.
  await must("PUT", "/providers/pad", { kind: "mcp", url: desk.url, effects: { note: "write" } });
  if (hasConnector) {
    const { token } = (await admin.api("POST", "/connectors", { name: "shed" })).body;
    stage.connector = await seatConnector(stage, dice.for("connector"), token, `${bank.url}/stamps`);
    await must("PUT", "/providers/shed", { kind: "mcp", connector: "shed", server: "stamps" });
  }
  const { name, version } = await must("POST", "/commands/commit_motion", { source: stringify(MOTION) });
  const asked = await admin.api("POST", "/commands/enable_motion", { name, version });
  await reviewer.decide(asked.body.approvalId, "approve");
  await must("POST", "/commands/enable_motion", { name, version });

  const tokens = {
    api: await admin.apiToken(),
    host: await admin.hostToken(),
    decide: await reviewer.apiToken("api approvals:decide"),
  };
  return { ...people, history, tokens, hasConnector, stop: () => Promise.all([bank.stop(), desk.stop()]) };
}

export type Tenant = Awaited<ReturnType<typeof seatTenant>>;

/** Adds what Postgres holds at the end, read past the product. */
export async function readBack({ product }: Stage, { id, history }: Tenant) {
  const rows = (columns: string, table: string) =>
    product.sql(`select ${columns} from tenant.${table} where tenant_id = $1`, [id]);
  const FACTS = {
    issues: "'issue', number, title",
    document_versions: "'version', slug, version, sha256",
    drafts: "'draft', id",
    filings: "'filing', id",
    motion_runs: "'run', id",
    decisions: "'decision', approval_id, decision",
    resolutions: "'resolution', approval_id, outcome",
  };
  for (const [table, columns] of Object.entries(FACTS))
    for (const { fact } of await rows(`concat_ws(' ', ${columns}) as fact`, table)) history.stored.push(fact);

  const key = "coalesce(request #>> '{input,to,0}', request #>> '{input,draft_id}') as key";
  const facts = `result is not null as "hasResult", command = 'shed_stamp' as "isConnectors"`;
  history.approvals = await rows(`id, state, ${facts}, ${key}`, "approvals");
  for (const { id, key, state } of history.approvals)
    history.stored.push(`request ${id}`, `${state} ${id}`, `${state} ${key}`);
  for (const { draft_id, approval_id, filed_at } of await rows("draft_id, approval_id, filed_at", "filings"))
    history.effects.push({ kind: "filing", key: draft_id, approvalId: approval_id, at: filed_at.getTime() });
  for (const { title, opened_at } of await rows("title, opened_at", "issues"))
    history.effects.push({ kind: "ungated", key: title, at: opened_at.getTime() });

  const entries = await rows("tenant_id as tenant, seq::int, at, type, actor, subject, data, prev, hash", "ledger");
  history.ledger = entries.map((entry) => ({ ...entry, at: entry.at.toISOString() })).sort((a, b) => a.seq - b.seq);
  history.heads.push(...(await rows("seq::int, hash", "ledger_heads")));
}
