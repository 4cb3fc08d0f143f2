import { setTimeout as pause } from "node:timers/promises";
import { startBalancer } from "../../../support/network/balancer.ts";
import { launchConnector } from "../../../support/product/connector.ts";
import { stampsFile } from "../../../support/upstreams/stamps.ts";
import type { Dice } from "./dice.ts";
import type { Stage } from "./stage.ts";

/** A real connector with a stdio server, behind a load balancer, and the ways to break it. */
export async function seatConnector(stage: Stage, dice: Dice, token: string, url: string) {
  const { replicas, origin } = stage.product;
  const balancer = await startBalancer(() => replicas[dice.pick(stage.available)].port);
  const launch = () => launchConnector(balancer.url, token, stampsFile(origin, url));
  let running = launch();
  await running.connected();

  async function end(signal: NodeJS.Signals, expected: number | null) {
    const code = await running.stop(signal);
    if (code !== expected) stage.exits.push(`the connector ended with ${code}: ${running.log().slice(-2_000)}`);
  }
  return {
    /** While there is one, the server's next call waits for it. */
    trap: undefined as (() => Promise<unknown>) | undefined,
    isOn: (replica: number) => balancer.ports().includes(replicas[replica].port),
    cut: balancer.cut,
    /** `struck` is called once the signal is sent. */
    async restart(signal: "SIGKILL" | "SIGTERM", awayMs: number, struck: () => void) {
      await Promise.all([end(signal, signal === "SIGTERM" ? 0 : null), pause(100).then(struck)]);
      await pause(awayMs);
      running = launch();
      await running.connected();
    },
    async stop() {
      await end("SIGKILL", null);
      balancer.stop();
    },
  };
}

export type Connector = Awaited<ReturnType<typeof seatConnector>>;
