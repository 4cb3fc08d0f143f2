import type { GatewayFrame } from "#api";
import type { ConnectorFile } from "./file/read.ts";
import type { Log } from "./log.ts";

export type Welcome = Extract<GatewayFrame, { type: "welcome" }>;

/** Whom this process serves. What the file leaves open is taken from the first welcome, and may then never change. */
export class Pins {
  #first: Welcome | undefined;

  constructor(
    private readonly file: Pick<ConnectorFile, "issuer" | "tenant">,
    private readonly origin: string,
    private readonly log: Log,
  ) {}

  /** Never an address that the gateway named. */
  get keysUrl(): URL {
    return new URL("/jwks", this.file.issuer ?? this.origin);
  }

  get pinned(): Welcome {
    if (!this.#first) throw new Error("The gateway has not welcomed the connector yet.");
    return this.#first;
  }

  /** Throws if the gateway is not the one that is pinned. */
  check(welcome: Welcome): void {
    const { issuer, tenant, connector } = welcome;
    const { file } = this;
    if (file.issuer && file.issuer !== issuer)
      throw new Error(`The file pins the issuer ${file.issuer}, but the gateway is ${issuer}.`);
    if (file.tenant && file.tenant !== tenant.id && file.tenant !== tenant.slug)
      throw new Error(`The file pins the tenant ${file.tenant}, but the token is of ${tenant.slug} (${tenant.id}).`);
    const first = this.#first ?? welcome;
    if (first.issuer !== issuer || first.tenant.id !== tenant.id || first.connector !== connector)
      throw new Error("The gateway now names another issuer, tenant or connector than it did at the start.");
    if (this.#first) return;
    this.#first = welcome;
    this.log(`The issuer is ${issuer}, pinned by ${file.issuer ? "the file" : "--url"}. Its keys: ${this.keysUrl}`);
    const how = file.tenant ? "the file" : `the token alone. To pin it in the file, add "tenant": "${tenant.id}"`;
    this.log(`The tenant is ${tenant.slug}, pinned by ${how}.`);
  }
}
