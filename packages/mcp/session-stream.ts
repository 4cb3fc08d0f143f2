import type { ServerResponse } from "node:http";
import type { Mailbox } from "./mailbox.ts";
import type { HostSession } from "./session.ts";
import type { Streams, Watch } from "./streams.ts";

/** Serves a 2025-era GET stream. Its event ids are ledger numbers, so it resumes on any replica. */
export async function followSession(
  streams: Streams,
  mailbox: Mailbox,
  session: HostSession,
  heardSeq: number,
  takeResponse: () => ServerResponse,
): Promise<void> {
  const watch: Watch = {
    lists: { tools: true, prompts: true, resources: true },
    uris: () => session.subscriptions(),
    onUrisChanged: (listener) => mailbox.read(session.by, session.topic, listener, { patient: true }),
    begin(stream) {
      stream.prime();
      return session.resume(heardSeq);
    },
    changed: (entries) => session.changedBy(entries),
    send: (stream, notification, seq) => stream.send(notification, seq),
  };
  await streams.open(session.by, watch, takeResponse);
}
