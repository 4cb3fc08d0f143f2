import { randomUUID } from "node:crypto";
import type { Effect } from "#api";
import { type Approval, type Call, findApproval, openRequests, voidRequests } from "#approvals";
import { type HostChannel, UpstreamError } from "#catalog";
import {
  digestOf,
  type Json,
  LOST_SESSION_SECONDS,
  MAX_SESSION_WRITES_SHOWN,
  Refusal,
  SESSION_PING_SECONDS,
  SYSTEM,
} from "#core";
import { sql, type Tx } from "#db";
import { type Attempt, type CallSession, NotSent, type Reply, SessionRefused } from "#invoke";
import type { WriteTx } from "#ledger";
import type { ProviderContext } from "../context.ts";
import type { ServiceClient } from "../driver.ts";
import { shownInput, type Write, withWrite } from "./writes.ts";

const FOR_UPDATE = sql`for update`;

/** A member's requests to one provider that may still run. */
export async function waitingRequests(tx: Tx, provider: string, requesterId: string): Promise<Approval[]> {
  return (await openRequests(tx, { provider, requesterId })).filter(({ state }) => state !== "expired");
}

/** Ties one write or gated call to its member's session at an MCP server. */
export class McpCallSession implements CallSession {
  /** The shared session that the server was just found to have. */
  #sessionId: string | undefined;
  #writeId: string | undefined;

  constructor(
    private readonly context: ProviderContext,
    private readonly client: ServiceClient,
    private readonly checkSession: (older: boolean) => Promise<string | undefined>,
    private readonly call: Call,
    private readonly effect: Effect,
  ) {}

  async beforeAsking(): Promise<void> {
    const store = this.client.sessions;
    if (!store) return;
    const { row, hasFacts } = await this.context.ledger.read(this.call.by.tenantId, async (tx) => {
      const row = await store.row(tx);
      return { row, hasFacts: Boolean(row?.writeCount) || (await this.#others(tx)).length > 0 };
    });
    if (!hasFacts) return;
    // A request can be opened while its server is down. The session is checked again before the call is sent.
    await this.checkSession(Boolean(row?.sealed)).catch((error: unknown) => {
      if (!(error instanceof NotSent)) throw error;
    });
  }

  async describe(tx: WriteTx): Promise<Json | undefined> {
    const store = this.client.sessions;
    const row = await store?.row(tx);
    if (!store || !row) return undefined;
    const { id, sealed, writes, writeCount, lostAt, lostWriteCount } = row;
    const recentlyLost = lostAt && tx.now.getTime() - lostAt.getTime() < LOST_SESSION_SECONDS * 1000;
    if (!sealed && !recentlyLost) return undefined;
    await store.tendWithin(tx, SESSION_PING_SECONDS);
    const others = await this.#others(tx);
    return {
      id: sealed ? id : null,
      writeCount,
      writes: writes.map(({ id: _id, ...shown }) => shown),
      otherRequestCount: others.length,
      otherRequests: others
        .slice(-MAX_SESSION_WRITES_SHOWN)
        .map(({ id, command, request }) => ({ request: id, command, input: shownInput(request.input) })),
      ...(recentlyLost && { earlierSessionLost: { at: lostAt.toISOString(), writeCount: lostWriteCount } }),
    };
  }

  async beforeSending(channel: HostChannel | undefined, request?: Approval): Promise<void> {
    // A request whose reviewer was shown a session's calls runs in that session, whoever spends it.
    const shown = request?.request.subject.session as { writeCount: number; otherRequestCount: number } | undefined;
    const isBound = Boolean(shown?.writeCount || shown?.otherRequestCount);
    this.#sessionId = await this.checkSession(Boolean(channel?.isLegacy) || isBound);
  }

  async isLost(tx: WriteTx, { request, createdAt }: Approval): Promise<boolean> {
    const store = this.client.sessions;
    if (!store) return false;
    const row = await store.row(tx);
    const asked = request.subject.session as { id: string; writeCount: number } | undefined;
    if (asked?.writeCount && (!row?.sealed || row.id !== asked.id)) return true;
    // Writes that other approvals made after this request opened count too.
    return Boolean(row?.lostAt && row.lostAt > createdAt);
  }

  async noteSending(tx: WriteTx, approvalId?: string): Promise<void> {
    const store = this.client.sessions;
    this.#writeId = undefined;
    if (!store || !this.#sessionId || this.effect === "read") return;
    const row = await store.row(tx, FOR_UPDATE);
    if (!row?.sealed || row.id !== this.#sessionId) throw new SessionRefused("The server ended the session.");
    const { by, command, input } = this.call;
    if (!approvalId) {
      await requireNoneRunning(tx, row.writes);
      const reason = `Its requester then ran ${command} in the same session with the server, which may change what this call does.`;
      await voidRequests(tx, SYSTEM, { provider: this.client.provider, requesterId: by.memberId }, reason);
    }
    this.#writeId = randomUUID();
    const write: Write = {
      ...{ id: this.#writeId, command, input: shownInput(input), at: tx.now.toISOString(), outcome: "unknown" },
      ...(approvalId && { request: approvalId }),
    };
    await store.saveWrites(tx, row.id, withWrite(row.writes, write), 1);
  }

  async send(attempt: Attempt, send: (attempt: Attempt) => Promise<Reply>): Promise<Reply> {
    try {
      const reply = await send({ ...attempt, sessionId: this.#sessionId });
      await this.#noteOutcome(reply.failed ? "failed" : "done");
      return reply;
    } catch (error) {
      if (error instanceof NotSent) await this.#noteOutcome("not sent", error instanceof SessionRefused);
      else if (error instanceof UpstreamError) await this.#noteOutcome("failed");
      throw error;
    }
  }

  /** Errors here are swallowed, so the caller still gets the answer. The write then stays shown as `unknown`. */
  async #noteOutcome(outcome: Write["outcome"] | "not sent", sessionEnded = false): Promise<void> {
    const [store, sessionId, writeId] = [this.client.sessions, this.#sessionId, this.#writeId];
    if (!store || !sessionId) return;
    const note = async (tx: Tx): Promise<void> => {
      const writes = (await store.row(tx, FOR_UPDATE))?.writes ?? [];
      const noted = writes.flatMap((write) =>
        write.id !== writeId ? write : outcome === "not sent" ? [] : { ...write, outcome },
      );
      await store.saveWrites(tx, sessionId, noted, noted.length - writes.length);
      if (sessionEnded) await store.endIn(tx, sessionId);
    };
    await store.write(note).catch((err: unknown) => this.context.log.warn({ err }, "a write's outcome was not noted"));
  }

  async #others(tx: Tx): Promise<Approval[]> {
    const { by, command, input } = this.call;
    const own = digestOf(input);
    return (await waitingRequests(tx, this.client.provider, by.memberId)).filter(
      (other) => other.command !== command || digestOf(other.request.input) !== own,
    );
  }
}

/** Refuses an ungated write while an approved call runs in the session: it could change that call's effect. */
async function requireNoneRunning(tx: Tx, writes: Write[]): Promise<void> {
  for (const { request, outcome } of writes) {
    if (!request || outcome !== "unknown" || (await findApproval(tx, request))?.state !== "running") continue;
    const message = `Nothing ran: your request ${request} is running in the same session with the server. Call again when it has ended.`;
    throw new Refusal("conflict", message, { again: true });
  }
}
