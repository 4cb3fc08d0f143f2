import type { CheckSettings } from "#api";
import { READER_IDLE_SECONDS, Refusal } from "#core";
import { ReadQueue } from "./read-queue.ts";
import { type Extracted, Reader, type Upload } from "./reader.ts";
import { keptUnread } from "./unread.ts";

/** A reader process is not reused after a file this large: it keeps much of the memory, which the next file needs. */
const LARGE = 2 ** 20;

// The readers share the machine's cores and memory, so there is one queue for the process.
const queue = new ReadQueue();
const idle = new Map<Reader, NodeJS.Timeout>();

function takeReader(): Reader {
  for (const [reader, timer] of idle) {
    clearTimeout(timer);
    idle.delete(reader);
    if (reader.alive) return reader;
  }
  return new Reader();
}

/** Reads a file and checks its tables, in another process. */
export function extract(tenantId: string, upload: Upload, settings: CheckSettings = {}): Promise<Extracted> {
  return queue.inTurn(tenantId, async () => {
    const reader = takeReader();
    try {
      const extracted = await reader.read({ upload, settings });
      if (upload.bytes.length > LARGE || extracted.text.length > LARGE) reader.stop();
      return extracted;
    } catch (error) {
      // Text in another charset can be read once that is named, so it is still refused.
      const isUnreadable =
        error instanceof Refusal && error.code === "unreadable_document" && !error.details.misencoded;
      if (upload.asEvidence && isUnreadable) return keptUnread(upload, settings);
      throw error;
    } finally {
      idle.set(reader, setTimeout(() => reader.stop(), READER_IDLE_SECONDS * 1000).unref());
    }
  });
}
