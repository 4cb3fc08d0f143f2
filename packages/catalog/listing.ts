import { can, type Principal } from "#core";
import { listingBudget, SIGHT, type Target } from "#policy";
import { inTurn } from "#threads";
import type { Command } from "./command.ts";
import type { Source } from "./source.ts";

/** What one member may run. */
export interface Listing {
  commands: Command[];
  /** Those whose answers a rule filters for this member. */
  filtered: Set<Command>;
}

const targets = new WeakMap<Source, Target[]>();

function targetsOf(source: Source): Target[] {
  const list = targets.get(source) ?? source.commands.map((command) => command.policy?.().target as Target);
  targets.set(source, list);
  return list;
}

/** Whether a member may run a command, as far as that does not depend on a provider's policy. */
export const isOpenTo = (by: Principal, { permission, heldBack }: Command): boolean =>
  can(by, permission) && (permission !== "administer" || by.client.trusted) && !heldBack;

export async function listingOf(by: Principal, sources: Source[]): Promise<Listing> {
  const budget = listingBudget();
  const listing: Listing = { commands: [], filtered: new Set() };
  for (const source of sources) {
    const sights = await source.commands[0]?.policy?.().evaluator.sights(by, targetsOf(source), budget);
    await inTurn(by.tenantId, () => {
      for (const [at, command] of source.commands.entries()) {
        if (sights?.[at] === SIGHT.hidden || !isOpenTo(by, command)) continue;
        listing.commands.push(command);
        if (sights?.[at] === SIGHT.filtered) listing.filtered.add(command);
      }
    });
  }
  return listing;
}
