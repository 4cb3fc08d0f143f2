import { join, resolve } from "node:path";
import { migrate } from "#db";
import { createLogger, MIGRATIONS_DIRECTORY, openServices, readConfig, startGateway } from "#gateway";
import { startCluster } from "../local/cluster.ts";
import { untilStopped } from "../operator/signals.ts";
import { readyLine, welcome } from "./announce.ts";
import { TENANTS } from "./cast.ts";
import { type SampleGitHub, startSampleGitHub } from "./sample-github.ts";
import { seed } from "./seed.ts";
import { seedKits } from "./seed-kits.ts";
import { seedMotions } from "./seed-motions.ts";
import { type StandIns, startStandIns } from "./stand-ins/server.ts";
import { loadState, saveState } from "./state.ts";
import { exposure, tunnelSettings } from "./tunnel.ts";

interface DemoOptions {
  data: string;
  port: string;
  publicUrl?: string;
  json?: boolean;
}

export async function runDemo({ data, port, publicUrl, json }: DemoOptions): Promise<void> {
  if (!/^\d+$/.test(port) || Number(port) < 1 || Number(port) > 65_535)
    throw new Error("--port takes a number from 1 to 65535.");
  const tunnel = publicUrl === undefined ? undefined : tunnelSettings(publicUrl);
  const dir = resolve(data);
  const stopped = untilStopped();
  const cluster = await startCluster(dir);
  let github: SampleGitHub | undefined;
  let standIns: StandIns | undefined;
  try {
    const state = await loadState(dir);
    const config = readConfig({
      OUTBOUND_ALLOW: "127.0.0.0/8,::1",
      ...process.env,
      DATABASE_URL: cluster.runtimeUrl,
      PUBLIC_URL: `http://127.0.0.1:${port}`,
      SECRET_KEY: state.secretKey,
      HOST: "127.0.0.1",
      PORT: port,
      ...tunnel,
    });
    await migrate({ ownerUrl: cluster.ownerUrl, runtimeUrl: cluster.runtimeUrl, directory: MIGRATIONS_DIRECTORY });
    const services = await openServices(config, createLogger(config.LOG_LEVEL, join(dir, "gateway.log")));
    if (!state.seeded) {
      await seed(services, state);
      await saveState(dir, { ...state, seeded: true });
    }
    const unlessOurs = (last?: number): number | undefined => (last === Number(port) ? undefined : last);
    standIns = await startStandIns(dir, Object.keys(TENANTS), unlessOurs(state.standInPort));
    github = await startSampleGitHub(dir, unlessOurs(state.githubPort));
    for (const own of [standIns, github]) services.outbound.skipProxyFor(`http://127.0.0.1:${own.port}`);
    const withKits = { ...(await seedKits(services, state, github)), seeded: true };
    await saveState(dir, withKits);
    await saveState(dir, await seedMotions(services, withKits, standIns));
    const gateway = await startGateway(services);
    console.log(json ? readyLine(config, state, cluster.ownerUrl) : welcome(config, state, dir));
    if (tunnel) console.error(exposure(config));
    await stopped;
    await gateway.close();
  } finally {
    await github?.close();
    await standIns?.close();
    await cluster.stop();
  }
}
