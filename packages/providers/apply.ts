import type { ProviderEventType, Rule } from "#api";
import { openRequests, ruleNameFor, saveRule, storedRules, voidRequests } from "#approvals";
import { type Actor, digestOf } from "#core";
import { enqueue, sql } from "#db";
import { append, type WriteTx } from "#ledger";
import { issuedFor } from "./credentials/tokens.ts";
import { effectOf } from "./effects.ts";
import { forgetFindings, targetOf } from "./health.ts";
import type { Plan } from "./plan.ts";
import {
  BUILT_IN_HASH,
  commandsOf,
  nameOf,
  type Provider,
  providerUri,
  recordOf,
  serviceDefinitionOf,
  writeProvider,
} from "./record.ts";
import { endOutdatedSessions, endSessions } from "./sessions/store.ts";
import { dropTexts } from "./texts.ts";

/** Voids each open request whose command is no longer what its reviewers were shown. */
async function voidOutdated(tx: WriteTx, by: Actor, name: string, next: Provider | undefined): Promise<void> {
  for (const { id, command, definition } of await openRequests(tx, { provider: name })) {
    if (next && (definition as { hash?: string }).hash === BUILT_IN_HASH) {
      const now = { ...definition, ...serviceDefinitionOf(next, { key: command, hash: BUILT_IN_HASH }) };
      if (digestOf(now) !== digestOf(definition))
        await voidRequests(tx, by, { id }, "The provider's destination or credential changed.");
      continue;
    }
    const entry = next && commandsOf(next).find((one) => nameOf(next, one) === command);
    const now = entry && { ...definition, ...serviceDefinitionOf(next, entry), effect: effectOf(next, entry) };
    const reason = !entry
      ? "The command was removed or renamed."
      : entry.heldBack
        ? "The service changed the command's definition."
        : digestOf(now as object) !== digestOf(definition) &&
          "The command's definition, effect, destination or credential changed.";
    if (reason) await voidRequests(tx, by, { id }, reason);
  }
}

/** An approval rule is found by its command's name, so a renamed command takes its rule along. */
async function carryRules(tx: WriteTx, by: Actor, current: Provider, next: Provider): Promise<void> {
  const stored = await storedRules(tx);
  const namesNow = new Map(commandsOf(next).map((entry) => [entry.key, nameOf(next, entry)]));
  for (const entry of commandsOf(current)) {
    const [from, to] = [nameOf(current, entry), namesNow.get(entry.key)];
    if (!to || to === from) continue;
    const [was, is] = [from, to].map((name) => ruleNameFor(stored, { name, provider: next.name }));
    if (was && was !== is) await saveRule(tx, by, to, stored.get(was) as Rule);
  }
}

/** The job that reads one provider's definitions again. */
export const CHECK_JOB = "check_provider_definitions";

const textsOf = ({ accepted, offered, spec, secret }: Provider): (string | null)[] => [accepted, offered, spec, secret];

export async function applyPlan(
  tx: WriteTx,
  by: Actor,
  type: ProviderEventType,
  { current, next, unread }: Plan,
): Promise<void> {
  if (current && digestOf(recordOf(current)) === digestOf(recordOf(next))) return;
  await writeProvider(tx, by, current ? type : "provider.added", next);
  if (!current) return;
  if (digestOf(targetOf(current)) !== digestOf(targetOf(next))) await forgetFindings(tx, next);
  await carryRules(tx, by, current, next);
  await voidOutdated(tx, by, next.name, next);
  await tx.run(
    sql`delete from tenant.provider_tokens where provider_id = ${next.id} and issued_for <> ${issuedFor(next)}`,
  );
  await endOutdatedSessions(tx, next);
  if (current.protocol !== next.protocol) await endSessions(tx, sql`provider_id = ${next.id}`);
  await dropTexts(tx, textsOf(current));
  if (unread) await enqueue(tx, CHECK_JOB, next.name);
}

export async function removeProvider(tx: WriteTx, by: Actor, provider: Provider): Promise<void> {
  await tx.run(sql`delete from tenant.providers where id = ${provider.id}`);
  await append(tx, by, { type: "provider.removed", subject: providerUri(provider.name) });
  await voidOutdated(tx, by, provider.name, undefined);
  await dropTexts(tx, textsOf(provider));
}
