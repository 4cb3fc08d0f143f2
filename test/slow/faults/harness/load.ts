import { setTimeout as pause } from "node:timers/promises";
import { nextPeriod } from "../../../support/compliance/filing.ts";
import { Person } from "../../../support/members/person.ts";
import type { Client } from "./client.ts";
import type { Decision } from "./history.ts";
import { WATCHED } from "./subscribers.ts";
import type { Tenant } from "./tenant.ts";

// Each actor does one turn of its work. `key` is new in each turn, and holds the tenant's name.

const FATES = ["approve", "reject", "approve", "approve", "leave", "approve", "withdraw"] as const;
const KEPT_OPEN = 25;
const SIGN_IN_MS = 4 * 60_000;

async function decide(client: Client, approvalId: string, decision: Decision["decision"]) {
  const { history, tokens } = client.tenant;
  const path = `/approvals/${approvalId}`;
  const { digest } = (await client.insist(() => client.api("GET", path))).body ?? {};
  const sent = { approvalId, decision, sentAt: Date.now(), acknowledged: false };
  history.decisions.push(sent);
  const { outcome } = await client.insist(() =>
    decision === "withdraw"
      ? client.api("POST", `${path}/withdrawal`)
      : client.api("POST", `${path}/decisions`, { decision, digest }, tokens.decide),
  );
  sent.acknowledged = outcome === "ok";
  const fact = decision === "withdraw" ? `withdrawn ${approvalId}` : `decision ${approvalId} ${decision}`;
  if (sent.acknowledged) history.acknowledged.push(fact);
}

/** Asks for a consequential call, and then makes it from three sides at once, whatever was decided. */
async function attempt(client: Client, name: string, input, key: string, fate: (typeof FATES)[number]) {
  const { acknowledged } = client.tenant.history;
  const caller = client.attempting(key);
  const call = () => client.insist(() => caller.run(name, input));
  const { approvalId } = (await call()).body ?? {};
  if (!approvalId) return;
  acknowledged.push(`request ${approvalId}`);
  if (fate !== "leave") await Promise.all([decide(client, approvalId, fate === "reject" ? fate : "approve"), call()]);
  const button = () => client.insist(() => caller.api("POST", `/approvals/${approvalId}/run`));
  const withdrawal = fate === "withdraw" && decide(client, approvalId, fate);
  const replies = await Promise.all([call(), call(), button()]);
  await withdrawal;
  for (const { outcome, body } of [...replies, await call()]) {
    if (outcome === "ok" && body?.filing_id) acknowledged.push(`done ${key}`, `filing ${body.filing_id}`);
  }
}

const outside = (name: string) => (client: Client, key: string, turn: number) =>
  attempt(client, name, { amount: 1, to: [key] }, key, FATES[turn % FATES.length]);

async function stamp(client: Client, key: string) {
  if (client.tenant.hasConnector) await attempt(client, "shed_stamp", { to: [key] }, key, "approve");
}

async function file(client: Client, key: string, turn: number) {
  const { outcome, body } = await client.run("assemble_compliance_pack", { period: nextPeriod(), narrative: key });
  if (outcome !== "ok") return;
  const { draft_id } = body;
  client.tenant.history.acknowledged.push(`draft ${draft_id}`);
  await attempt(client, "file_compliance_pack", { draft_id }, draft_id, FATES[turn % FATES.length]);
}

async function read(client: Client, _key: string, _turn: number, tenants: Tenant[]) {
  const { dice, tenant } = client;
  const stranger = dice.pick(tenants.filter((other) => other !== tenant));
  await dice.pick([
    () => client.mcp("resources/read", { uri: dice.pick(Object.values(WATCHED)) }),
    () => client.mcp("resources/read", { uri: `tracker://issues/${dice.int(1, 20)}` }),
    () => client.mcp("resources/list", {}),
    () => client.api("GET", "/approvals?limit=3"),
    () => client.api("GET", `/approvals/${stranger.history.decisions.at(-1)?.approvalId}`),
    async () => {
      const { outcome, body } = await client.api("GET", "/ledger/checkpoint");
      if (outcome === "ok") tenant.history.heads.push({ seq: body.seq, hash: body.hash });
    },
  ])();
}

async function track(client: Client, title: string) {
  const { outcome, body } = await client.run("create_issue", { title });
  if (outcome === "ok") client.tenant.history.acknowledged.push(`issue ${body.number} ${title}`);
}

async function startMotion(client: Client, key: string) {
  const { outcome, body } = await client.run("run_motion", { name: "settle", input: { key } });
  if (outcome === "ok") client.tenant.history.acknowledged.push(`run ${body.run_id}`);
}

/** Approves the motion's requests, resolves lost calls by what the service saw, and keeps the open ones under their cap. */
export async function review(client: Client) {
  const { history, tokens } = client.tenant;
  const list = async (state: string) => (await client.api("GET", `/approvals?state=${state}`)).body?.items ?? [];
  for (const [place, { id, input }] of (await list("pending")).entries()) {
    if (input.amount === 2) await decide(client, id, "approve");
    else if (place >= KEPT_OPEN) await decide(client, id, "withdraw");
  }
  for (const { id, input } of await list("unknown")) {
    const outcome = history.effects.some(({ key }) => key === input.to[0]) ? "done" : "failed";
    const reply = await client.api("POST", `/approvals/${id}/resolution`, { outcome, comment: "Seen." }, tokens.decide);
    if (reply.outcome === "ok") history.acknowledged.push(`resolution ${id} ${outcome}`);
  }
}

const signedInAt = new WeakMap<Tenant, number>();

/** A token that can decide lasts ten minutes. A sign-in that meets a fault is tried again in the next turn. */
export async function staySignedIn({ tenant }: Client) {
  if (!signedInAt.has(tenant)) signedInAt.set(tenant, Date.now());
  if (Date.now() - signedInAt.get(tenant) < SIGN_IN_MS) return;
  const { origin, email, password } = tenant.reviewer;
  const token = await new Person(origin, tenant.slug, email, password).apiToken("api approvals:decide").catch(() => {});
  if (!token) return;
  tenant.tokens.decide = token;
  signedInAt.set(tenant, Date.now());
}

/** Each with its mean pause between turns, in milliseconds. */
export const ACTORS = {
  read: [read, 150],
  track: [track, 400],
  pay: [outside("bank_pay"), 300],
  move: [outside("desk_move"), 300],
  stamp: [stamp, 300],
  file: [file, 600],
  motion: [startMotion, 2_500],
  review: [review, 1_000],
  "sign in": [staySignedIn, 1_000],
} as const;

export async function keepActing(name: string, [act, pauseMs], client: Client, tenants: Tenant[], over: AbortSignal) {
  for (let turn = 0; !over.aborted; turn++) {
    await act(client, `${client.tenant.slug} ${name} ${turn}`, turn, tenants);
    await pause(client.dice.int(0, 2 * pauseMs), undefined, { signal: over }).catch(() => {});
  }
}
