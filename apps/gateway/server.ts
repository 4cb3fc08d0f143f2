import { buildApp } from "./app.ts";
import type { Services } from "./services.ts";
import { startWorker } from "./worker.ts";

export interface Gateway {
  /** Stops taking requests, lets those under way finish, and closes the services. */
  close(): Promise<void>;
}

const DRAIN_MS = 20_000;

export async function startGateway(services: Services): Promise<Gateway> {
  const { HOST: host, PORT: port } = services.config;
  const app = await buildApp(services);
  await app.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "EADDRINUSE") throw new Error(`Port ${port} is in use. Choose another with --port.`);
    throw new Error(`Cannot listen on HOST ${host} and PORT ${port}: ${error.message}`);
  });
  const worker = await startWorker(services);
  return {
    async close() {
      const impatience = setTimeout(() => app.server.closeAllConnections(), DRAIN_MS);
      // A connection that falls idle after the close began would otherwise wait out its keep-alive.
      const reaper = setInterval(() => app.server.closeIdleConnections(), 100);
      await Promise.all([app.close(), worker.stop()]);
      clearTimeout(impatience);
      clearInterval(reaper);
      await services.close();
    },
  };
}
