import { randomUUID } from "node:crypto";
import { expect, it, onTestFinished, vi } from "vitest";
import { scripted } from "../../../test/support/product/stand-in-gateway.ts";
import { Processes } from "./processes.ts";

const entry = scripted({ name: "memory", perMember: true, env: {} });
const [ANN, BEN] = [randomUUID(), randomUUID()];
const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

function limited(limits) {
  const processes = new Processes({ maxProcesses: 5, idleSeconds: 600, ...limits }, () => {});
  onTestFinished(() => {
    vi.useRealTimers();
    return processes.stop();
  });
  return processes;
}

it("stops an idle process, but not between two pings of an open request", async () => {
  const processes = limited({ idleSeconds: 1 });
  const started = await processes.start(entry, ANN);
  processes.sweep(Date.now() + 25_000);
  expect(processes.running(entry, ANN)).toBe(started);
  processes.sweep(Date.now() + 60_000);
  expect(processes.running(entry, ANN)).toBeUndefined();
  expect(await processes.start(entry, ANN)).not.toBe(started);
});

it("makes room at the cap only by stopping a process that nothing needs", async () => {
  const processes = limited({ maxProcesses: 1 });
  await processes.start(entry, undefined);
  await processes.start(entry, ANN);
  await expect(processes.start(entry, BEN)).rejects.toThrow("as many processes as its file allows");
  pass(60);
  await processes.start(entry, BEN);
  expect(processes.running(entry, ANN)).toBeUndefined();
});

it("waits longer before each start of a server that keeps ending", async () => {
  const processes = limited({});
  const failing = { ...entry, command: "sh", args: ["-c", "exit 1"] };
  for (const seconds of [0, 0.25, 0.5, 1, 2]) {
    pass(seconds);
    await expect(processes.start(failing, ANN)).rejects.toThrow("The server ended (exit code 1)");
  }
  await expect(processes.start(failing, ANN)).rejects.toThrow("started again in 4 seconds");
});
