import type { SiemView } from "#api";
import {
  MAX_SIEM_BACKOFF_SECONDS,
  MAX_SIEM_PAUSE_SECONDS,
  SIEM_BATCH_BYTES,
  SIEM_BATCH_RECORDS,
  SIEM_POLL_SECONDS,
  SIEM_TAKEOVER_SECONDS,
  sha256,
} from "#core";
import { type Database, type Sql, sql, type Tx } from "#db";
import { type Keyring, tenantById } from "#identity";
import { readPage, settleOpenCalls, viewCalls } from "#ledger";
import { type Outbound, OutboundError } from "#outbound";
import { Rebuff } from "../rebuff.ts";
import { signatureHeaders } from "../signature.ts";
import { SIEM_ROW, type SiemDestination, streamIn } from "./store.ts";

interface StreamContext {
  db: Database;
  keyring: Keyring;
  outbound: Outbound;
}

interface Siem extends Pick<SiemView, "format" | "createdAt"> {
  sealed: string;
  sealedSecret: string;
  ledgerSeq: number;
  failures: number;
}

interface Due {
  /** Each is one event's JSON. */
  events: string[];
  ledgerSeq: number;
  backlog: { id: string; oldest: Date }[];
}

/** The next ledger entries, and the oldest calls that the receiver has not taken. */
async function readDue(tx: Tx, afterSeq: number): Promise<Due> {
  const { slug: tenant } = await tenantById(tx, tx.tenantId);
  const entries = await readPage(tx, sql`seq > ${afterSeq}`);
  const backlog = await tx.all<Due["backlog"][number]>(sql`
    select id, oldest from (
      select id, oldest, sum(size) over (order by oldest, id) as running
      from (select id, oldest, size from tenant.siem_backlog order by oldest, id limit ${SIEM_BATCH_RECORDS}) first) sized
    where running <= ${SIEM_BATCH_RECORDS}`);
  const calls = await viewCalls(
    tx,
    sql`select l.* from tenant.siem_backlog b, unnest(b.ats, b.ids) one (at, id),
          lateral (select * from tenant.access_log where at = one.at and id = one.id limit 1) l
        where ${among(backlog)}`,
  );
  // After a restore from a backup a number can be given out again, so an entry's id is its hash.
  const events = [
    ...entries.map((entry) => ({ timestamp: entry.at, id: entry.hash, type: "ledger", tenant, entry })),
    ...calls.reverse().map((call) => ({ timestamp: call.at, id: call.id, type: "call", tenant, call })),
  ];
  return { events: events.map((event) => JSON.stringify(event)), ledgerSeq: entries.at(-1)?.seq ?? afterSeq, backlog };
}

const among = (backlog: Due["backlog"]): Sql =>
  sql`b.oldest = any(${backlog.map(({ oldest }) => oldest)}::timestamptz[]) and b.id = any(${backlog.map(({ id }) => id)}::uuid[])`;

/** Posts the events, in halves if they are too many for one request or for this receiver. */
async function post(context: StreamContext, siem: Siem, events: string[]): Promise<void> {
  const { keyring, outbound } = context;
  const body = siem.format === "array" ? `[${events.join()}]` : `${events.join("\n")}\n`;
  const isOne = events.length === 1;
  if (isOne || (events.length <= SIEM_BATCH_RECORDS && Buffer.byteLength(body) <= SIEM_BATCH_BYTES)) {
    const { url, header }: SiemDestination = JSON.parse(await keyring.open<string>(siem.sealed));
    const headers = {
      ...(header && { [header.name.toLowerCase()]: header.value }),
      "content-type": siem.format === "array" ? "application/json" : "application/x-ndjson",
      ...signatureHeaders(await keyring.open(siem.sealedSecret), `msg_${sha256(body).slice(0, 32)}`, body),
    };
    const answer = await outbound.send(url, { method: "POST", body, headers });
    if (answer.status >= 200 && answer.status < 300) return;
    if (isOne || answer.status !== 413) throw new Rebuff(answer);
  }
  const half = Math.ceil(events.length / 2);
  await post(context, siem, events.slice(0, half));
  await post(context, siem, events.slice(half));
}

/** The SIEM that was read, and not one that has been added in its place since. */
const isSame = ({ createdAt }: Siem): Sql => sql`created_at = ${createdAt}`;

async function noteDelivery(tx: Tx, siem: Siem, { events, ledgerSeq, backlog }: Due): Promise<void> {
  const isThere = await tx.run(sql`
    update tenant.siems set ledger_seq = greatest(ledger_seq, ${ledgerSeq}), failures = 0, last_delivered_at = now()
    where ${isSame(siem)}`);
  if (isThere) await tx.run(sql`delete from tenant.siem_backlog b where ${among(backlog)}`);
  await streamIn(tx, events.length >= SIEM_BATCH_RECORDS / 10 ? 0 : SIEM_POLL_SECONDS);
}

async function noteFailure(tx: Tx, siem: Siem, failure: OutboundError): Promise<void> {
  await tx.run(sql`
    update tenant.siems set failures = failures + 1, last_error = ${failure.message}, last_error_at = now()
    where ${isSame(siem)}`);
  const asked = failure instanceof Rebuff ? Math.min(failure.pauseSeconds ?? 0, MAX_SIEM_PAUSE_SECONDS) : 0;
  await streamIn(tx, Math.max(asked, Math.min(2 ** siem.failures, MAX_SIEM_BACKOFF_SECONDS)));
}

/** Sends one batch, and queues the next turn. Nothing leaves the backlog until the receiver has answered 2xx. */
export async function streamToSiem(context: StreamContext, tenantId: string): Promise<void> {
  const write = <T>(work: (tx: Tx) => Promise<T>): Promise<T> => context.db.withTenant(tenantId, "write", work);
  const found = await write(async (tx) => {
    const siem = await tx.maybeOne<Siem>(sql`
      select format, created_at, sealed, sealed_secret, ledger_seq, failures from ${SIEM_ROW}`);
    if (!siem) return undefined;
    await settleOpenCalls(tx);
    const due = await readDue(tx, siem.ledgerSeq);
    const isIdle = due.events.length === 0 && due.backlog.length === 0;
    // If this replica is killed while it sends, another goes on long before this job is released.
    await streamIn(tx, isIdle ? SIEM_POLL_SECONDS : SIEM_TAKEOVER_SECONDS);
    return isIdle ? undefined : { siem, due };
  });
  if (!found) return;
  const { siem, due } = found;
  try {
    if (due.events.length > 0) await post(context, siem, due.events);
  } catch (error) {
    if (!(error instanceof OutboundError)) throw error;
    return write((tx) => noteFailure(tx, siem, error));
  }
  await write((tx) => noteDelivery(tx, siem, due));
}
