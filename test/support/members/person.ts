import { connectWithToken, MODERN } from "./hosts.ts";
import { register, signIn } from "./oauth.ts";

/** Calls the API with a token. A Buffer is sent as it is, and anything else as JSON. */
export async function callApi(base: string, token: string, method: string, path: string, body?, headers = {}) {
  const json = body !== undefined && !Buffer.isBuffer(body);
  const response = await fetch(`${base}/api/v1${path}`, {
    method,
    headers: { authorization: `Bearer ${token}`, ...(json && { "content-type": "application/json" }), ...headers },
    body: json ? JSON.stringify(body) : body,
  });
  const bytes = Buffer.from(await response.arrayBuffer());
  const isJson =
    /json/.test(response.headers.get("content-type") ?? "") && !response.headers.has("content-disposition");
  return {
    status: response.status,
    headers: response.headers,
    bytes,
    body: isJson ? JSON.parse(bytes.toString()) : undefined,
  };
}

/** A member, who gets each token by really signing in. */
export class Person {
  #tokens = new Map<string, Promise<string>>();
  #clients = [];

  constructor(
    readonly origin: string,
    readonly tenant: string,
    readonly email: string,
    readonly password: string,
  ) {}

  #token(name: string, params: () => Promise<object>) {
    if (!this.#tokens.has(name)) {
      this.#tokens.set(
        name,
        params().then(async (given) => (await signIn(this.origin, this, given)).access_token),
      );
    }
    return this.#tokens.get(name);
  }

  /** `scope` is `api`, or `api approvals:decide`. */
  apiToken(scope = "api") {
    return this.#token(scope, async () => ({
      client_id: "countersign-cli",
      resource: `${this.origin}/api`,
      tenant: this.tenant,
      scope,
    }));
  }

  hostToken() {
    return this.#token("mcp", async () => ({
      client_id: (await register(this.origin)).client_id,
      resource: this.mcpUrl(),
    }));
  }

  mcpUrl(base = this.origin) {
    return `${base}/t/${this.tenant}/mcp`;
  }

  async api(method: string, path: string, body?, { headers = {}, base = this.origin } = {}) {
    return callApi(base, await this.apiToken(), method, path, body, headers);
  }

  /** The body of a GET that must succeed. */
  async get(path: string) {
    const { status, body } = await this.api("GET", path);
    if (status !== 200) throw new Error(`GET ${path} gave ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  async id() {
    return (await this.get("/me")).id;
  }

  upload(
    slug: string,
    content: string | Buffer,
    { type = "text/markdown", query = "", headers = {}, base = this.origin } = {},
  ) {
    return this.api("PUT", `/documents/${slug}${query}`, Buffer.from(content), {
      headers: { "content-type": type, ...headers },
      base,
    });
  }

  async decide(id: string, decision: "approve" | "reject", { base = this.origin, ...rest } = {}) {
    const digest = rest.digest ?? (await this.api("GET", `/approvals/${id}`)).body.digest ?? "unknown";
    const token = await this.apiToken("api approvals:decide");
    return callApi(base, token, "POST", `/approvals/${id}/decisions`, { decision, digest, ...rest });
  }

  /** Says what became of a call whose outcome was lost. */
  async resolve(id: string, outcome: "done" | "failed", more = {}) {
    const finding = { outcome, comment: "Looked at the statement.", ...more };
    return callApi(
      this.origin,
      await this.apiToken("api approvals:decide"),
      "POST",
      `/approvals/${id}/resolution`,
      finding,
    );
  }

  /** An SDK client, connected to one replica. */
  async host({ base = this.origin, era = MODERN } = {}) {
    const client = await connectWithToken(this.mcpUrl(base), await this.hostToken(), era);
    this.#clients.push(client);
    return client;
  }

  async leave() {
    await Promise.all(this.#clients.map((client) => client.close()));
  }
}
