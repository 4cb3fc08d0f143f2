import { OUTBOUND_TIMEOUT_MS } from "#core";
import type { ProviderContext } from "./context.ts";
import type { Drivers } from "./drivers.ts";
import { effectOf } from "./effects.ts";
import type { Finding } from "./health.ts";
import { bindingOf } from "./openapi/binding.ts";
import { commandsOf, type Provider } from "./record.ts";
import { readDefinitions } from "./texts.ts";

/** Whether the base address is itself an operation, which an admin has said is more than a read. */
async function baseHasEffect(context: ProviderContext, provider: Provider): Promise<boolean> {
  const raised = commandsOf(provider).filter(
    (one) => one.defaultEffect === "read" && effectOf(provider, one) !== "read",
  );
  if (raised.length === 0) return false;
  const { commands } = await readDefinitions(context, provider.tenantId, provider.accepted);
  return commands.some(
    (command) => raised.some(({ key }) => key === command.key) && /^\/?(\?|$)/.test(bindingOf(command).path),
  );
}

function findingOfStatus({ name, credential }: Provider, status: number): Finding {
  const isPersonal = credential?.type === "oauth";
  const answered = `Its base address answered with status ${status}`;
  // 501 says only that the service does not know HEAD.
  if (status >= 500 && status !== 501) return { state: "failing", problem: `${answered}.` };
  if (isPersonal)
    return { state: "unconfirmed", note: `${answered}. No credential was tried, because each member has their own.` };
  if (status === 401) {
    const why = credential ? `${name} refused its credential` : `${name} asks for a credential, and none is set`;
    return { state: "failing", problem: `${answered}: ${why}.` };
  }
  if (status >= 300) {
    const open = credential ? "its operations work, or its credential is accepted" : "its operations work";
    return { state: "unconfirmed", note: `${answered}, which does not show whether ${open}.` };
  }
  return {
    state: "healthy",
    note: `${answered}${credential ? " to a request with the credential" : ""}. No operation was called.`,
  };
}

/** Checks an OpenAPI service with one HEAD request to its base address. It calls no operation, since any may have an effect. */
export async function probe(drivers: Drivers, provider: Provider): Promise<Finding> {
  if (await baseHasEffect(drivers.context, provider))
    return {
      state: "unconfirmed",
      note: "Nothing was sent to it, because a request to its base address has an effect.",
    };
  return findingOfStatus(provider, await drivers.ownClient(provider).head(AbortSignal.timeout(OUTBOUND_TIMEOUT_MS)));
}
