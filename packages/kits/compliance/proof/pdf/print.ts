import { Piscina } from "piscina";
import { MAX_PDF_HEAP_MIB, MAX_PDF_SECONDS, Refusal } from "#core";
import type { PrintedPack } from "./layout.ts";

let printers: Piscina<PrintedPack, Uint8Array> | undefined;

/** Lays a pack out in a worker thread. Idle threads end, and never keep the process alive. */
export async function printPack(printed: PrintedPack): Promise<Uint8Array> {
  printers ??= new Piscina({
    filename: new URL("./pack-pdf.worker.js", import.meta.url).href,
    minThreads: 0,
    maxThreads: 2,
    idleTimeout: 30_000,
    resourceLimits: { maxOldGenerationSizeMb: MAX_PDF_HEAP_MIB },
    // A thread that fails also fails its task. Unheard, its error would end the replica.
  }).on("error", () => {});
  const signal = AbortSignal.timeout(MAX_PDF_SECONDS * 1000);
  return printers.run(printed, { signal }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    throw new Refusal("rate_limited", "The pack's PDF was not ready in time. Try again shortly.", { retryAfter: 30 });
  });
}
