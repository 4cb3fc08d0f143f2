import { subscribe } from "node:diagnostics_channel";

// Loaded into a replica with --import. Fastify announces each new server on this channel.
subscribe("fastify.initialization", ({ fastify }) =>
  fastify.addHook("onRoute", ({ method, url, config }) => {
    for (const one of [method].flat()) console.error(`ROUTE ${one} ${url} ${config?.command ?? ""}`);
  }),
);
