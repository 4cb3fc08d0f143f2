import { setTimeout as delay } from "node:timers/promises";
import { Connections } from "./http/connections.ts";
import type { Services } from "./services.ts";
import { startTelemetry } from "./telemetry/index.ts";

export interface Gateway {
  /** Reports not ready, stops taking requests, lets running work finish, and closes the services. */
  close(): Promise<void>;
}

export async function startGateway(services: Services): Promise<Gateway> {
  const { HOST: host, PORT: port, STOP_DELAY_SECONDS, STOP_TIMEOUT_SECONDS } = services.config;
  // Imported lazily, because the operator's commands share this package and need neither.
  const [{ buildApp }, { startWorker }] = await Promise.all([import("./app.ts"), import("./worker.ts")]);
  const telemetry = await startTelemetry(services);
  let stopping = false;
  const app = await buildApp(services, () => stopping, telemetry);
  const connections = new Connections(app.server, services.config);
  await app.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "EADDRINUSE") throw new Error(`Port ${port} is in use. Choose another with --port.`);
    throw new Error(`Cannot listen on HOST ${host} and PORT ${port}: ${error.message}`);
  });
  const worker = await startWorker(services);
  return {
    async close() {
      stopping = true;
      connections.drain();
      // A load balancer sends requests until it has seen that the replica is not ready.
      await delay(STOP_DELAY_SECONDS * 1000);
      services.beginStopping();
      connections.closeWhenIdle();
      const finished = Promise.all([app.close(), worker.stop()]).then(() => services.leases.settled());
      if (await Promise.race([finished, delay(STOP_TIMEOUT_SECONDS * 1000, "late", { ref: false })])) {
        services.log.warn("STOP_TIMEOUT_SECONDS have passed, so what is still under way is cut off");
        app.server.closeAllConnections();
      }
      await services.close();
      await telemetry.close();
    },
  };
}
