import { Readable } from "node:stream";
import { EXPORT_BUFFER_BYTES, whenClosed } from "#core";
import { callsAsCsv, countUse, scanCalls, searchCalls } from "#ledger";
import { viewSiem } from "#notifications";
import type { Services } from "../../services.ts";
import type { ReadsUnder } from "./request.ts";

/** A search first stores what this replica holds, so a call that it has answered is found at once. */
export const callReads = ({ ledger, accessLog, inFlight }: Services): ReadsUnder<"calls" | "siem"> => ({
  "GET /siem": ({ read }) => read(viewSiem),
  async "GET /calls"({ by, query, read }) {
    await accessLog.flush([by.tenantId]);
    return read((tx) => searchCalls(tx, query));
  },
  async "GET /calls/usage"({ by, query, signal }) {
    await accessLog.flush([by.tenantId]);
    return ledger.readInTurn(by.tenantId, (tx) => countUse(tx, query), signal);
  },
  async "GET /calls/export"({ by, query, reply, signal }) {
    await inFlight.hold(by.tenantId, EXPORT_BUFFER_BYTES, whenClosed(reply.raw));
    await accessLog.flush([by.tenantId]);
    const pages = await scanCalls(ledger, by.tenantId, query, signal);
    reply.header("content-disposition", `attachment; filename="${by.tenantSlug}-calls.csv"`);
    return Readable.from(callsAsCsv(pages), { objectMode: false });
  },
});
