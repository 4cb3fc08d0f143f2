import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { DiagnosticsChannel } from "undici";

/** What a watcher learns of a request. The path and the headers may hold secrets. */
export interface OutboundCall {
  method: string;
  origin: string;
  /** Adds a header, unless the request has it. */
  offerHeader(name: string, value: string): void;
}

export interface CallWatcher {
  answered(status: number): void;
  ended(failure?: "no_answer" | "cut_off"): void;
}

type Request = DiagnosticsChannel.RequestCreateMessage["request"] & { addHeader(name: string, value: string): void };
type Message = { request: Request; response: { statusCode: number }; error: Error };

/**
 * Reports each outbound request, in its caller's async context. It uses undici's diagnostics channels, so it sees every
 * way of sending and costs nothing while unused. Gives the function that stops watching.
 */
export function watchOutbound(begun: (call: OutboundCall) => CallWatcher | undefined): () => void {
  const calls = new WeakMap<Request, { watcher: CallWatcher; answered: boolean }>();
  const end = ({ request, error }: Message): void => {
    const call = calls.get(request);
    if (!call) return;
    calls.delete(request);
    // An abort after the answer began is no failure: a reader aborts once it has what it wants.
    if (!error || (call.answered && error.name === "AbortError")) call.watcher.ended();
    else call.watcher.ended(call.answered ? "cut_off" : "no_answer");
  };
  const listeners = Object.entries({
    "undici:request:create"({ request }: Message): void {
      const watcher = begun({
        method: String(request.method),
        origin: String(request.origin),
        offerHeader(name, value) {
          const names = [request.headers].flat().filter((_, index) => index % 2 === 0);
          if (!names.some((known) => String(known).toLowerCase() === name)) request.addHeader(name, value);
        },
      });
      if (watcher) calls.set(request, { watcher, answered: false });
    },
    "undici:request:headers"({ request, response }: Message): void {
      const call = calls.get(request);
      if (!call || response.statusCode < 200) return;
      call.answered = true;
      call.watcher.answered(response.statusCode);
    },
    "undici:request:trailers": end,
    "undici:request:error": end,
  }) as [string, (message: unknown) => void][];
  for (const [name, listener] of listeners) subscribe(name, listener);
  return () => {
    for (const [name, listener] of listeners) unsubscribe(name, listener);
  };
}
