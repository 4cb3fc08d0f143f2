import { refusalOf, textOf } from "../members/hosts.ts";

/** The scenario of client ID metadata documents expects this id. Nothing fetches it. */
const CLIENT_DOCUMENT = "https://conformance-test.local/client-metadata.json";

/** More than the suite allows, so that it is the gateway that must stop sending the member round. */
const PATIENCE = 6;

function credentialFor(scenario: string, { client_id, client_secret }) {
  if (!scenario.startsWith("auth/")) return undefined;
  const clientId = scenario === "auth/basic-cimd" ? CLIENT_DOCUMENT : client_id;
  return { type: "oauth", clientId, clientSecret: client_secret };
}

const inputFor = ({ properties = {}, required = [] }) =>
  Object.fromEntries(required.map((name) => [name, properties[name].type === "string" ? "text" : 2]));

/** What an admin and their host do with a new server: add it, connect an account, and use all that it offers. */
export async function useServer(admin, host, name: string, { scenario, url, context }) {
  const path = `/providers/${name}`;
  async function api(method: string, to: string, input?) {
    const { status, body } = await admin.api(method, to, input);
    if (status >= 300) throw new Error(`${method} ${to}: ${body.detail}`);
    return body;
  }

  let connections = 0;
  async function connect() {
    if (++connections > PATIENCE) throw new Error("The member was sent to connect again and again.");
    const begun = await api("POST", `/connections/${name}/authorization`);
    const back = new URL((await fetch(begun.url, { redirect: "manual" })).headers.get("location"));
    await api("PUT", `/connections/${name}`, Object.fromEntries(back.searchParams));
    const { health, changeDigest } = await api("GET", path);
    if (health.state === "unconfirmed") return connect();
    if (health.problem) throw new Error(health.problem);
    if (changeDigest) await api("POST", `${path}/change/acceptance`, { digest: changeDigest });
  }

  async function call(tool) {
    const result = await host.callTool(tool);
    if (refusalOf(result)?.code === "connection_required") return connect().then(() => call(tool));
    if (result.isError) throw new Error(`${tool.name}: ${textOf(result)}`);
  }

  const credential = credentialFor(scenario, context);
  await api("PUT", path, { kind: "mcp", url, credential, effects: { "*": "write" } });
  try {
    if (credential) await connect();
    const ours = (item) => (item.uri ?? item.name).startsWith(name);
    // The SDK's `listTools` would hide a tool with an invalid header, and it is the gateway that must.
    const tools = (await host.request({ method: "tools/list" })).tools.filter(ours);
    const calls =
      context.toolCalls?.map((given) => ({ ...given, name: `${name}_${given.name}` })) ??
      tools.map((tool) => ({ name: tool.name, arguments: inputFor(tool.inputSchema) }));
    // This scenario's server only lists.
    for (const tool of scenario === "json-schema-ref-no-deref" ? [] : calls) await call(tool);
    for (const prompt of (await host.listPrompts()).prompts.filter(ours)) await host.getPrompt({ name: prompt.name });
    for (const { uri } of (await host.listResources()).resources.filter(ours)) await host.readResource({ uri });
  } finally {
    await api("DELETE", path);
  }
}
