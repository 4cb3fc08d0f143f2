import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { freePort } from "../product/ports.ts";
import { dockerRuns } from "./docker.ts";
import { findRedis } from "./programs.ts";

export interface RedisServer {
  url: string;
  stop(): Promise<void>;
}

const READY = "Ready to accept connections";

/** A Redis of the caller's own. Given the URL of one that was stopped, it comes back at that address. */
export async function startRedis(formerUrl?: string): Promise<RedisServer> {
  const url = formerUrl ?? `redis://:${randomBytes(16).toString("hex")}@127.0.0.1:${await freePort()}`;
  const { password, port } = new URL(url);
  const settings = ["--requirepass", password, "--save", ""];
  const start = (await dockerRuns()) ? inContainer : asProcess;
  return start(new URL(url), Number(port), settings);
}

async function inContainer(url: URL, port: number, settings: string[]): Promise<RedisServer> {
  const { GenericContainer, Wait } = await import("testcontainers");
  const container = await new GenericContainer("redis:8-alpine")
    .withCommand(["redis-server", ...settings])
    .withExposedPorts({ container: 6379, host: port })
    .withWaitStrategy(Wait.forLogMessage(READY))
    .start();
  url.hostname = container.getHost();
  return { url: url.href, stop: async () => void (await container.stop()) };
}

async function asProcess(url: URL, port: number, settings: string[]): Promise<RedisServer> {
  const address = ["--bind", "127.0.0.1", "--port", String(port)];
  // Redis loads a dump that it finds in its folder, so it is given a name that no file has.
  const storage = ["--dir", tmpdir(), "--dbfilename", `countersign-${url.password}.rdb`];
  const child = spawn(await findRedis(), [...address, ...storage, ...settings], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const kill = (): boolean => child.kill("SIGKILL");
  process.once("exit", kill);
  const closed = new Promise((resolve) => child.once("close", resolve)).then(() => process.off("exit", kill));

  await new Promise<void>((resolve, reject) => {
    let log = "";
    child.stdout.on("data", (chunk: Buffer) => {
      log += chunk;
      if (log.includes(READY)) resolve();
    });
    child.once("error", reject).once("close", () => reject(new Error(`Redis did not start:\n${log}`)));
  });
  return {
    url: url.href,
    async stop() {
      kill();
      await closed;
    },
  };
}
