import { once } from "node:events";
import { mkdtemp, readFile, rm, stat } from "node:fs/promises";
import { get } from "node:https";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { readConnectorFile } from "../../../apps/connector/file/read.ts";
import { Deployment, makeEnv, resolveCompose } from "../../support/deployment/deployment.ts";
import { findCaddy, findCompose } from "../../support/deployment/deployment-programs.ts";
import { Browser } from "../../support/members/browser.ts";
import { addAuthenticator, button, signInAs, useConsole } from "../../support/members/console.ts";
import { connectFromScratch, LEGACY, listen, MODERN } from "../../support/members/hosts.ts";
import { Person } from "../../support/members/person.ts";
import { freePort } from "../../support/product/ports.ts";
import { run } from "../../support/product/processes.ts";
import { ScriptedConnector } from "../../support/upstreams/scripted-connector.ts";

const SECRETS = [
  "SECRET_KEY",
  "POSTGRES_PASSWORD",
  "POSTGRES_OWNER_PASSWORD",
  "POSTGRES_APP_PASSWORD",
  "REDIS_PASSWORD",
];
const REPLICAS = ["gateway-1", "gateway-2"];
const MAIL_FROM = "Acme Ltd <countersign@acme.example>";
const RISKS = "compliance://documents/risk-register";

// The first run on a machine may have to install them.
beforeAll(async () => void [await findCompose(), await findCaddy()], 600_000);

it("has a Compose file for a connector, which publishes no port and names a usable file", async () => {
  const env = { COUNTERSIGN_URL: "https://countersign.example", COUNTERSIGN_CONNECTOR_TOKEN: "token" };
  const { connector } = await resolveCompose(env, "deploy/connector");
  const { source, target } = connector.volumes[0];
  expect(connector.command).toEqual(["countersign", "connect", "--url", env.COUNTERSIGN_URL, "--config", target]);
  expect([connector.ports, connector.environment.COUNTERSIGN_CONNECTOR_TOKEN]).toEqual([undefined, "token"]);
  expect(readConnectorFile(source, {})).toMatchObject({ entries: [{ name: "files" }, { name: "memory" }], notes: [] });
});

describe("the Compose file", () => {
  it.each([...SECRETS, "PUBLIC_URL"])("is refused without %s", async (name) => {
    await expect(resolveCompose({ ...(await makeEnv()), [name]: "" })).rejects.toThrow(/run sh deploy\/make-env\.sh/);
  });

  it("publishes only Caddy, and gives each secret only to the services that need it", async () => {
    const env = await makeEnv("countersign.example");
    const services = Object.entries(await resolveCompose(env));
    const holders = (secret: string): string[] =>
      services.filter(([, service]) => JSON.stringify(service).includes(env[secret])).map(([name]) => name);

    expect(env.PUBLIC_URL).toBe("https://countersign.example");
    expect(services.filter(([, service]) => service.ports).map(([name]) => name)).toEqual(["caddy"]);
    expect(Object.fromEntries(SECRETS.map((secret) => [secret, holders(secret)]))).toEqual({
      SECRET_KEY: [...REPLICAS, "owner"],
      POSTGRES_PASSWORD: ["postgres", "prepare"],
      POSTGRES_OWNER_PASSWORD: ["migrate", "owner", "prepare"],
      POSTGRES_APP_PASSWORD: [...REPLICAS, "migrate"],
      REDIS_PASSWORD: [...REPLICAS, "redis"],
    });
  });

  it("limits each service's memory and log, and mounts the checkout's files only where root reads them", async () => {
    const services = await resolveCompose(await makeEnv());
    for (const [name, { mem_limit, logging }] of Object.entries(services)) {
      expect(mem_limit, name).toBeTruthy();
      expect(logging.options, name).toEqual({ "max-size": "50m", "max-file": "10" });
    }
    const mounting = Object.keys(services).filter((name) =>
      JSON.stringify(services[name]).includes(`${resolve("deploy")}/`),
    );
    expect(mounting).toEqual(["caddy", "prepare"]);
  });

  it("gets a private .env that is never overwritten", async () => {
    const cwd = await mkdtemp(join(tmpdir(), "countersign-env-"));
    onTestFinished(() => rm(cwd, { recursive: true }));
    const script = resolve("deploy/make-env.sh");
    await expect(run("sh", [script, "https://countersign.example"], { cwd })).rejects.toThrow("a bare name");
    await run("sh", [script], { cwd });
    const written = await readFile(join(cwd, ".env"), "utf8");

    await expect(run("sh", [script], { cwd })).rejects.toThrow(".env exists");
    expect(await readFile(join(cwd, ".env"), "utf8")).toBe(written);
    expect((await stat(join(cwd, ".env"))).mode & 0o777).toBe(0o600);
  });
});

describe("its services, run as processes", () => {
  let env: Record<string, string>;
  let deployment: Deployment;
  let admin: Person;
  const open = useConsole();

  beforeAll(async () => {
    env = { ...(await makeEnv()), PUBLIC_URL: `http://127.0.0.1:${await freePort()}`, MAIL_FROM };
    deployment = await Deployment.from(env);
    await deployment.up("caddy");
    admin = new Person(env.PUBLIC_URL, "acme", "admin@acme.example", "a long enough passphrase");
    const create = ["countersign", "tenants", "create", "acme", "--admin", admin.email, "--json"];
    const { invitationUrl } = JSON.parse(await deployment.exec("gateway-1", create));
    await new Browser().open(invitationUrl, { name: "First Admin", password: admin.password });
    await admin.upload("risk-register", "# The first risks");
  });

  afterAll(async () => {
    await admin?.leave();
    await deployment?.down();
  });

  /** Sends one request through Caddy, and finds its id in a replica's log. */
  async function nextReplica(): Promise<string> {
    const { status, headers } = await admin.api("GET", "/me");
    expect(status).toBe(200);
    return vi.waitUntil(
      () => REPLICAS.find((name) => deployment.processes.get(name).stdout().includes(headers.get("x-request-id"))),
      { timeout: 30_000 },
    );
  }

  async function expectBothReplicasUsed(): Promise<void> {
    const used = new Set<string>();
    await expect.poll(async () => used.add(await nextReplica()).size).toBe(2);
  }

  it.each([MODERN, LEGACY])("sign in a host of %s through Caddy", async (era) => {
    const { client } = await connectFromScratch(admin.mcpUrl(), admin, era);
    onTestFinished(() => client.close());
    expect((await client.readResource({ uri: RISKS })).contents[0].text).toContain("risks");
  });

  it("run an owner's task, and prepare Postgres a second time, with a MAIL_FROM that has a name", async () => {
    expect(deployment.services["gateway-1"].environment.MAIL_FROM).toBe(MAIL_FROM);
    await deployment.exec("prepare", deployment.services.prepare.command);
    expect(JSON.parse(await deployment.exec("owner", ["countersign", "keys", "reseal", "--json"]))).toEqual({
      resealed: 0,
    });
  });

  it("let a member make a passkey, at localhost", async () => {
    await admin.api("PUT", `/members/${(await admin.get("/me")).id}/roles`, { roles: ["admin", "reviewer"] });
    const page = await open(`${env.PUBLIC_URL.replace("127.0.0.1", "localhost")}/t/acme/account`);
    await signInAs(page, admin);
    await addAuthenticator(page);
    await button(page, "Sign in again to add one").click();
    await signInAs(page, admin);
    await button(page, "Create a passkey").click();
    await expect.poll(async () => (await admin.get("/me")).passkey).not.toBeNull();
  });

  it("share the requests, and pass each event of a stream on as it happens", async () => {
    await expectBothReplicasUsed();
    const heard = await listen(await admin.host(), { resourceSubscriptions: [RISKS] });
    for (const count of [1, 2]) {
      await admin.upload("risk-register", `# More risks, part ${count}`);
      await expect.poll(() => heard.updated).toHaveLength(count);
    }
    await heard.subscription.close();
  });

  it("let a connector's WebSocket through, and reach it from both replicas", async () => {
    const { token } = (await admin.api("POST", "/connectors", { name: "office" })).body;
    const connector = await new ScriptedConnector(token).attach(env.PUBLIC_URL);
    onTestFinished(() => connector.stop());
    await admin.api("PUT", "/providers/bank", { kind: "openapi", connector: "office", server: "the bank" });
    for (const _ of REPLICAS) expect((await admin.api("POST", "/commands/bank_echo", {})).status).toBe(200);
    expect(connector.calls).toHaveLength(REPLICAS.length);
  });

  it("lose no request when a replica is stopped, and use it again when it is back", async () => {
    // Debian's Caddy is older than the image's, and before 2.11.2 only a request with no body survives a retry.
    const version = /\d+\.\d+\.\d+/.exec(await deployment.exec("caddy", ["caddy", "version"]))[0];
    const send =
      version.localeCompare("2.11.2", "en", { numeric: true }) >= 0
        ? (edition: number) => admin.upload("risk-register", `# The risks, edition ${edition}`)
        : () => admin.api("GET", "/me");
    let exit: number | string | undefined;
    const stopping = deployment.stop("gateway-1").then((code) => {
      exit = code;
    });
    const statuses = new Set<number>();
    for (let sent = 0, afterwards = 0; afterwards < 4; sent++) {
      statuses.add((await send(sent)).status);
      if (exit !== undefined) afterwards++;
    }
    await stopping;
    expect(exit).toBe(0);
    expect([...statuses].filter((status) => status >= 300)).toEqual([]);

    await deployment.up("gateway-1");
    await expectBothReplicasUsed();
  });

  it("keep answering when a replica is killed", async () => {
    await deployment.stop("gateway-2", "SIGKILL");
    for (let sent = 0; sent < 4; sent++) expect(await nextReplica()).toBe("gateway-1");
  });

  it("come back elsewhere from a dump and the same .env, but not before `after-restore`", async () => {
    const dump = join(deployment.dir, "countersign.dump");
    const before = (await admin.api("GET", "/documents/risk-register/content")).bytes;
    await deployment.exec("postgres", ["pg_dump", "-U", "postgres", "--format=custom", "--file", dump, "countersign"]);

    const origin = `http://127.0.0.1:${await freePort()}`;
    const restored = await Deployment.from({ ...env, PUBLIC_URL: origin });
    onTestFinished(() => restored.down());
    await restored.up("migrate");
    const flags = ["-U", "postgres", "--dbname=postgres", "--clean", "--create", "--exit-on-error"];
    await restored.exec("postgres", ["pg_restore", ...flags, dump]);
    await restored.exec("migrate", restored.services.migrate.command);
    // On a port that is taken, so that a replica that was let through would end too.
    const serve = ["countersign", "serve", "--port", new URL(env.PUBLIC_URL).port];
    await expect(restored.exec("gateway-1", serve)).rejects.toThrow("countersign after-restore");
    const report = await restored.exec("migrate", ["countersign", "after-restore", "--json"]);
    expect(JSON.parse(report)).toMatchObject({ tenants: 1 });
    await restored.up("caddy");

    const sameAdmin = new Person(origin, "acme", admin.email, admin.password);
    expect((await sameAdmin.api("GET", "/documents/risk-register/content")).bytes).toEqual(before);
    expect((await sameAdmin.get("/ledger/verification")).ok).toBe(true);
    expect((await sameAdmin.get("/ledger?limit=200")).items.map(({ type }) => type)).toContain("tenant.restored");
  });
});

// For localhost Caddy issues the certificate itself, and asks no public authority.
it("serves TLS when its address is https", async () => {
  const origin = `https://localhost:${await freePort()}`;
  const deployment = await Deployment.from({ ...(await makeEnv()), PUBLIC_URL: origin });
  onTestFinished(() => deployment.down());
  await deployment.up("caddy");

  const fetchMetadata = async (): Promise<unknown> => {
    const ca = await readFile(join(deployment.dir, "caddy/caddy/pki/authorities/local/root.crt"));
    const [response] = await once(
      get(`${origin}/.well-known/oauth-authorization-server`, { ca, family: 4 }),
      "response",
    );
    return json(response);
  };
  await expect.poll(fetchMetadata).toMatchObject({ issuer: origin, token_endpoint: `${origin}/token` });
});
