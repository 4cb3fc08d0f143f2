import { randomUUID } from "node:crypto";
import { openRequests } from "#approvals";
import { LOST_SESSION_SECONDS, SESSION_PING_SECONDS } from "#core";
import { enqueue, type Sql, sql, type Tx } from "#db";
import type { ProviderContext } from "../context.ts";
import { issuedFor } from "../credentials/tokens.ts";
import { findProvider, type Provider } from "../record.ts";
import type { Write } from "./writes.ts";

export const SESSION_JOB = "tend_upstream_session";

export interface StoredSession {
  id: string;
  /** Whatever the driver needs to resume the session. */
  state: unknown;
}

export interface SessionRow {
  id: string;
  /** Null once it has ended. */
  sealed: string | null;
  writeCount: number;
  writes: Write[];
  lostAt: Date | null;
  lostWriteCount: number;
  usedAt: Date;
}

/** Ends the sessions that match. It records that a session had writes, for the requests that relied on them. */
export async function endSessions(tx: Tx, which: Sql = sql`true`): Promise<void> {
  await tx.run(sql`
    update tenant.upstream_sessions
    set sealed = null, due_at = null, writes = '[]', write_count = 0, used_at = now(),
      lost_at = case when write_count > 0 then clock_timestamp() else lost_at end,
      lost_write_count = case when write_count > 0 then write_count else lost_write_count end
    where ${which} and sealed is not null`);
}

/** Ends sessions after a change of URL or credential, so that a session's id is never sent anywhere else. */
export const endOutdatedSessions = (tx: Tx, provider: Provider): Promise<void> =>
  endSessions(tx, sql`provider_id = ${provider.id} and issued_for <> ${issuedFor(provider)}`);

/** An ended session stays on record while its member has a request that may have been asked in it. */
export async function sweepSessions(tx: Tx): Promise<void> {
  const needed = (await openRequests(tx)).map(({ requesterId }) => requesterId);
  await tx.run(sql`delete from tenant.upstream_messages where at < now() - interval '1 minute'`);
  await tx.run(sql`
    delete from tenant.upstream_sessions
    where sealed is null and used_at < now() - make_interval(secs => ${LOST_SESSION_SECONDS})
      and member_id <> all(${needed}::uuid[])`);
}

/** One member's session with one MCP server. It lives in Postgres, so that it is the same on every replica. */
export class SessionStore {
  readonly #key: Sql;

  constructor(
    private readonly context: ProviderContext,
    private readonly provider: Provider,
    private readonly memberId: string,
  ) {
    this.#key = sql`provider_id = ${provider.id} and member_id = ${memberId}`;
  }

  row(tx: Tx, lock: Sql = sql``): Promise<SessionRow | undefined> {
    return tx.maybeOne(sql`
      select id, sealed, write_count, writes, lost_at, lost_write_count, used_at
      from tenant.upstream_sessions where ${this.#key} ${lock}`);
  }

  async find(): Promise<StoredSession | undefined> {
    return this.#open(await this.context.ledger.read(this.provider.tenantId, (tx) => this.#live(tx)));
  }

  /** Stores a new session unless a live one exists, and gives the live one. Undefined if the provider has moved. */
  async keep(state: object): Promise<StoredSession | undefined> {
    const sealed = await this.context.keyring.seal(state);
    const route = issuedFor(this.provider);
    const kept = await this.write(async (tx) => {
      const now = await findProvider(tx, this.provider.name);
      if (now?.id !== this.provider.id || issuedFor(now) !== route || now.protocol !== this.provider.protocol)
        return undefined;
      await endOutdatedSessions(tx, now);
      await tx.run(sql`
        insert into tenant.upstream_sessions as old (provider_id, member_id, id, issued_for, sealed)
        values (${now.id}, ${this.memberId}, ${randomUUID()}, ${route}, ${sealed})
        on conflict (tenant_id, provider_id, member_id) do update
          set id = excluded.id, issued_for = excluded.issued_for, sealed = excluded.sealed, used_at = now()
          where old.sealed is null`);
      await this.tendWithin(tx, SESSION_PING_SECONDS);
      return this.#live(tx);
    });
    return this.#open(kept);
  }

  /** Says whether the session is still live and, with `used`, records its use. */
  async touch(id: string, used: boolean): Promise<boolean> {
    const touch = sql`
      update tenant.upstream_sessions set used_at = case when ${used} then now() else used_at end
      where ${this.#standing(id)}`;
    return (await this.write((tx) => tx.run(touch))) > 0;
  }

  end(id: string): Promise<void> {
    return this.write((tx) => this.endIn(tx, id));
  }

  endIn(tx: Tx, id: string): Promise<void> {
    return endSessions(tx, this.#standing(id));
  }

  async saveWrites(tx: Tx, id: string, writes: Write[], added: number): Promise<void> {
    await tx.run(sql`
      update tenant.upstream_sessions
      set writes = ${JSON.stringify(writes)}::jsonb, write_count = write_count + ${added}, used_at = now()
      where ${this.#standing(id)}`);
  }

  /** Makes sure that the session's job runs within this many seconds. */
  async tendWithin(tx: Tx, seconds: number): Promise<void> {
    const due = sql`now() + make_interval(secs => ${seconds})`;
    const moved = await tx.maybeOne<{ dueAt: Date }>(sql`
      update tenant.upstream_sessions set due_at = ${due}
      where ${this.#key} and sealed is not null and coalesce(due_at > ${due}, true) returning due_at`);
    const { id } = this.provider;
    // One queue for each provider, so that a server that hangs holds up no other's sessions.
    if (moved)
      await enqueue(tx, SESSION_JOB, `${id} ${this.memberId}`, { runAt: moved.dueAt, queue: `sessions ${id}` });
  }

  /** Claims the session's job if it is due. A job that an earlier one has replaced is not. */
  async claimJob(tx: Tx): Promise<boolean> {
    const claim = sql`update tenant.upstream_sessions set due_at = null where ${this.#key} and due_at <= clock_timestamp()`;
    return (await tx.run(claim)) > 0;
  }

  async putMessage(sessionId: string, text: string, requestId: number | undefined): Promise<string> {
    const [id, sealed] = [randomUUID(), await this.context.keyring.seal({ text })];
    await this.write((tx) =>
      tx.run(sql`
        insert into tenant.upstream_messages (session_id, id, request_id, sealed)
        values (${sessionId}, ${id}, ${requestId}, ${sealed})`),
    );
    return id;
  }

  /** Deletes a forwarded message, and says whether it was still there. */
  async withdrawMessage(sessionId: string, id: string): Promise<boolean> {
    const withdraw = sql`delete from tenant.upstream_messages where session_id = ${sessionId} and id = ${id}`;
    return (await this.write((tx) => tx.run(withdraw))) > 0;
  }

  /** Takes the forwarded answers to these requests and, with `questions`, the messages for no one request. */
  async takeMessages(
    id: string,
    requestIds: number[],
    questions: boolean,
  ): Promise<{ texts: string[]; live: boolean }> {
    const { live, taken } = await this.write(async (tx) => ({
      live: (await this.#live(tx))?.id === id,
      taken: await tx.all<{ sealed: string }>(sql`
        with taken as (
          delete from tenant.upstream_messages
          where session_id = ${id} and coalesce(request_id = any(${requestIds}::bigint[]), ${questions})
          returning sealed, at)
        select sealed from taken order by at`),
    }));
    const opened = await Promise.all(taken.map(({ sealed }) => this.context.keyring.open<{ text: string }>(sealed)));
    return { live, texts: opened.map(({ text }) => text) };
  }

  write<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.context.db.withTenant(this.provider.tenantId, "write", work);
  }

  #standing(id: string): Sql {
    return sql`${this.#key} and id = ${id} and sealed is not null`;
  }

  #live(tx: Tx): Promise<{ id: string; sealed: string } | undefined> {
    return tx.maybeOne(sql`
      select id, sealed from tenant.upstream_sessions
      where ${this.#key} and sealed is not null and issued_for = ${issuedFor(this.provider)}`);
  }

  async #open(row: { id: string; sealed: string } | undefined): Promise<StoredSession | undefined> {
    return row && { id: row.id, state: await this.context.keyring.open(row.sealed) };
  }
}
