import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { parse } from "yaml";
import { postgresAccount } from "../../../apps/cli/local/account.ts";
import { initdb } from "../../../apps/cli/local/initdb.ts";
import { type Postmaster, startPostmaster } from "../../../apps/cli/local/postmaster.ts";
import { findPostgres } from "../../../apps/cli/local/programs.ts";
import { CLI } from "../product/cli.ts";
import { freePort } from "../product/ports.ts";
import { type Launched, launch, run } from "../product/processes.ts";
import { findRedis } from "../services/programs.ts";
import { findCaddy, findCompose } from "./deployment-programs.ts";

export interface Service {
  command?: string[];
  environment: Record<string, string>;
  depends_on?: Record<string, { condition: string }>;
  healthcheck?: { test: string[] };
  ports?: unknown[];
  volumes?: ({ source: string; target: string } | string)[];
}

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** The .env that deploy/make-env.sh writes. */
export async function makeEnv(...args: string[]): Promise<Record<string, string>> {
  return inScratch(async (dir) => {
    await run("sh", [join(ROOT, "deploy/make-env.sh"), ...args], { cwd: dir });
    const lines = (await readFile(join(dir, ".env"), "utf8")).trim().split("\n");
    return Object.fromEntries(lines.map((line) => line.split("=")));
  });
}

/** The services of docker-compose.yml, as Compose itself resolves them from `env` and nothing else. */
export async function resolveCompose(env: Record<string, string>, folder = "."): Promise<Record<string, Service>> {
  return inScratch(async (dir) => {
    const lines = Object.entries(env).map(([name, value]) => `${name}=${value}\n`);
    await writeFile(join(dir, ".env"), lines.join(""));
    const args = ["--file", join(ROOT, folder, "docker-compose.yml"), "--env-file", join(dir, ".env"), "config"];
    const outside = { PATH: process.env.PATH, HOME: homedir(), COMPOSE_PROFILES: "owner" };
    // Compose prints a literal dollar sign twice, as its files spell it.
    return parse((await run(await findCompose(), args, { env: outside })).replaceAll("$$", "$")).services;
  });
}

async function inScratch<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = await mkdtemp(join(tmpdir(), "countersign-compose-"));
  return work(dir).finally(() => rm(dir, { recursive: true }));
}

/**
 * docker-compose.yml with processes for containers. What an engine would supply is replaced: a service's name and
 * port by a loopback port, a mounted file by its source, and an image by the same program on this machine.
 */
export class Deployment {
  readonly processes = new Map<string, Launched>();
  readonly #ports = new Map<string, string>();
  readonly #started = new Map<string, Promise<void>>();
  #postgres?: Postmaster;

  private constructor(
    readonly services: Record<string, Service>,
    readonly dir: string,
  ) {}

  static async from(env: Record<string, string>): Promise<Deployment> {
    const dir = await mkdtemp(join(tmpdir(), "countersign-deployment-"));
    const deployment = new Deployment(await resolveCompose(env), dir);
    const addresses = ["postgres:5432", "redis:6379", "gateway-1:8080", "gateway-2:8080", "caddy:80", "caddy:2020"];
    for (const address of addresses) deployment.#ports.set(address, String(await freePort()));
    return deployment;
  }

  /** `docker compose up NAME`: what it depends on first, each until it is healthy or has succeeded. */
  up(name: string): Promise<void> {
    if (!this.#started.has(name)) this.#started.set(name, this.#start(name));
    return this.#started.get(name);
  }

  /** `docker compose exec NAME COMMAND`. */
  async exec(name: string, command: string[]): Promise<string> {
    const running = await this.#launch(name, command);
    if ((await running.ended) !== 0) throw new Error(`${command[0]} failed in ${name}:\n${running.stderr()}`);
    return running.stdout();
  }

  /** `docker compose stop NAME`. Gives the exit code. */
  stop(name: string, signal?: NodeJS.Signals): Promise<number | NodeJS.Signals> {
    this.#started.delete(name);
    return this.processes.get(name).stop(signal);
  }

  async down(): Promise<void> {
    await Promise.allSettled(this.#started.values());
    await Promise.all([...this.processes.values()].map((running) => running.stop("SIGKILL")));
    await this.#postgres?.stop();
    await rm(this.dir, { recursive: true, force: true });
  }

  async #start(name: string): Promise<void> {
    const { depends_on = {}, command, healthcheck } = this.services[name];
    await Promise.all(Object.keys(depends_on).map((dependency) => this.up(dependency)));
    if (name === "postgres") await this.#startPostgres();
    else if (!healthcheck) return void (await this.exec(name, command));
    else {
      const listen = name === "redis" ? ["--bind", "127.0.0.1", "--port", "6379"] : [];
      this.processes.set(name, await this.#launch(name, [...command, ...listen]));
    }
    await vi
      .waitFor(() => this.#checkHealth(name), { timeout: 60_000, interval: 200 })
      .catch((cause: unknown) => {
        throw new Error(`${name} did not become healthy:\n${this.processes.get(name)?.stderr()}`, { cause });
      });
  }

  /** What the official image does with an empty volume. */
  async #startPostgres(): Promise<void> {
    const [bin, data, account] = [await findPostgres(), join(this.dir, "pgdata"), postgresAccount()];
    await initdb(bin, data, this.services.postgres.environment.POSTGRES_PASSWORD, account);
    this.#postgres = await startPostmaster(bin, data, Number(this.#ports.get("postgres:5432")), account);
    this.#ports.set("postgres:5432", String(this.#postgres.port));
  }

  async #checkHealth(name: string): Promise<void> {
    const [, ...command] = this.services[name].healthcheck.test;
    if (command[0] !== "wget") return void (await this.exec(name, command));
    // Caddy's image has wget, and this machine need not.
    const { ok } = await fetch(this.#localise(name, command.at(-1)));
    if (!ok) throw new Error(`${name} is not healthy`);
  }

  async #launch(name: string, [program, ...args]: string[]): Promise<Launched> {
    const home = join(this.dir, name);
    await mkdir(home, { recursive: true });
    const given = this.services[name].environment;
    const env = {
      ...Object.fromEntries(Object.entries(given).map(([key, value]) => [key, this.#localise(name, value)])),
      ...(given.TRUSTED_PROXIES && { TRUSTED_PROXIES: "127.0.0.1" }),
      // In its container a Postgres client finds the server's socket by itself.
      ...(name === "postgres" && {
        PGHOST: "127.0.0.1",
        PGPORT: this.#ports.get("postgres:5432"),
        PGPASSWORD: given.POSTGRES_PASSWORD,
      }),
      // Caddy's service starts it from a shell.
      PATH: name === "caddy" ? `${dirname(await findCaddy())}:${process.env.PATH}` : process.env.PATH,
      HOME: home,
      XDG_DATA_HOME: home,
    };
    const [path, ...first] = await locate(program);
    return launch(path, [...first, ...args.map((arg) => this.#localise(name, arg))], { env, cwd: home });
  }

  #localise(name: string, text: string): string {
    if (text === "0.0.0.0") return "127.0.0.1";
    const whole =
      this.#mounts(name).find(({ target }) => target === text)?.source ?? this.#ports.get(`${name}:${text}`);
    return (
      whole ??
      text.replace(/([\w.-]+):(\d+)\b/g, (address, host, port) => {
        const local = this.#ports.get(host === "127.0.0.1" ? `${name}:${port}` : address);
        return local ? `127.0.0.1:${local}` : address;
      })
    );
  }

  #mounts(name: string): { source: string; target: string }[] {
    // Compose 1, which Debian 12 has, prints a mount as one string.
    return (this.services[name].volumes ?? []).map((mount) =>
      typeof mount === "string" ? { source: mount.split(":")[0], target: mount.split(":")[1] } : mount,
    );
  }
}

async function locate(program: string): Promise<string[]> {
  if (program === "countersign") return [process.execPath, CLI];
  if (program === "sh") return [program];
  if (program === "node") return [process.execPath];
  if (program === "caddy") return [await findCaddy()];
  if (program === "redis-server") return [await findRedis()];
  if (program === "redis-cli") return [(await findRedis()).replace(/server$/, "cli")];
  if (/^(psql|pg_)/.test(program)) return [join(await findPostgres(), program)];
  throw new Error(`No program on this machine stands in for ${program}.`);
}
