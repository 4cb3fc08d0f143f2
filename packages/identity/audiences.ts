import { TOOL_SET_NAME } from "#api";
import { isLoopback } from "#core";

export const TENANT_SLUG = /^[a-z0-9](?:[a-z0-9-]{0,38}[a-z0-9])?$/;

/** A resource server that tokens are issued for. `tenant` is set only for a tenant's own MCP endpoints. */
export interface Audience {
  kind: "mcp" | "api";
  tenant?: string;
  url: string;
}

/** The OAuth resources of one origin, and the ways in which hosts spell them. */
export class Audiences {
  readonly api: Audience;
  /** WebAuthn takes no IP address, so on loopback passkeys work at `localhost`. */
  readonly passkeyOrigin: string;
  readonly #loopback: boolean;

  constructor(readonly origin: string) {
    this.api = { kind: "api", url: `${origin}/api` };
    this.#loopback = isLoopback(new URL(origin).hostname);
    this.passkeyOrigin = this.#loopback ? Object.assign(new URL(origin), { hostname: "localhost" }).origin : origin;
  }

  mcp(tenant?: string, toolSet?: string): Audience {
    const path = `${tenant ? `/t/${tenant}` : ""}${toolSet ? `/sets/${toolSet}` : ""}/mcp`;
    return { kind: "mcp", tenant, url: this.origin + path };
  }

  /** Whether a token for one resource serves at another. That of an MCP endpoint does at each narrower one. */
  serves(issuedFor: string, { url, tenant }: Audience): boolean {
    return issuedFor === url || (tenant !== undefined && [this.mcp().url, this.mcp(tenant).url].includes(issuedFor));
  }

  /** Ignores a trailing slash and a query. On loopback, `localhost` and another replica's port are this origin too. */
  parse(resource: unknown): Audience | undefined {
    const url = typeof resource === "string" ? URL.parse(resource) : null;
    if (!url || (url.origin !== this.origin && !(this.#loopback && isLoopback(url.hostname)))) return undefined;
    const path = url.pathname.replace(/\/$/, "");
    if (path === "/api") return this.api;
    if (path === "/mcp" || path === "") return this.mcp();
    const [, tenant = "", toolSet] = /^\/t\/([^/]+)(?:\/sets\/([^/]+))?\/mcp$/.exec(path) ?? [];
    return TENANT_SLUG.test(tenant) && (!toolSet || TOOL_SET_NAME.test(toolSet))
      ? this.mcp(tenant, toolSet)
      : undefined;
  }
}
