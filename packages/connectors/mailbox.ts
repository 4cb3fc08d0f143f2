import { randomUUID } from "node:crypto";
import { CONNECTOR_SILENCE_SECONDS } from "#core";
import { sql, type Tx } from "#db";
import type { ConnectorContext } from "./context.ts";

/** With no bus, a mailbox is polled often just after it was used, and less often from then on. */
const POLL_MS = { first: 10, last: 400 };
const BATCH_ROWS = 32;

/** `isStale` says that it has waited for so long that its sender may have given up. */
type Reader = (message: never, isStale: boolean) => void;

/** The commit of a message failed, so it may be there or not. */
export class PerhapsPosted extends Error {}

/** Deletes the messages of replicas that died. */
export async function sweepRelayed(tx: Tx): Promise<void> {
  await tx.run(sql`delete from tenant.connector_messages where at < now() - interval '1 minute'`);
}

/**
 * One tenant's relayed messages, as one replica sends and takes them. Replicas cannot address each other, so a message
 * is a sealed row. Taking it deletes it, so it is either taken once or withdrawn.
 */
export class Mailbox {
  /** Whether the last look succeeded. While Postgres fails, silence says nothing of the other side. */
  isWorking = true;
  readonly #readers = new Map<string, Reader>();
  #timer: NodeJS.Timeout | undefined;
  #waitMs = POLL_MS.last;
  #looking: Promise<void> = Promise.resolve();
  #nextLook: Promise<void> | undefined;

  constructor(
    private readonly context: ConnectorContext,
    private readonly tenantId: string,
  ) {}

  /** Gives the function that stops it. A message that is being taken just then still arrives. */
  listen<T>(recipient: string, read: (message: T, isStale: boolean) => void): () => void {
    this.#readers.set(recipient, read);
    const unsubscribe = this.context.bus.subscribe(recipient, () => void this.collect());
    this.#lookIn(this.#waitMs);
    return () => {
      this.#readers.delete(recipient);
      unsubscribe();
    };
  }

  async post(recipient: string, message: object, id: string = randomUUID()): Promise<void> {
    const sealed = await this.context.keyring.seal(message);
    let isInserted = false;
    await this.write(async (tx) => {
      await tx.run(sql`
        insert into tenant.connector_messages (recipient, id, sealed) values (${recipient}, ${id}, ${sealed})`);
      isInserted = true;
    }).catch((cause: unknown) => {
      throw isInserted ? new PerhapsPosted("A relayed message may be lost.", { cause }) : cause;
    });
    this.context.bus.publish(recipient, 0);
    // An answer is likely soon.
    if (this.#waitMs > POLL_MS.first) this.#lookIn(POLL_MS.first);
  }

  /** Gives the ids of those that were still there. Nobody has read them, or will. */
  async withdraw(recipient: string, ids: string[]): Promise<string[]> {
    const rows = await this.write((tx) =>
      tx.all<{ id: string }>(sql`
        delete from tenant.connector_messages where recipient = ${recipient} and id = any(${ids}::uuid[]) returning id`),
    );
    return rows.map(({ id }) => id);
  }

  /** Hands over all that was posted before this call. It never rejects. */
  collect(): Promise<void> {
    this.#nextLook ??= this.#looking.then(() => {
      this.#nextLook = undefined;
      this.#looking = this.#look();
      return this.#looking;
    });
    return this.#nextLook;
  }

  write<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.context.db.withTenant(this.tenantId, "write", work);
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#waitMs = ms;
    this.#timer = setTimeout(() => void this.collect(), ms).unref();
  }

  async #look(): Promise<void> {
    if (this.#readers.size === 0) return;
    let total = 0;
    try {
      for (let count = BATCH_ROWS; count === BATCH_ROWS; total += count) count = await this.#takeSome();
      this.isWorking = true;
    } catch (err) {
      if (this.isWorking) this.context.log.warn({ err }, "calls for connectors cannot be relayed just now");
      this.isWorking = false;
    }
    this.#lookIn(total > 0 ? POLL_MS.first : Math.min(this.#waitMs * 1.5, POLL_MS.last));
  }

  async #takeSome(): Promise<number> {
    const readers = new Map(this.#readers);
    const rows = await this.write((tx) =>
      tx.all<{ recipient: string; sealed: string; isStale: boolean }>(sql`
        with taken as (
          delete from tenant.connector_messages where (recipient, id) in (
            select recipient, id from tenant.connector_messages where recipient = any(${[...readers.keys()]}::uuid[])
            order by position limit ${BATCH_ROWS})
          returning *)
        select recipient, sealed, at < now() - make_interval(secs => ${CONNECTOR_SILENCE_SECONDS}) as is_stale
        from taken order by position`),
    );
    const messages = await Promise.all(rows.map(({ sealed }) => this.context.keyring.open<never>(sealed)));
    for (const [at, { recipient, isStale }] of rows.entries()) readers.get(recipient)?.(messages[at] as never, isStale);
    return rows.length;
  }
}
