import { randomBytes } from "node:crypto";
import type { InitializeRequestParams } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import type { LedgerEntry } from "#api";
import type { HostChannel } from "#catalog";
import {
  MAX_STREAM_URIS,
  MAX_SUBSCRIPTIONS_PER_MEMBER,
  type Principal,
  Refusal,
  SUBSCRIPTION_SECONDS,
  sha256,
} from "#core";
import { type Database, NOTHING, type Sql, sql, type Tx } from "#db";
import { declaresApps } from "./apps.ts";
import { needsDataNotice } from "./data-notice.ts";
import { EXPIRED_LETTERS } from "./mailbox.ts";

// A session id holds a mark of its member, a bit for each thing that the host takes, and a random part.
const OUR_ID = /^cs\.([0-9a-f]{16})\.([0-9a-f]{1,2})\.[0-9a-f]{32}$/;
const TAKES = { url: 1, form: 2, sampling: 4, samplingTools: 8, roots: 16, apps: 32, dataNotice: 64 };
/** Earlier revisions have neither that mode nor its error, whatever a host declares. */
export const URL_ELICITATION_SINCE = "2025-11-25";

const marks = new LRUCache<string, string>({ max: 10_000, memoMethod: (memberId) => sha256(memberId).slice(0, 16) });
const ownerMark = ({ memberId }: Principal): string => marks.memo(memberId);

interface Subscription {
  memberId: string;
  sessionId: string;
  uri: string;
  sinceSeq: number;
}

/** All of a tenant's streams get the same batch of entries, and share one query for it. */
const subscribersOf = new WeakMap<LedgerEntry[], Promise<Map<string, string[]>>>();

/**
 * A 2025-era session. No replica remembers one: its id says what the host declared, and its subscriptions are rows
 * of its member's. The id is no credential, so it needs no signature.
 */
export class HostSession {
  private constructor(
    private readonly db: Database,
    readonly by: Principal,
    readonly id: string,
  ) {}

  static begin(db: Database, by: Principal, params: InitializeRequestParams): HostSession {
    const { protocolVersion, capabilities, clientInfo } = params;
    const { elicitation, sampling, roots } = capabilities;
    const takes =
      (elicitation?.url && protocolVersion >= URL_ELICITATION_SINCE ? TAKES.url : 0) |
      (elicitation && (elicitation.form || !elicitation.url) ? TAKES.form : 0) |
      (sampling ? TAKES.sampling : 0) |
      (sampling?.tools ? TAKES.samplingTools : 0) |
      (roots ? TAKES.roots : 0) |
      (declaresApps(capabilities) ? TAKES.apps : 0) |
      (needsDataNotice(clientInfo) ? TAKES.dataNotice : 0);
    return new HostSession(db, by, `cs.${ownerMark(by)}.${takes.toString(16)}.${randomBytes(16).toString("hex")}`);
  }

  /** A host with no id of ours gets one session per grant. Another member's id gets 404, so the host starts anew. */
  static of(db: Database, by: Principal, id: string): HostSession {
    const owner = OUR_ID.exec(id)?.[1];
    if (owner && owner !== ownerMark(by)) throw new Refusal("not_found", "There is no such session. Initialize again.");
    return new HostSession(db, by, owner ? id : by.grantId);
  }

  /** Whether the session has its own id. Only then are its JSON-RPC ids unique enough to cancel by. */
  get named(): boolean {
    return this.id !== this.by.grantId;
  }

  #takes(kind: keyof typeof TAKES): boolean {
    return (Number.parseInt(OUR_ID.exec(this.id)?.[2] ?? "0", 16) & TAKES[kind]) !== 0;
  }

  get runsApps(): boolean {
    return this.#takes("apps");
  }

  get needsDataNotice(): boolean {
    return this.#takes("dataNotice");
  }

  get capabilities(): HostChannel["capabilities"] {
    const takes = (kind: keyof typeof TAKES): boolean => this.#takes(kind);
    const elicitation = { ...(takes("form") && { form: {} }), ...(takes("url") && { url: {} }) };
    return {
      ...((takes("form") || takes("url")) && { elicitation }),
      ...(takes("sampling") && { sampling: takes("samplingTools") ? { tools: {} } : {} }),
      ...(takes("roots") && { roots: {} }),
    };
  }

  /** The mailbox topic on which the session's stream hears that its subscriptions changed. */
  get topic(): string {
    return `subscriptions ${this.id}`;
  }

  get #own(): Sql {
    return sql`member_id = ${this.by.memberId} and session_id = ${this.id}`;
  }

  /** Subscriptions are no part of the tenant's record, so they take no lock and make no ledger entry. */
  #write<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.db.withTenant(this.by.tenantId, "write", work);
  }

  subscribe(uri: string): Promise<void> {
    const { memberId, head } = this.by;
    return this.#write(async (tx) => {
      await tx.run(sql`
        insert into tenant.subscriptions (member_id, session_id, uri, since_seq)
        values (${memberId}, ${this.id}, ${uri}, ${head.seq}) on conflict do nothing`);
      const { count } = await tx.one<{ count: number }>(
        sql`select count(*) from tenant.subscriptions where ${this.#own}`,
      );
      if (count > MAX_STREAM_URIS)
        throw new Refusal("invalid_input", `A session can watch at most ${MAX_STREAM_URIS} resources.`);
      // Hosts abandon sessions silently, so past the limit the least recently used subscriptions are dropped.
      await tx.run(sql`
        delete from tenant.subscriptions where member_id = ${memberId} and (session_id, uri) in (
          select session_id, uri from tenant.subscriptions where member_id = ${memberId}
          order by seen_at desc offset ${MAX_SUBSCRIPTIONS_PER_MEMBER})`);
    });
  }

  /** Unsubscribes from one URI or, with none, from all. */
  async unsubscribe(uri?: string): Promise<void> {
    if (uri?.includes("\0")) return;
    await this.#write((tx) =>
      tx.run(
        sql`delete from tenant.subscriptions where ${this.#own} ${uri === undefined ? NOTHING : sql`and uri = ${uri}`}`,
      ),
    );
  }

  async subscriptions(): Promise<string[]> {
    const rows = await this.db.withTenant(this.by.tenantId, "read", (tx) =>
      tx.all<{ uri: string }>(sql`select uri from tenant.subscriptions where ${this.#own}`),
    );
    return rows.map(({ uri }) => uri);
  }

  setLogLevel(level: string): Promise<void> {
    const { memberId } = this.by;
    return this.#write(async (tx) => {
      await tx.run(sql`
        insert into tenant.log_levels (member_id, session_id, level) values (${memberId}, ${this.id}, ${level})
        on conflict (tenant_id, member_id, session_id) do update set level = excluded.level, set_at = now()`);
      await tx.run(sql`
        delete from tenant.log_levels where member_id = ${memberId} and session_id in (
          select session_id from tenant.log_levels where member_id = ${memberId}
          order by set_at desc offset ${MAX_SUBSCRIPTIONS_PER_MEMBER})`);
    });
  }

  /** A host that named no level gets every message, as it would from the upstream itself. */
  async logLevel(): Promise<string> {
    const row = await this.db.withTenant(this.by.tenantId, "read", (tx) =>
      tx.maybeOne<{ level: string }>(sql`select level from tenant.log_levels where ${this.#own}`),
    );
    return row?.level ?? "debug";
  }

  /** For a stream that opens: the subscribed URIs that changed after the last entry that the host heard of. */
  async resume(heardSeq: number): Promise<string[]> {
    const rows = await this.#write((tx) =>
      tx.all<{ uri: string }>(sql`
        with own as (update tenant.subscriptions set seen_at = now() where ${this.#own} returning uri, since_seq)
        select uri from own where exists (
          select from tenant.ledger where subject = uri and seq > greatest(since_seq, ${heardSeq}))`),
    );
    return rows.map(({ uri }) => uri);
  }

  async changedBy(entries: LedgerEntry[]): Promise<string[]> {
    const all =
      subscribersOf.get(entries) ?? this.db.withTenant(this.by.tenantId, "read", (tx) => changedBySession(tx, entries));
    subscribersOf.set(entries, all);
    return (await all).get(`${this.by.memberId} ${this.id}`) ?? [];
  }
}

async function changedBySession(tx: Tx, entries: LedgerEntry[]): Promise<Map<string, string[]>> {
  const lastChange = new Map(entries.map(({ subject, seq }) => [subject, seq]));
  const subscriptions = await tx.all<Subscription>(sql`
    select member_id, session_id, uri, since_seq from tenant.subscriptions where uri = any(${[...lastChange.keys()]})`);
  const changed = new Map<string, string[]>();
  for (const { memberId, sessionId, uri, sinceSeq } of subscriptions) {
    const key = `${memberId} ${sessionId}`;
    if ((lastChange.get(uri) ?? 0) > sinceSeq) changed.set(key, [...(changed.get(key) ?? []), uri]);
  }
  return changed;
}

/** Deletes what vanished hosts left behind. A live host reopens its stream at least hourly, when its token expires. */
export async function sweepSubscriptions(tx: Tx): Promise<void> {
  const longAgo = sql`now() - make_interval(secs => ${SUBSCRIPTION_SECONDS})`;
  await tx.run(sql`delete from tenant.subscriptions where seen_at < ${longAgo}`);
  await tx.run(sql`delete from tenant.log_levels where set_at < ${longAgo}`);
  await tx.run(EXPIRED_LETTERS);
}
