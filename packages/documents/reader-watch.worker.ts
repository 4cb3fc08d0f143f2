import { workerData as gatewayPid } from "node:worker_threads";
import { MAX_READER_MEMORY_BYTES } from "#core";

// A thread of its own, since a parser never yields. A heap limit would not do: it leaves out Buffers.
setInterval(() => {
  const orphaned = process.ppid !== gatewayPid;
  if (orphaned || process.memoryUsage.rss() > MAX_READER_MEMORY_BYTES) process.kill(process.pid, "SIGKILL");
}, 50);
