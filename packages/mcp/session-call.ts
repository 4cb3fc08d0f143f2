import { randomUUID } from "node:crypto";
import { isJSONRPCResponse, isSpecType } from "@modelcontextprotocol/server";
import type { HostChannel, Question } from "#catalog";
import type { Json } from "#core";
import type { Answer } from "./answer.ts";
import { awaitAnswer, type Notice, noticeFor, type RequestContext, Signals, type Work } from "./call.ts";
import type { Mailbox } from "./mailbox.ts";
import type { HostSession } from "./session.ts";

const QUESTION = "cs.question.";

const cancellationOf = (session: HostSession, id: unknown): string => `cancel ${session.id} ${JSON.stringify(id)}`;

/** Passes a 2025-era host's answer or cancellation to its call, on whichever replica that is. */
export async function deliver(mailbox: Mailbox, session: HostSession, message: unknown): Promise<void> {
  if (isJSONRPCResponse(message)) {
    if (String(message.id).startsWith(QUESTION))
      await mailbox.post(session.by, String(message.id), "result" in message ? { result: message.result } : {});
  } else if (session.named && isSpecType.CancelledNotification(message)) {
    await mailbox.post(session.by, cancellationOf(session, message.params.requestId), {});
  }
}

/** Runs a 2025-era host's request. Its questions go down the request's own stream. */
export async function runInSession<T>(
  mailbox: Mailbox,
  session: HostSession,
  answer: Answer,
  { mcpReq }: RequestContext,
  work: Work<T>,
  batched: boolean,
): Promise<T> {
  const signals = new Signals();
  const progressToken = mcpReq._meta?.progressToken;
  // A 2025 host that hangs up has not thereby cancelled its call.
  const unwatch = answer.onHangUp(() => signals.leave());
  let unread: (() => void) | undefined;
  // A request that is answered from memory has ended before this runs. An earlier cancellation is found by polling.
  const listening = setImmediate(() => {
    unread = mailbox.read(session.by, cancellationOf(session, mcpReq.id), () => {
      signals.cancel();
      if (!batched) answer.abandon();
    });
  });

  let level: Promise<string | undefined> | undefined;
  let told = Promise.resolve();
  const tell = async (notice: Notice): Promise<void> => {
    if (notice.method === "notifications/message") level ??= session.logLevel().catch(() => undefined);
    const wanted = noticeFor(notice, progressToken, await level);
    if (wanted) answer.tell(wanted);
  };

  let asked = false;
  const ask = async ({ method, params }: Question): Promise<Json | undefined> => {
    const id = QUESTION + randomUUID();
    asked = true;
    await told;
    const letter = await awaitAnswer<{ result?: Json }>(signals.gone, (give) => {
      answer.send({ id, method, params: params?.mode === "url" ? { elicitationId: id, ...params } : params });
      return mailbox.read(session.by, id, give);
    });
    return letter?.result;
  };

  const host: Omit<HostChannel, keyof Signals> = {
    isLegacy: true,
    capabilities: answer.canStream ? session.capabilities : {},
    wantsProgress: answer.canStream && progressToken !== undefined,
    logLevel: answer.canStream ? "debug" : undefined,
    tell(method, params) {
      told = told.then(() => tell({ method, params }));
    },
    async ask(questions) {
      const answers = Object.entries(questions).map(async ([key, question]) => [key, await ask(question)]);
      return Object.fromEntries((await Promise.all(answers)).filter(([, given]) => given));
    },
  };
  try {
    return await work(Object.assign(signals, host));
  } finally {
    unwatch();
    clearImmediate(listening);
    unread?.();
    await told;
    if (asked) signals.leave();
  }
}
