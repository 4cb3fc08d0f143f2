import { Worker } from "node:worker_threads";
import { Refusal } from "#core";
import { read } from "./read.ts";
import type { Reply, Task } from "./reader.ts";

new Worker(new URL("./reader-watch.worker.js", import.meta.url), { workerData: process.ppid }).unref();

// Ctrl-C reaches the whole process group. The gateway finishes its uploads first, and this process ends with it.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});

async function answer({ upload, settings }: Task): Promise<Reply> {
  try {
    return { extracted: await read(upload, settings) };
  } catch (error) {
    if (error instanceof Refusal)
      return { refusal: { code: error.code, message: error.message, details: error.details } };
    return { fault: (error as Error).stack ?? "" };
  }
}

process.on("message", async (task: Task) => process.send?.(await answer(task)));
