import { LEGACY, MODERN, modernRequest } from "../test/support/members/hosts.ts";
import type { Call } from "./load.ts";

export const SLUG = "information-security-policy";
export const URI = `compliance://documents/${SLUG}`;

/** Markdown of so many bytes, with the quotes and line ends that JSON must escape. */
export const documentOf = (bytes: number, title = "Policy"): string =>
  `# ${title}\n\n${'Each "owner" reviews access every quarter, and records what changed.\n'.repeat(bytes / 60)}`
    .slice(0, bytes - 2)
    .concat(".\n");

type Build = (method: string, params: object, check: (result) => boolean) => Call;

const succeeds = (check: (result) => boolean) => (answer, status: number) => status === 200 && check(answer.result);

/** Makes the requests of a 2026 host. */
export const modernHost =
  (path: string, token = "none"): Build =>
  (method, params, check) => {
    const { headers, body } = modernRequest(method, params);
    return { path, headers: { ...headers, authorization: `Bearer ${token}` }, body, check: succeeds(check) };
  };

/** Makes the requests of a host of either era. One of 2025 first opens its session. */
export async function hostOf(era: string, url: string, token = "none"): Promise<Build> {
  const path = new URL(url).pathname;
  if (era === MODERN) return modernHost(path, token);
  const headers: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    authorization: `Bearer ${token}`,
  };
  const post = (message: object) =>
    fetch(url, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
  const params = { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: "bench", version: "1" } };
  const opened = await post({ id: 0, method: "initialize", params });
  await opened.text();
  const session = opened.headers.get("mcp-session-id");
  Object.assign(headers, { "mcp-protocol-version": LEGACY }, session && { "mcp-session-id": session });
  await post({ method: "notifications/initialized" });
  let id = 0;
  return (method, params, check) => ({
    path,
    headers,
    body: JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params }),
    check: succeeds(check),
  });
}
