import { fork } from "node:child_process";
import { once } from "node:events";
import type { CheckSettings, Notice } from "#api";
import { MAX_READ_SECONDS, MAX_READER_MEMORY_BYTES, Refusal } from "#core";
import type { TableReport } from "./tables/report.ts";
import type { Table } from "./tables/table.ts";

/** Raise this in a release that reads any file differently, so that versions stored before it can be read again. */
export const READER_VERSION = 2;

export interface Upload {
  bytes: Uint8Array;
  contentType: string | undefined;
  filename: string | undefined;
  /** Keep a file that cannot be read, and do not refuse it. */
  asEvidence?: boolean;
  /** Asks for the cells of its tables too. */
  wantsTables?: boolean;
}

export interface Extracted {
  mediaType: string;
  /** What hosts read, and its type. */
  text: string;
  textType: string;
  /** The file holds only white space and separators. A scanned page does not count as empty. */
  empty: boolean;
  notices: Notice[];
  tableReport: TableReport;
  tables?: Table[];
}

export interface Task {
  upload: Upload;
  settings: CheckSettings;
}

export type Reply =
  { extracted: Extracted } | { refusal: Pick<Refusal, "code" | "message" | "details"> } | { fault: string };

const MEMORY_MIB = MAX_READER_MEMORY_BYTES / 2 ** 20;

/**
 * A process that reads one file at a time, with none of the gateway's environment. A thread would not be safe: its
 * memory limit leaves out Buffers, and one large allocation can end the whole process.
 */
export class Reader {
  readonly #process = fork(new URL("./reader.worker.js", import.meta.url), {
    env: {},
    // Below the limit on all its memory, so that garbage is collected before that is reached.
    execArgv: [`--max-old-space-size=${MEMORY_MIB * 0.75}`],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  readonly #ended = new AbortController();

  constructor() {
    for (const event of ["exit", "error"]) this.#process.on(event, () => this.stop());
    // While a file is read, its deadline's timer keeps the gateway running.
    this.#process.unref();
    this.#process.channel?.unref();
  }

  get alive(): boolean {
    return !this.#ended.signal.aborted;
  }

  stop(): void {
    if (!this.alive) return;
    this.#ended.abort();
    this.#process.kill("SIGKILL");
  }

  async read(task: Task): Promise<Extracted> {
    const deadline = setTimeout(() => this.stop(), MAX_READ_SECONDS * 1000);
    this.#process.send(task);
    const [reply] = (await once(this.#process, "message", { signal: this.#ended.signal })
      .catch(() => {
        const limits = `${MAX_READ_SECONDS} seconds and ${MEMORY_MIB} MiB of memory`;
        throw new Refusal(
          "unreadable_document",
          `The file could not be read within ${limits}. Split it, or save a simpler copy.`,
        );
      })
      .finally(() => clearTimeout(deadline))) as [Reply];
    if ("refusal" in reply) throw new Refusal(reply.refusal.code, reply.refusal.message, reply.refusal.details);
    if ("fault" in reply) throw new Error(`A reader failed: ${reply.fault}`);
    return reply.extracted;
  }
}
