import {
  KEPT_ANSWER_SECONDS,
  MAX_KEPT_ANSWERS_PER_MEMBER,
  type Principal,
  Refusal,
  UNANSWERED_CHANGE_SECONDS,
} from "#core";
import { type Database, type Sql, sql, type Tx } from "#db";
import type { Keyring } from "./keyring.ts";
import { open, seal } from "./sealing.ts";
import type { StorageKey } from "./storage-keys.ts";

const EXPIRED = sql`started_at < now() - make_interval(secs => ${KEPT_ANSWER_SECONDS})`;

export const sweepKeptAnswers = (tx: Tx): Promise<number> =>
  tx.run(sql`delete from tenant.kept_answers where ${EXPIRED}`);

/** Kept answers cannot be re-encrypted without their callers' keys. Gives when the last from before a time expires. */
export async function keptAnswersEnd(tx: Tx, startedBefore: Date): Promise<Date | null> {
  const { end } = await tx.one<{ end: Date | null }>(sql`
    select max(started_at) + make_interval(secs => ${KEPT_ANSWER_SECONDS}) as end from tenant.kept_answers
    where tenant_id = ${tx.tenantId} and started_at < ${startedBefore}`);
  return end;
}

interface Earlier {
  requestHash: string;
  sealed: string | null;
  isRecent: boolean;
}

/** One member's idempotency key, and the answer that is kept under it. */
export class KeptAnswer<Answer> {
  /** The storage key under which the row is: the current one, or the one that an earlier request used. */
  #under!: StorageKey;

  constructor(
    private readonly store: { db: Database; keyring: Keyring },
    private readonly by: Principal,
    private readonly key: string,
  ) {}

  /** Takes the key for a request, and gives nothing. If it was taken before, gives that request's answer, or refuses. */
  async claim(request: string): Promise<Answer | undefined> {
    const { storage } = this.store.keyring;
    this.#under = await storage.current();
    const keys = await storage.all();
    const earlier = await this.#write(async (tx) => {
      if (keys.length > 1) await this.#findStorageKey(tx, keys);
      return this.#insert(tx, this.#hashOf(`request ${request}`));
    });
    if (!earlier) return undefined;
    if (earlier.sealed === null && earlier.isRecent) {
      throw new Refusal(
        "in_progress",
        "The first request with this Idempotency-Key is still running. Ask again shortly.",
        {
          idempotencyKey: "running",
          retryAfter: 1,
        },
      );
    }
    const answer = earlier.sealed && (await open<Answer | null>(this.#sealingKey, earlier.sealed));
    if (!answer) {
      throw new Refusal(
        "outcome_unknown",
        "The first request with this Idempotency-Key left no answer, and may have had its effect.",
        {
          idempotencyKey: "unanswered",
        },
      );
    }
    if (earlier.requestHash === this.#hashOf(`request ${request}`)) return answer;
    throw new Refusal("conflict", "Nothing ran: another request has run with this Idempotency-Key.", {
      idempotencyKey: "used",
    });
  }

  /** With null, whoever asks again is told that the outcome is unknown. */
  async keep(answer: Answer | null): Promise<void> {
    const sealed = await seal(this.#sealingKey, answer);
    await this.#write((tx) => tx.run(sql`update tenant.kept_answers set sealed = ${sealed} where ${this.#row}`));
  }

  /** For a request that had no effect, and so may run again. */
  async release(): Promise<void> {
    await this.#write((tx) => tx.run(sql`delete from tenant.kept_answers where ${this.#row}`));
  }

  /** It is made from the caller's key, which is not stored, so a copy of the database opens no answer. */
  get #sealingKey(): Buffer {
    return Buffer.from(this.#hashOf("sealing"), "hex");
  }

  #hashOf(what: string, under = this.#under): string {
    return under.fingerprint(JSON.stringify(["kept answer", this.by.memberId, this.key, what]));
  }

  get #row(): Sql {
    return sql`member_id = ${this.by.memberId} and key_hash = ${this.#hashOf("key")}`;
  }

  /** Two replicas may differ on which storage key is current, so the primary key alone would let both take the key. */
  async #findStorageKey(tx: Tx, keys: StorageKey[]): Promise<void> {
    const { memberId } = this.by;
    const hashes = keys.map((key) => this.#hashOf("key", key));
    await tx.run(sql`select pg_advisory_xact_lock(hashtext('kept answers'), hashtext(${memberId}))`);
    const row = await tx.maybeOne<{ keyHash: string }>(sql`
      select key_hash from tenant.kept_answers where member_id = ${memberId} and key_hash = any(${hashes}) and not ${EXPIRED}`);
    if (row) this.#under = keys[hashes.indexOf(row.keyHash)] as StorageKey;
  }

  async #insert(tx: Tx, requestHash: string): Promise<Earlier | undefined> {
    const { memberId } = this.by;
    await tx.run(sql`
      delete from tenant.kept_answers where member_id = ${memberId} and (${EXPIRED} or started_at <= (
        select started_at from tenant.kept_answers where member_id = ${memberId}
        order by started_at desc offset ${MAX_KEPT_ANSWERS_PER_MEMBER} limit 1))`);
    const inserted = await tx.run(sql`
      insert into tenant.kept_answers (member_id, key_hash, request_hash)
      values (${memberId}, ${this.#hashOf("key")}, ${requestHash}) on conflict do nothing`);
    if (inserted > 0) return undefined;
    const earlier = await tx.maybeOne<Earlier>(sql`
      select request_hash, sealed, started_at > now() - make_interval(secs => ${UNANSWERED_CHANGE_SECONDS}) as is_recent
      from tenant.kept_answers where ${this.#row}`);
    // The key was released between the two statements.
    return earlier ?? this.#insert(tx, requestHash);
  }

  #write<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.store.db.withTenant(this.by.tenantId, "write", work);
  }
}
