import { viewConnectors } from "#admin";
import { onePage } from "#core";
import { found, type ReadsUnder } from "./request.ts";

export const connectorReads: ReadsUnder<"connectors"> = {
  "GET /connectors": async ({ read }) => onePage(await read(viewConnectors)),
  async "GET /connectors/:name"({ params, read }) {
    const connector = (await read(viewConnectors)).find(({ name }) => name === params.name);
    return found(connector, "connector");
  },
};
