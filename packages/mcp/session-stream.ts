import type { ServerResponse } from "node:http";
import type { Session } from "./session.ts";
import type { Streams, Watch } from "./streams.ts";

/** Serves a 2025-era GET stream. Its event ids are ledger numbers, so it resumes on any replica. */
export async function followSession(
  streams: Streams,
  session: Session,
  heardSeq: number,
  takeResponse: () => ServerResponse,
): Promise<void> {
  const watch: Watch = {
    lists: { tools: true, resources: true },
    begin(stream) {
      stream.prime();
      return session.resume(heardSeq);
    },
    changed: (entries) => session.changedBy(entries),
    send: (stream, notification, seq) => stream.send(notification, seq),
  };
  await streams.open(session.by, watch, takeResponse);
}
