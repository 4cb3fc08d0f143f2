import { CLIENT_CAPABILITIES_META_KEY, type ServerContext } from "@modelcontextprotocol/server";
import type { HostChannel } from "#catalog";
import { type Json, MAX_QUESTION_SECONDS } from "#core";

const LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/** The parts of the SDK's request context that we read. */
export interface RequestContext {
  mcpReq: Pick<ServerContext["mcpReq"], "id" | "method" | "_meta" | "envelope" | "inputResponses" | "requestState">;
}

/** The kinds of question that a 2026 request's `_meta` says its host can answer. */
export function questionsTaken(meta: Json): HostChannel["capabilities"] {
  const { elicitation, sampling, roots } = meta[CLIENT_CAPABILITIES_META_KEY] as HostChannel["capabilities"];
  return { ...(elicitation && { elicitation }), ...(sampling && { sampling }), ...(roots && { roots }) };
}

/** Something that a host asked for, and that may reach an upstream. */
export type Work<T> = (channel: HostChannel) => Promise<T>;

export interface Notice {
  method: Parameters<HostChannel["tell"]>[0];
  params: Json;
}

/** The notification for the host, or undefined if its request asked for no progress or not for this log level. */
export function noticeFor(
  { method, params }: Notice,
  progressToken: string | number | undefined,
  level: string | undefined,
): Notice | undefined {
  if (method === "notifications/progress")
    return progressToken === undefined ? undefined : { method, params: { ...params, progressToken } };
  const wanted = level !== undefined && LEVELS.indexOf(String(params.level)) >= LEVELS.indexOf(level);
  return wanted ? { method, params } : undefined;
}

/** Waits for a host's answer until the host is gone or the time is up. `listen` gives the function that stops it. */
export function awaitAnswer<T>(gone: AbortSignal, listen: (give: (answer?: T) => void) => () => void) {
  return new Promise<T | undefined>((resolve) => {
    if (gone.aborted) return resolve(undefined);
    const give = (answer?: T): void => {
      stop();
      clearTimeout(timer);
      gone.removeEventListener("abort", giveUp);
      resolve(answer);
    };
    const giveUp = (): void => give();
    const timer = setTimeout(giveUp, MAX_QUESTION_SECONDS * 1000).unref();
    const stop = listen(give);
    gone.addEventListener("abort", giveUp);
  });
}

/** The two abort signals of a host's call. They are getters because Node builds a signal, slowly, on first read. */
export class Signals implements Pick<HostChannel, "signal" | "gone"> {
  // Not # fields: a policy filter wraps this object with Object.create, and the getters must work on the wrapper.
  private readonly cancelling = new AbortController();
  private readonly leaving = new AbortController();

  get signal(): AbortSignal {
    return this.cancelling.signal;
  }

  get gone(): AbortSignal {
    return this.leaving.signal;
  }

  cancel(): void {
    this.cancelling.abort();
    this.leave();
  }

  leave(): void {
    this.leaving.abort();
  }
}
