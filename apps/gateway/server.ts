import type { Server } from "node:http";
import type { Services } from "./services.ts";

export interface Gateway {
  /** Stops taking requests, lets those under way finish, and closes the services. */
  close(): Promise<void>;
}

const DRAIN_MS = 20_000;

/** Gives the function that starts the drain. Node would wait for kept-alive and unused connections to end by themselves. */
function drainer(server: Server): () => void {
  let underWay = 0;
  server.on("request", (_request, response) => {
    underWay += 1;
    response.on("close", () => underWay--);
  });
  return () => {
    const deadline = Date.now() + DRAIN_MS;
    const watch = setInterval(() => {
      if (underWay === 0 || Date.now() > deadline) server.closeAllConnections();
    }, 100);
    server.on("close", () => clearInterval(watch));
  };
}

export async function startGateway(services: Services): Promise<Gateway> {
  const { HOST: host, PORT: port } = services.config;
  // The operator's commands share this package, and need neither.
  const [{ buildApp }, { startWorker }] = await Promise.all([import("./app.ts"), import("./worker.ts")]);
  const app = await buildApp(services);
  const drain = drainer(app.server);
  await app.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "EADDRINUSE") throw new Error(`Port ${port} is in use. Choose another with --port.`);
    throw new Error(`Cannot listen on HOST ${host} and PORT ${port}: ${error.message}`);
  });
  const worker = await startWorker(services);
  return {
    async close() {
      services.beginStopping();
      drain();
      await Promise.all([app.close(), worker.stop()]);
      await services.close();
    },
  };
}
