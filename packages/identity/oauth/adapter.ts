import { type Adapter, type AdapterPayload, errors } from "oidc-provider";
import { REFRESH_GRACE_SECONDS, sha256, UNUSED_REGISTRATION_SECONDS, USED_REGISTRATION_SECONDS } from "#core";
import { type Sql, sql } from "#db";
import { tenantOfClient } from "../client-id.ts";
import { revokeGrant } from "../grants.ts";
import type { Keyring } from "../keyring.ts";
import { parseAccountId } from "../sign-in.ts";
import type { IdentityStore } from "../store.ts";
import { registeredMetadata } from "./clients.ts";

/** oidc-provider's storage. Ids are hashed and payloads sealed, so a copy of the database holds no usable token. */
export class PostgresAdapter implements Adapter {
  constructor(
    private readonly kind: string,
    private readonly store: IdentityStore,
    private readonly keyring: Keyring,
  ) {}

  /** Only a client registration comes with no lifetime. It expires unless someone signs in with it. */
  async upsert(id: string, payload: AdapterPayload, expiresIn = UNUSED_REGISTRATION_SECONDS): Promise<void> {
    if (this.kind === "Grant") {
      await this.store.db.directory.run(sql`
        update directory.oauth_artefacts set expires_at = now() + make_interval(secs => ${USED_REGISTRATION_SECONDS})
        where kind = 'Client' and id_hash = ${sha256(payload.clientId ?? "")}`);
    }
    const uid = payload.userCode ? sha256(payload.userCode) : payload.uid;
    await this.store.db.directory.run(sql`
      insert into directory.oauth_artefacts (kind, id_hash, sealed, grant_id, uid, expires_at)
      values (${this.kind}, ${sha256(id)}, ${await this.keyring.seal(payload)}, ${payload.grantId}, ${uid},
        now() + make_interval(secs => ${expiresIn}))
      on conflict (kind, id_hash) do update
      set sealed = excluded.sealed, grant_id = excluded.grant_id, uid = excluded.uid, expires_at = excluded.expires_at`);
  }

  find(id: string): Promise<AdapterPayload | undefined> {
    if (this.kind === "Client" && tenantOfClient(id)) return registeredMetadata(this.store, this.keyring, id);
    return this.#find(sql`id_hash = ${sha256(id)}`);
  }

  findByUid(uid: string): Promise<AdapterPayload | undefined> {
    return this.#find(sql`uid = ${uid}`);
  }

  findByUserCode(userCode: string): Promise<AdapterPayload | undefined> {
    return this.findByUid(sha256(userCode));
  }

  async consume(id: string): Promise<void> {
    const first = await this.store.db.directory.run(sql`
      update directory.oauth_artefacts set consumed_at = now()
      where kind = ${this.kind} and id_hash = ${sha256(id)} and consumed_at is null`);
    // Two replicas may both have found the code unused. Only one of them may spend it.
    if (first === 0 && this.kind !== "RefreshToken") throw new errors.InvalidGrant("already used");
  }

  async destroy(id: string): Promise<void> {
    const grant = this.kind === "Grant" ? await this.find(id) : undefined;
    if (grant?.accountId) {
      const { tenantId, memberId } = parseAccountId(grant.accountId);
      await this.store.ledger.write(tenantId, (tx) => revokeGrant(tx, { memberId }, id));
    }
    await this.store.db.directory.run(sql`
      delete from directory.oauth_artefacts where kind = ${this.kind} and id_hash = ${sha256(id)}`);
  }

  async revokeByGrantId(grantId: string): Promise<void> {
    await this.store.db.directory.run(sql`
      delete from directory.oauth_artefacts where kind = ${this.kind} and grant_id = ${grantId}`);
  }

  async #find(where: Sql): Promise<AdapterPayload | undefined> {
    // Two windows of one host refresh with the same token, minutes apart. Only later reuse counts as theft.
    const grace = this.kind === "RefreshToken" ? REFRESH_GRACE_SECONDS : 0;
    const row = await this.store.db.directory.maybeOne<{ sealed: string; consumed: boolean | null }>(sql`
      select sealed, consumed_at <= now() - make_interval(secs => ${grace}) as consumed
      from directory.oauth_artefacts
      where kind = ${this.kind} and ${where} and (expires_at is null or expires_at > now())`);
    if (!row) return undefined;
    const payload = await this.keyring.open<AdapterPayload>(row.sealed);
    return row.consumed ? { ...payload, consumed: true } : payload;
  }
}
