import type { Command } from "#catalog";
import { can } from "#core";
import { routeCommand } from "#invoke";
import type { Providers } from "./providers.ts";

const MANAGE = "manage providers";
const CONNECT = "connect an account";

/** The commands that talk to a service before they change anything. */
export function providerRouteCommands(providers: Providers): Command[] {
  const { connections, monitor } = providers;
  return [
    routeCommand("PUT /providers/:name", MANAGE, async (by, { params: { name }, body }, { invoke }) => {
      const { registration, finding } = await providers.prepare(by, name, body);
      await invoke("set_provider", registration);
      if (finding) await providers.noteReading(by, registration, finding);
      // A job will read the new address too, but this answer should already show what is there.
      if (registration.unread) await monitor.checkQuietly(by.tenantId, name);
      return providers.view(by, name);
    }),
    routeCommand("POST /providers/:name/check", MANAGE, async (by, { params: { name } }) => {
      await monitor.checkQuietly(by.tenantId, name);
      return providers.view(by, name);
    }),
    routeCommand("POST /connections/:provider/authorization", CONNECT, async (by, { params }, { write }) => ({
      url: await connections.begin(by, params.provider, write),
    })),
    routeCommand("PUT /connections/:provider", CONNECT, async (by, { params: { provider }, body }, { write }) => {
      const { kind } = await connections.finish(by, provider, body, write);
      if (kind === "mcp" && can(by, "administer")) await providers.readAs(by, provider, write);
      return { provider, connected: true, usable: true };
    }),
    routeCommand("DELETE /connections/:provider", CONNECT, (by, { params }, { write }) =>
      connections.end(by, params.provider, write),
    ),
  ];
}
