import { isLoopback } from "#core";

export const TENANT_SLUG = /^[a-z0-9](?:[a-z0-9-]{0,38}[a-z0-9])?$/;

/** A resource server that tokens are issued for. `tenant` is set only for a tenant's own MCP endpoint. */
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

  mcp(tenant?: string): Audience {
    return { kind: "mcp", tenant, url: tenant ? `${this.origin}/t/${tenant}/mcp` : `${this.origin}/mcp` };
  }

  /** Ignores a trailing slash and a query. On loopback, `localhost` and another replica's port are this origin too. */
  parse(resource: unknown): Audience | undefined {
    const url = typeof resource === "string" ? URL.parse(resource) : null;
    if (!url || (url.origin !== this.origin && !(this.#loopback && isLoopback(url.hostname)))) return undefined;
    const path = url.pathname.replace(/\/$/, "");
    if (path === "/api") return this.api;
    if (path === "/mcp" || path === "") return this.mcp();
    const tenant = /^\/t\/([^/]+)\/mcp$/.exec(path)?.[1];
    return tenant && TENANT_SLUG.test(tenant) ? this.mcp(tenant) : undefined;
  }
}
