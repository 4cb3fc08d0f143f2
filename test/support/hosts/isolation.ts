import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { get } from "node:http";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { findProgram } from "../../../apps/cli/local/programs.ts";
import { run } from "../product/processes.ts";

const INSIDE = join(import.meta.dirname, "inside.mjs");
// With a process namespace of its own, nothing that a program starts outlives it.
const APART = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"];

/** The arguments with which `unshare` runs a command in a network that has only loopback. Fails where it cannot. */
export async function findIsolation(): Promise<string[]> {
  const problems = [];
  if (process.platform === "linux") {
    const ip = await findProgram({
      id: "iproute2",
      title: "ip",
      executables: ["ip"],
      folders: () => ["/usr/sbin", "/sbin"],
      versionArgument: "-V",
      packages: { apt: "iproute2" },
    });
    for (const user of [["--user", "--map-root-user"], []]) {
      const args = [...user, ...APART, "/bin/sh", "-c", '"$0" link set lo up && exec "$@"', ip];
      const problem = await run("unshare", [...args, "true"]).then(
        () => undefined,
        (error) => error.message,
      );
      if (!problem) return args;
      problems.push(problem);
    }
  }
  throw new Error(
    "Real hosts run only in a network namespace, and none could be made. That takes Linux, with util-linux's unshare, " +
      `and either root or user namespaces. No host was started.\n${problems.join("\n")}`,
  );
}

/**
 * A machine for someone else's program: an empty home and environment, a browser that only notes what it is asked to
 * open, and a network in which nothing can be reached but these `ports` of our loopback.
 */
export async function createMachine(isolation: string[], node: string, ports: number[]) {
  const folder = await mkdtemp(join(tmpdir(), "cs-host-"));
  const [home, bin] = [join(folder, "home"), join(folder, "bin")];
  await Promise.all([join(home, "work"), join(home, "tmp"), bin].map((path) => mkdir(path, { recursive: true })));
  const browser = join(bin, "xdg-open");
  await writeFile(browser, `#!/bin/sh\nprintf '%s\\n' "$1" >> "$HOME/opened"\n`, { mode: 0o755 });
  const relays = ports.map((port) =>
    createServer({ allowHalfOpen: true }, (socket) =>
      pipeline(socket, connect({ port, host: "127.0.0.1", allowHalfOpen: true }), socket, () => {}),
    ).listen(join(folder, `${port}.sock`)),
  );
  await Promise.all(relays.map((relay) => once(relay, "listening")));
  const path = [bin, dirname(node), "/usr/bin", "/bin"].join(":");
  const bare = { HOME: home, TMPDIR: join(home, "tmp"), PATH: path, BROWSER: browser, NO_COLOR: "1" };
  const started = [];
  let log = "";

  return {
    /** All that its programs have printed. */
    log: () => log,
    opened: async () => (await readFile(join(home, "opened"), "utf8").catch(() => "")).split("\n").slice(0, -1),
    async write(name: string, text: string) {
      await mkdir(dirname(join(home, name)), { recursive: true });
      await writeFile(join(home, name), text);
    },
    /** One program runs at a time. Its standard input is closed unless it is to be `typed` at. */
    start(command: string[], env = {}, { typed = false } = {}) {
      const child = spawn("unshare", [...isolation, node, INSIDE, folder, ports.join(), ...command], {
        env: { ...bare, ...env },
        cwd: join(home, "work"),
        stdio: [typed ? "pipe" : "ignore", "pipe", "pipe"],
      });
      let output = "";
      for (const stream of [child.stdout, child.stderr])
        stream.setEncoding("utf8").on("data", (text) => {
          output += text;
          log += text;
        });
      const ended = once(child, "close").then(([code]) => code);
      const stop = () => {
        child.kill("SIGKILL");
        return ended;
      };
      started.push(stop);
      return { ended, stop, output: () => output, type: (keys: string) => child.stdin.write(keys) };
    },
    /** Opens an address at which the running program listens, and gives the status. */
    async visit(url: URL): Promise<number> {
      const createConnection = () => {
        const socket = connect(join(folder, "in.sock"));
        socket.write(url.port.padStart(5, "0"));
        return socket;
      };
      const [response] = await once(get(url, { createConnection }), "response");
      return response.on("error", () => {}).resume().statusCode;
    },
    async remove() {
      await Promise.all(started.map((stop) => stop()));
      for (const relay of relays) relay.close();
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
