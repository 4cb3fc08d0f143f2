import { type Difference, type Item, isInConnectorFile, type ServicePaging } from "#api";
import { MAX_PAGE_ITEMS, MAX_SERVER_START_SECONDS, SERVER_START_WAIT_MS } from "#core";
import type { Api } from "./api.ts";
import { EXIT, Failure, hasCode, unlessMissing } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import { columns, moment, quoted, table } from "./terminal/layout.ts";
import { type Answer, tell } from "./terminal/print.ts";
import { shellLine } from "./terminal/shell.ts";

export type Provider = Item<"GET /providers">;

const STATES = { healthy: "ok", unconfirmed: "unconfirmed", failing: "failing" };

const healthOf = ({ health }: Provider): string => (health ? STATES[health.state] : "unchecked");
const knownFrom = ({ health }: Provider): string => (health ? `a ${health.source}, ${moment(health.checkedAt)}` : "");

const pagingText = ({ parameter, next, more }: ServicePaging): string =>
  `${parameter}=${next}${more ? `,${more}` : ""}`;

function pagingOf(text: string): ServicePaging | null {
  if (text === "") return null;
  const [, parameter, next, more] = /^([^=]+)=([^,]+)(?:,(.+))?$/.exec(text) ?? [];
  if (parameter && next) return { parameter, next, more };
  throw new Failure("invalid_input", "Write --paging as PARAMETER=NEXT or PARAMETER=NEXT,MORE.");
}

function summary(provider: Provider): string {
  const { name, kind, url, specUrl, namespace, credential, commandCount, health, changeDigest } = provider;
  const facts = columns([
    ["Provider", name],
    ["Kind", kind],
    ["Address", url],
    ...(specUrl ? [["Spec", isInConnectorFile(specUrl) ? "named in the connector's file" : specUrl]] : []),
    ["Namespace", namespace || "none"],
    ["Credential", provider.connector ? "any that the connector's file holds" : (credential?.type ?? "none")],
    ...(provider.paging ? [["Paging", pagingText(provider.paging)]] : []),
    ...(provider.failedWhen ? [["Failed when", provider.failedWhen]] : []),
    ...(provider.protocol ? [["Protocol", provider.protocol]] : []),
    ...(provider.stateless ? [["Stateless", "yes"]] : []),
    ["Commands", String(commandCount)],
    ["Health", healthOf(provider)],
    ...(health ? [["Known from", knownFrom(provider)]] : []),
    ...(health?.note ? [["Note", health.note]] : []),
    ...(changeDigest ? [["Held back", `a change. Read it with: ${shellLine(["providers", "diff", name])}`]] : []),
  ]);
  return health?.problem ? `${facts}\nProblem\n${quoted(health.problem)}` : facts;
}

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /providers");
  const rows = items.map((item) => [
    item.name,
    item.kind,
    String(item.commandCount),
    healthOf(item),
    item.changeDigest ? "held back" : "",
    item.url,
    knownFrom(item),
  ]);
  const none = "There are no providers. Add one in the console, or with: countersign config apply FILE";
  return {
    json: { items },
    text: table(["NAME", "KIND", "COMMANDS", "HEALTH", "CHANGE", "ADDRESS", "HEALTH KNOWN FROM"], rows, none),
  };
}

export async function show(name: string): Promise<Answer> {
  const provider = await (await signedIn()).call("GET /providers/:name", { params: { name } });
  const {
    effects,
    names,
    pinned,
    policy,
    warnings = [],
    credentialWarnings = [],
    effectWarnings = [],
    skipped,
  } = provider;
  const parts = Object.entries({
    Effects: effects,
    Names: names,
    Pinned: pinned,
    Policy: policy,
    Warnings: [...credentialWarnings, ...effectWarnings, ...warnings],
    Skipped: skipped,
  })
    .filter(([, value]) => Object.keys(value).length > 0)
    .map(([heading, value]) => `${heading}\n${quoted(JSON.stringify(value, null, 2))}`);
  return { json: provider, text: [summary(provider), ...parts].join("\n\n") };
}

/** Never changes a provider that exists. It waits for a server that is slow to start, as on a first `npx`. */
export async function addServer(
  api: Api,
  name: string,
  body: Pick<Provider, "kind"> & { connector: string; server: string },
): Promise<Provider> {
  const deadline = Date.now() + MAX_SERVER_START_SECONDS * 1000;
  for (;;) {
    const began = Date.now();
    try {
      return await api.call("PUT /providers/:name", { params: { name }, headers: { "if-none-match": "*" }, body });
    } catch (error) {
      if (hasCode(error, "precondition_failed"))
        throw new Failure("conflict", `A provider is already named ${name}. Choose another name.`);
      const timedOut = hasCode(error, "upstream_failed") && Date.now() - began >= SERVER_START_WAIT_MS;
      if (!timedOut || Date.now() > deadline) throw error;
      tell(inertLine(`Waiting for ${body.server} to start…`));
    }
  }
}

export async function add(
  name: string,
  { connector, server = name }: { connector: string; server?: string },
): Promise<Answer> {
  const api = await signedIn();
  const { servers } = await api.call("GET /connectors/:name", { params: { name: connector } });
  const kind = servers.find((one) => one.name === server)?.kind;
  if (!kind) {
    const offered = servers.map((one) => one.name).join(", ") || "none yet. Start it with: countersign connect";
    throw new Failure("not_found", inertLine(`${connector} has no server ${server}. Its servers: ${offered}`));
  }
  const provider = await addServer(api, name, { kind, connector, server });
  return { json: provider, text: summary(provider) };
}

export async function check(name: string): Promise<Answer> {
  const provider = await (await signedIn()).call("POST /providers/:name/check", { params: { name } });
  return { json: provider, text: summary(provider), exitCode: provider.health?.ok ? 0 : EXIT.failed };
}

export async function diff(name: string): Promise<Answer> {
  const api = await signedIn();
  const { changeDigest: digest } = await api.call("GET /providers/:name", { params: { name } });
  const items: Difference[] = [];
  if (!digest) return { json: { digest, items }, text: "No change is held back." };
  let cursor: string | undefined;
  do {
    const page = await api
      .call("GET /providers/:name/change", { params: { name }, query: { limit: MAX_PAGE_ITEMS, cursor } })
      .catch(unlessMissing);
    // The digest that is printed must cover exactly the pages that are printed.
    if (page?.digest !== digest) throw new Failure("digest_mismatch", "The change moved on meanwhile. Read it again.");
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  const parts = items.map(
    (item) => `${inertLine(`${item.change} ${item.kind} ${item.key}`)}\n${quoted(item.diff.trimEnd())}`,
  );
  const accept = `To accept it: ${inertLine(shellLine(["providers", "accept", name, "--digest", digest]))}`;
  return { json: { digest, items }, text: [...parts, accept].join("\n\n") };
}

export async function accept(name: string, { digest }: { digest: string }): Promise<Answer> {
  const api = await signedIn();
  const provider = await api.call("POST /providers/:name/change/acceptance", { params: { name }, body: { digest } });
  return { json: provider, text: `The change is accepted.\n\n${summary(provider)}` };
}

/** An empty expression restores the default. */
export async function set(
  name: string,
  {
    paging,
    failedWhen,
    stateless,
    protocol,
  }: { paging?: string; failedWhen?: string; stateless?: boolean; protocol?: string },
): Promise<Answer> {
  if ([paging, failedWhen, stateless, protocol].every((given) => given === undefined))
    throw new Failure(
      "invalid_input",
      "Say what to set: --paging, --failed-when, --protocol, --stateless or --no-stateless.",
    );
  const api = await signedIn();
  const provider = await api.call("PATCH /providers/:name", {
    params: { name },
    body: {
      paging: paging === undefined ? undefined : pagingOf(paging),
      failedWhen: failedWhen === "" ? null : failedWhen,
      stateless,
      protocol: protocol === "" ? null : (protocol as Provider["protocol"] | undefined),
    },
  });
  return { json: provider, text: summary(provider) };
}

export async function remove(name: string): Promise<Answer> {
  await (await signedIn()).send("DELETE /providers/:name", { params: { name } });
  return { json: { name }, text: `${inertLine(name)} is removed, with its policy and credentials.` };
}
