import { workerData as gatewayPid } from "node:worker_threads";
import { MAX_READER_MEMORY_BYTES } from "#core";

// This runs in its own thread, because a parser never yields. A heap limit is not enough, as it leaves out Buffers.
setInterval(() => {
  const orphaned = process.ppid !== gatewayPid;
  if (orphaned || process.memoryUsage.rss() > MAX_READER_MEMORY_BYTES) process.kill(process.pid, "SIGKILL");
}, 50);
