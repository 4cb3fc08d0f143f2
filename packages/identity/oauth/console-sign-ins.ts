import { ACCESS_TOKEN_SECONDS, BROWSER_MEMORY_SECONDS, sha256 } from "#core";
import { sql } from "#db";
import { revokeGrant } from "../grants.ts";
import type { Keyring } from "../keyring.ts";
import type { Account } from "../sign-in.ts";
import type { IdentityStore } from "../store.ts";

interface ConsoleSignIn extends Account {
  grantId: string;
  /** By when its token has expired, in milliseconds. */
  endsBy: number;
}

/**
 * The grants that the console's tabs hold in each browser. They are filed under the browser and not its session, because
 * a sign-in to another account replaces the session and leaves the earlier tabs open.
 */
export class ConsoleSignIns {
  constructor(
    private readonly store: IdentityStore,
    private readonly keyring: Keyring,
  ) {}

  async record(browser: string, account: Account, grantId: string): Promise<void> {
    // A token's life starts when its code is exchanged, which is a little later.
    const signIn: ConsoleSignIn = { ...account, grantId, endsBy: Date.now() + 2 * ACCESS_TOKEN_SECONDS * 1000 };
    await this.store.db.directory.run(sql`
      insert into directory.oauth_artefacts (kind, id_hash, sealed, uid, expires_at)
      values ('ConsoleSignIn', ${sha256(grantId)}, ${await this.keyring.seal(signIn)}, ${sha256(browser)},
        now() + make_interval(secs => ${BROWSER_MEMORY_SECONDS}))`);
  }

  /** They are marked first, so that a tab whose token is refused always learns why. A second call finishes a failed one. */
  async end(browser: string): Promise<void> {
    const rows = await this.store.db.directory.all<{ sealed: string }>(sql`
      update directory.oauth_artefacts set consumed_at = coalesce(consumed_at, now())
      where kind = 'ConsoleSignIn' and uid = ${sha256(browser)} returning sealed`);
    for (const { sealed } of rows) {
      const { tenantId, memberId, grantId, endsBy } = await this.keyring.open<ConsoleSignIn>(sealed);
      if (endsBy > Date.now()) await this.store.ledger.write(tenantId, (tx) => revokeGrant(tx, { memberId }, grantId));
    }
  }

  /** Whether the browser signed out after it got this grant. A grant that ended in any other way was not signed out. */
  async wasSignedOut(grantId: string): Promise<boolean> {
    const row = await this.store.db.directory.maybeOne(sql`
      select kind from directory.oauth_artefacts
      where kind = 'ConsoleSignIn' and id_hash = ${sha256(grantId)} and consumed_at is not null`);
    return Boolean(row);
  }
}
