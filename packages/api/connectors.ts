import { z } from "zod";
import { ConnectorServer } from "./connector-link.ts";
import { HELD_BACK, operations, page } from "./operation.ts";

export const ConnectorName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,31}$/, "must be up to 32 lower-case letters, digits, - and _, and begin with a letter");

export const Connector = z.object({
  name: z.string(),
  createdBy: z.string().describe("The member who was shown its token."),
  createdAt: z.date(),
  connected: z.boolean(),
  lastHeardAt: z.date().nullable().describe("Null until it has connected with this token."),
  instances: z
    .array(z.object({ id: z.string(), version: z.string(), connectedAt: z.date(), lastHeardAt: z.date() }))
    .describe("Each `countersign connect` that is connected now."),
  servers: z
    .array(ConnectorServer.extend({ providers: z.array(z.string()).describe("The providers that lead to it.") }))
    .describe("What its instances offer. While it is away, what it offered last."),
});
export type Connector = z.infer<typeof Connector>;

/** What a connector's operator runs, in a POSIX shell. */
export const connectCommand = (origin: string, token: string, file = "mcp.json"): string =>
  `COUNTERSIGN_CONNECTOR_TOKEN=${token} countersign connect --url ${origin} --config ${file}`;

/** Whether a provider's `specUrl` stands for the description that its connector's file names. */
export const isInConnectorFile = (specUrl: string | null): boolean => specUrl?.startsWith("connector:") ?? false;

/** A provider's name that is as close as it can be to a server's, which is any key of a file. */
export const providerNameFor = (server: string): string =>
  server
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, "-")
    .replace(/^[^a-z]+|-+$/g, "")
    .slice(0, 32) || "server";

const ByName = z.object({ name: ConnectorName });

export const CONNECTOR_OPERATIONS = operations({
  "GET /connectors": { summary: "List connectors, with their servers", output: page(Connector), needs: "audit" },
  "GET /connectors/:name": { summary: "Read a connector", params: ByName, output: Connector, needs: "audit" },
  "POST /connectors": {
    summary: "Make a connector's token. It is shown once",
    body: z.strictObject({
      name: ConnectorName,
      replace: z.boolean().optional().describe("If the name has a token, revoke that one in the same step."),
    }),
    output: z.object({ name: z.string(), token: z.string() }),
    command: "create_connector",
    refusals: [...HELD_BACK, "conflict"],
  },
  "DELETE /connectors/:name": {
    summary: "Revoke a connector's token. Its providers stay, and cannot be reached",
    params: ByName,
    output: null,
    command: "revoke_connector",
  },
});
