import { AsyncLocalStorage } from "node:async_hooks";
import { type Channel, channel } from "node:diagnostics_channel";

/** What the packages report to the gateway's metrics. With no subscriber, publishing is a call of an empty function. */
export const REPORTS: Readonly<
  Record<"streamOpened" | "accessRecordDropped" | "outcomeLost" | "storageRefused" | "timestampAsked", Channel>
> = {
  /** The message is the stream's `ServerResponse`. */
  streamOpened: channel("countersign:stream-opened"),
  accessRecordDropped: channel("countersign:access-record-dropped"),
  /** The outcome of a call to a service became unknown. The message is "approved" or "write". */
  outcomeLost: channel("countersign:outcome-lost"),
  /** The message is the tenant's id. */
  storageRefused: channel("countersign:storage-refused"),
  /** The message is "ok" or "failed". */
  timestampAsked: channel("countersign:timestamp-asked"),
};

/** The current trace span. It is set only when tracing is on, and costs nothing otherwise. */
export const activeSpan = new AsyncLocalStorage<{
  /** W3C Trace Context. Cleared when the span ends, so a timer or session that outlives a call joins no trace. */
  traceparent: string | undefined;
}>();
