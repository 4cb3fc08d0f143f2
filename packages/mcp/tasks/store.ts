import { stateOfRequest } from "#approvals";
import type { Question } from "#catalog";
import { type Json, MAX_TASKS_PER_MEMBER, type Principal } from "#core";
import { type Database, type Sql, sql, type Tx } from "#db";
import type { Keyring } from "#identity";
import type { TaskAddress } from "#invoke";

/** The call that a task stands for, as the host made it. */
export interface TaskCall {
  name: string;
  input: unknown;
  /** Set for a task of an upstream server. */
  address?: TaskAddress;
}

export interface StoredTask {
  id: string;
  /** Set for a task that waits for an approval. */
  requestId: string | null;
  call: TaskCall;
  questions?: Record<string, Question> | undefined;
  ending?: Json | undefined;
  expiresAt: Date;
}

type Row = Pick<StoredTask, "requestId" | "expiresAt"> & {
  sealed: string;
  sealedQuestions: string | null;
  sealedEnding: string | null;
};

export async function sweepTasks(tx: Tx): Promise<void> {
  await tx.run(sql`delete from tenant.tasks where expires_at <= now()`);
}

/** One member's tasks. Every statement names the member, so an id is of no use to anyone else. */
export class TaskStore {
  constructor(
    private readonly context: { db: Database; keyring: Keyring },
    private readonly by: Principal,
  ) {}

  async add({ id, requestId, call, expiresAt }: StoredTask): Promise<void> {
    const { memberId } = this.by;
    const sealed = await this.context.keyring.seal(call);
    await this.#write(async (tx) => {
      await tx.run(sql`
        insert into tenant.tasks (member_id, id, request_id, sealed, expires_at)
        values (${memberId}, ${id}, ${requestId}, ${sealed}, ${expiresAt}) on conflict do nothing`);
      // Hosts never say that they are done with a task, so the oldest go, and those of open requests last.
      await tx.run(sql`
        delete from tenant.tasks where member_id = ${memberId} and id in (
          select id from tenant.tasks task where member_id = ${memberId}
          order by id = ${id} desc, coalesce(${stateOfRequest(sql`task.request_id`)} in ('pending', 'approved', 'running'), false) desc, created_at desc
          offset ${MAX_TASKS_PER_MEMBER})`);
    });
  }

  async find(id: string): Promise<StoredTask | undefined> {
    if (!/^[0-9a-f]{64}$/.test(id)) return undefined;
    const row = await this.context.db.withTenant(this.by.tenantId, "read", (tx) =>
      tx.maybeOne<Row>(sql`
        select request_id, sealed, sealed_questions, sealed_ending, expires_at from tenant.tasks
        where ${this.#own(id)} and expires_at > now()`),
    );
    if (!row) return undefined;
    const { keyring } = this.context;
    const { requestId, expiresAt, sealed, sealedQuestions, sealedEnding } = row;
    return {
      ...{ id, requestId, expiresAt },
      call: await keyring.open(sealed),
      questions: sealedQuestions ? await keyring.open(sealedQuestions) : undefined,
      ending: sealedEnding ? await keyring.open(sealedEnding) : undefined,
    };
  }

  async setQuestions(id: string, questions: Record<string, Question>): Promise<void> {
    const sealed = Object.keys(questions).length > 0 ? await this.context.keyring.seal(questions) : null;
    await this.#write((tx) => tx.run(sql`update tenant.tasks set sealed_questions = ${sealed} where ${this.#own(id)}`));
  }

  async end(id: string, ending: Json): Promise<void> {
    const sealed = await this.context.keyring.seal(ending);
    await this.#write((tx) =>
      tx.run(sql`update tenant.tasks set sealed_ending = ${sealed} where ${this.#own(id)} and sealed_ending is null`),
    );
  }

  #own(id: string): Sql {
    return sql`member_id = ${this.by.memberId} and id = ${id}`;
  }

  /** Tasks are no part of the tenant's record, so they take no lock and make no ledger entry. */
  #write<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.context.db.withTenant(this.by.tenantId, "write", work);
  }
}
