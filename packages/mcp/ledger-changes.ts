import { isEvent, type LedgerEntry } from "#api";
import type { Catalog } from "#catalog";
import type { Principal } from "#core";
import type { Tokens } from "#identity";

interface Context {
  catalog: Catalog;
  tokens: Tokens;
}

/** Rights change only through entries about the tenant, a team, the member or the grant. */
function concerns({ memberId, grantId }: Principal, entry: LedgerEntry): boolean {
  if (isEvent(entry, "group.synced"))
    return entry.data.added.includes(memberId) || entry.data.removed.includes(memberId);
  if (entry.type.startsWith("group.")) return true;
  return isEvent(entry, "tenant.suspended") || entry.subject.endsWith(memberId) || entry.subject.endsWith(grantId);
}

/** Keyed by the batch of entries, which is the same array for all of a tenant's streams. */
const byGrant = new WeakMap<LedgerEntry[], Map<string, LedgerChanges>>();

/** What a batch of ledger entries changes for one grant. Each answer is worked out once and shared by its streams. */
export class LedgerChanges {
  readonly catalogChanged: boolean;
  /** Whether the member's rights must be read again. */
  readonly rechecks: boolean;
  #current?: Promise<Principal | undefined>;
  #changesResources?: Promise<boolean>;
  readonly #mayWatch = new Map<string, Promise<boolean>>();

  constructor(
    private readonly context: Context,
    readonly entries: LedgerEntry[],
    rightsInDoubt: boolean,
  ) {
    this.catalogChanged = entries.some((entry) => context.catalog.changesCatalog(entry));
    this.rechecks = rightsInDoubt || this.catalogChanged;
  }

  static of(context: Context, by: Principal, entries: LedgerEntry[]): LedgerChanges {
    const known = byGrant.get(entries) ?? new Map<string, LedgerChanges>();
    const changes =
      known.get(by.grantId) ??
      new LedgerChanges(
        context,
        entries,
        entries.some((entry) => concerns(by, entry)),
      );
    byGrant.set(entries, known.set(by.grantId, changes));
    return changes;
  }

  /** The principal at a head that includes these entries, so that no older cached value is used for it. */
  principalOf(by: Principal): Promise<Principal | undefined> {
    const { tokens } = this.context;
    if (this.rechecks) this.#current ??= tokens.recheck(by);
    else this.#current ??= this.entries.length > 0 ? tokens.carryForward(by) : Promise.resolve(by);
    return this.#current;
  }

  mayWatch(by: Principal, uri: string): Promise<boolean> {
    const may = this.#mayWatch.get(uri) ?? this.context.catalog.mayWatch(by, uri);
    this.#mayWatch.set(uri, may);
    return may;
  }

  changesResources(by: Principal): Promise<boolean> {
    const ask = async (): Promise<boolean> => {
      for (const entry of this.entries) if (await this.context.catalog.changesList(by, entry)) return true;
      return false;
    };
    this.#changesResources ??= ask();
    return this.#changesResources;
  }
}
