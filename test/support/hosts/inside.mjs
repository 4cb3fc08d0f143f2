// Runs in a new network namespace: `node inside.mjs FOLDER PORTS PROGRAM ARGUMENT...`. Each of PORTS, a list with commas,
// is relayed to FOLDER/PORT.sock. A caller of FOLDER/in.sock sends a port of ours as five digits, and is relayed to it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";

const [folder, ports, program, ...args] = process.argv.slice(2);

// Some kernels put idle tunnel devices in every namespace, so it is addresses and routes that tell.
const hasRoutes = readFileSync("/proc/net/route", "utf8").trim().includes("\n");
if (hasRoutes || Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error(`This network is not loopback alone, so ${program} was not started.`);

const link = (a, b) => pipeline(a, b, a, () => {});
const listen = (where, accept) => once(createServer({ allowHalfOpen: true }, accept).listen(where), "listening");

for (const port of ports.split(",")) {
  const path = join(folder, `${port}.sock`);
  await listen({ port, host: "127.0.0.1" }, (socket) => link(socket, connect({ path, allowHalfOpen: true })));
}
const path = join(folder, "in.sock");
rmSync(path, { force: true });
await listen({ path }, async (socket) => {
  await once(socket, "readable");
  link(socket, connect({ port: Number(socket.read(5)), host: "localhost", autoSelectFamily: true }));
});

const [code] = await once(spawn(program, args, { stdio: "inherit" }), "exit");
process.exit(code ?? 1);
