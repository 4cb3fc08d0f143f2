import { setTimeout as pause } from "node:timers/promises";
import { type Connector, providerNameFor } from "#api";
import { connect } from "#connector";
import type { Api } from "../api.ts";
import { hasCode, report, unlessMissing } from "../failure.ts";
import { addServer } from "../providers.ts";
import { login } from "../sign-in/login.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { type Answer, tell } from "../terminal/print.ts";
import { shellLine } from "../terminal/shell.ts";

const POLL_MS = 250;

function signedInOrAsked(browser: boolean): Promise<Api> {
  return signedIn().catch(async (error: unknown) => {
    if (!hasCode(error, "unauthenticated")) throw error;
    tell("This needs an admin's sign-in.");
    await login(undefined, { browser });
    return signedIn();
  });
}

async function provide(api: Api, connector: string, server: Connector["servers"][number]): Promise<void> {
  const name = server.providers[0] ?? providerNameFor(server.name);
  if (server.providers.length === 0) await addServer(api, name, { kind: server.kind, connector, server: server.name });
  tell(inertLine(`${server.name} is the provider ${name}. Its commands: ${shellLine(["commands", "search", name])}`));
}

/** A server that cannot be added does not stop the others. */
async function addServers(api: Api, name: string, signal: AbortSignal): Promise<void> {
  const read = (): ReturnType<typeof api.call<"GET /connectors/:name">> =>
    api.call("GET /connectors/:name", { params: { name } });
  while (!(await read()).connected) await pause(POLL_MS, undefined, { signal });
  const missing: string[] = [];
  for (const server of (await read()).servers) {
    signal.throwIfAborted();
    await provide(api, name, server).catch((error: unknown) => {
      const again = shellLine(["providers", "add", "NAME", "--connector", name, "--server", server.name]);
      tell(inertLine(`${server.name} was not added. You can add it with: ${again}`));
      report(error, false);
      missing.push(server.name);
    });
  }
  tell(inertLine(`${missing.length > 0 ? `Running without ${missing.join(", ")}` : "Ready"}. Stop with Ctrl-C.`));
}

/** `connectors create`, `connect` and `providers add` in one. The token stays in memory, and ends with the run. */
export async function trial(
  name: string,
  { config, replace, browser }: { config: string; replace?: boolean; browser: boolean },
): Promise<Answer> {
  const api = await signedInOrAsked(browser);
  const params = { name };
  const tokenMadeAt = async (): Promise<unknown> =>
    (await api.call("GET /connectors/:name", { params }).catch(unlessMissing))?.createdAt;
  const { token } = await api.call("POST /connectors", { body: { name, replace } });
  const ours = await tokenMadeAt();
  const ended = new AbortController();
  const running = connect({ url: api.origin, config }, { ...process.env, COUNTERSIGN_CONNECTOR_TOKEN: token });
  addServers(api, name, ended.signal).catch((error: unknown) => ended.signal.aborted || report(error, false));
  await running.finally(async () => {
    ended.abort();
    try {
      // Someone may have replaced the token meanwhile, and theirs must stay.
      if ((await tokenMadeAt()) === ours) await api.send("DELETE /connectors/:name", { params });
    } catch (error) {
      tell(
        `The token was stored nowhere, and could not be revoked. Next time, add --replace. ${(error as Error).message}`,
      );
    }
  });
  return { json: { name }, text: "The connector has stopped. Its providers stay, for its next run." };
}
