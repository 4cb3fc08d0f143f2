import type { Logger } from "pino";
import { LETTER_SECONDS, MAILBOX_POLL_MS, MAX_LETTERS_PER_MEMBER, type Principal, sha256 } from "#core";
import { type Database, sql } from "#db";
import type { Keyring } from "#identity";

interface Reader {
  read(letter: never): void;
  /** A long-lived reader that can bear a second's delay, and so is polled for less often. */
  patient: boolean;
  seen: Set<number>;
}

interface Box {
  readers: Map<string, Set<Reader>>;
  /** How many readers are not patient. */
  eager: number;
  polling: boolean;
  timer: NodeJS.Timeout;
}

const PATIENT_POLLS = 5;
const FRESH = sql`posted_at > now() - make_interval(secs => ${LETTER_SECONDS})`;

/** An address includes the member's id, so no member can post to or read another's. */
const addressOf = ({ memberId }: Principal, topic: string): string => sha256(`${memberId} ${topic}`);

/**
 * Carries a member's messages to the replica that waits for them. A replica polls once for each tenant, and only while
 * something has been waiting, so a quick call costs no query.
 */
export class Mailbox {
  readonly #boxes = new Map<string, Box>();

  constructor(private readonly context: { db: Database; keyring: Keyring; log: Logger }) {}

  /** Gives the function that stops reading. */
  read<T>(by: Principal, topic: string, read: (letter: T) => void, { patient = false } = {}): () => void {
    const box = this.#boxes.get(by.tenantId) ?? this.#open(by.tenantId);
    const address = addressOf(by, topic);
    const reader: Reader = { read, patient, seen: new Set() };
    const readers = box.readers.get(address) ?? new Set();
    box.readers.set(address, readers.add(reader));
    if (!patient) box.eager += 1;
    return () => {
      if (!readers.delete(reader)) return;
      if (!patient) box.eager -= 1;
      if (readers.size === 0) box.readers.delete(address);
      if (box.readers.size > 0) return;
      clearInterval(box.timer);
      this.#boxes.delete(by.tenantId);
    };
  }

  /** A message with a reader on this replica is not stored for other replicas, unless `everywhere` is set. */
  async post(by: Principal, topic: string, letter: object, { everywhere = false } = {}): Promise<void> {
    const { tenantId, memberId } = by;
    const address = addressOf(by, topic);
    const readers = this.#boxes.get(tenantId)?.readers.get(address);
    for (const reader of [...(readers ?? [])]) reader.read(letter as never);
    if (readers && !everywhere) return;
    const sealed = await this.context.keyring.seal({ address, letter });
    await this.context.db.withTenant(tenantId, "write", (tx) =>
      tx.run(sql`
        with cleared as (
          delete from tenant.mailbox where member_id = ${memberId} and id not in (
            select id from tenant.mailbox where member_id = ${memberId} and ${FRESH}
            order by id desc limit ${MAX_LETTERS_PER_MEMBER - 1}))
        insert into tenant.mailbox (member_id, address, sealed) values (${memberId}, ${address}, ${sealed})`),
    );
  }

  #open(tenantId: string): Box {
    let ticks = 0;
    const tick = (): void => {
      ticks += 1;
      if (box.polling || (box.eager === 0 && ticks % PATIENT_POLLS !== 0)) return;
      box.polling = true;
      this.#poll(tenantId, box)
        .catch((err: unknown) => this.context.log.warn({ err, tenantId }, "could not read the mailbox; trying again"))
        .finally(() => {
          box.polling = false;
        });
    };
    const box: Box = {
      readers: new Map(),
      eager: 0,
      polling: false,
      timer: setInterval(tick, MAILBOX_POLL_MS).unref(),
    };
    this.#boxes.set(tenantId, box);
    return box;
  }

  async #poll(tenantId: string, box: Box): Promise<void> {
    const { db, keyring } = this.context;
    const unaware = (address: string, id: number): Reader[] =>
      [...(box.readers.get(address) ?? [])].filter(({ seen }) => !seen.has(id));
    const rows = await db.withTenant(tenantId, "read", async (tx) => {
      const all = await tx.all<{ id: number; address: string }>(
        sql`select id, address from tenant.mailbox where ${FRESH}`,
      );
      const ids = all.filter(({ id, address }) => unaware(address, id).length > 0).map(({ id }) => id);
      if (ids.length === 0) return [];
      return tx.all<{ id: number; sealed: string }>(
        sql`select id, sealed from tenant.mailbox where id = any(${ids}) order by id`,
      );
    });
    for (const { id, sealed } of rows) {
      // Delivery uses the address inside the sealed message, so editing a row's address cannot redirect it.
      const { address, letter } = await keyring.open<{ address: string; letter: never }>(sealed);
      for (const reader of unaware(address, id)) {
        reader.seen.add(id);
        reader.read(letter);
      }
    }
  }
}

export const EXPIRED_LETTERS = sql`delete from tenant.mailbox where not (${FRESH})`;
