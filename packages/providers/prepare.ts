import { randomUUID } from "node:crypto";
import { Credential, type CredentialInput, httpUrl, type PreparedRegistration, type Registration } from "#api";
import { canonicalJson, MAX_PROVIDER_CHANGES, type Principal, parseInput, Refusal } from "#core";
import { countAttempt } from "#identity";
import { NotSent } from "#invoke";
import type { ProviderContext } from "./context.ts";
import { connectUrl } from "./credentials/connections.ts";
import { discoverOAuth } from "./credentials/oauth.ts";
import type { Drivers } from "./drivers.ts";
import { requireKind } from "./plan.ts";
import { findProvider, type Provider } from "./record.ts";
import { NO_DEFINITIONS, readSpecText, secretFits, storeDefinitions, storeSecret, storeSpec } from "./texts.ts";

type Access = Pick<Provider, "credential" | "secret"> & {
  /** The secret is the stored one, which the admin did not give and may not know. */
  isKept?: true;
};

const invalid = (field: string, problem: string): Refusal =>
  new Refusal("invalid_input", `${field}: ${problem}`, { field });

/** A spec is fetched with the credential only if that is shared, and only from the service's own origin. */
const sendsSecretTo = (specUrl: string, url: string, { credential }: Access): boolean =>
  credential?.type !== "oauth" && new URL(specUrl).origin === new URL(url).origin;

/** A moved provider keeps its old definitions until its new address is read. */
const unread = ({ offered, accepted }: Provider): Pick<PreparedRegistration, "definitions" | "unread"> => ({
  definitions: offered ?? accepted,
  unread: true,
});

/**
 * The slow part of a registration, done before any lock is taken. Its result holds no secret and no large text. Dual
 * control has not approved the change yet, so a stored secret is sent only to the addresses that it already has.
 */
export class RegistrationPreparer {
  constructor(
    private readonly context: ProviderContext,
    private readonly drivers: Drivers,
    private readonly by: Principal,
    private readonly name: string,
  ) {}

  async prepare(registration: Registration): Promise<PreparedRegistration> {
    const { context, by, name } = this;
    await countAttempt(context.db.directory, `providers ${by.tenantId}`, MAX_PROVIDER_CHANGES, "changes to providers");
    const current = await context.ledger.read(by.tenantId, (tx) => findProvider(tx, name));
    const { effects, names, pinned, namespace, roles, policy, failedWhen, stateless, kind } = registration;
    requireKind(current, kind);
    const said = Object.entries({ effects, names, pinned, namespace, roles, policy, failedWhen, stateless }).filter(
      ([, value]) => value !== undefined,
    );
    const read =
      registration.kind === "mcp" ? await this.#mcp(registration, current) : await this.#openApi(registration, current);
    return { name, kind, ...Object.fromEntries(said), ...read };
  }

  async #mcp(
    { url, credential }: Extract<Registration, { kind: "mcp" }>,
    current: Provider | undefined,
  ): Promise<Omit<PreparedRegistration, "name" | "kind">> {
    const { isKept, ...access } = await this.#access("mcp", url, credential, current);
    // Members' tokens are bound to the old address too.
    if (current && current.url !== url && (isKept || access.credential?.type === "oauth"))
      return { url, specUrl: null, spec: null, ...unread(current), ...access };
    const found = await this.drivers.discover(this.#draft("mcp", url, access, current)).catch((error: unknown) => {
      // Nobody can connect an account before the provider exists, so its definitions come later, as a change.
      if (error instanceof NotSent && error.code === "connection_required") return undefined;
      throw error;
    });
    const definitions =
      found || !current
        ? await storeDefinitions(this.context, this.by.tenantId, found ?? NO_DEFINITIONS)
        : (current.offered ?? current.accepted);
    return { url, specUrl: null, spec: null, definitions, ...access };
  }

  async #openApi(
    given: Extract<Registration, { kind: "openapi" }>,
    current: Provider | undefined,
  ): Promise<Omit<PreparedRegistration, "name" | "kind">> {
    const { context, drivers } = this;
    const { tenantId } = this.by;
    const kept =
      current?.spec && !given.spec
        ? await context.ledger.read(tenantId, (tx) => readSpecText(tx, current.spec as string))
        : undefined;
    const source = given.spec ?? current?.specUrl ?? kept;
    if (!source) throw invalid("spec", "is required.");
    const isUrl = typeof source === "string" && /^\s*[a-z][\w+.-]*:\/\/\S*\s*$/i.test(source);
    const specUrl = isUrl ? (httpUrl.safeParse(source.trim()).data ?? null) : null;
    if (isUrl && !specUrl)
      throw invalid("spec", "must be the document, or an http or https URL with no password in it.");

    const knownUrl = given.baseUrl ?? current?.url;
    const early = knownUrl ? await this.#access("openapi", knownUrl, given.credential, current) : undefined;
    const isNewSpecUrl = current && specUrl && specUrl !== current.specUrl;
    if (isNewSpecUrl && knownUrl && early?.isKept && sendsSecretTo(specUrl, knownUrl, early)) {
      const { credential, secret } = early;
      return { url: knownUrl, specUrl, spec: null, ...unread(current), credential, secret };
    }
    const text = specUrl
      ? await drivers.fetchSpec(
          this.#draft("openapi", knownUrl ?? specUrl, early ?? { credential: null, secret: null }, current),
          specUrl,
        )
      : typeof source === "string"
        ? source
        : JSON.stringify(source);
    const { definitions, serverUrl } = await drivers.readSpec(text);
    const url = knownUrl ?? httpUrl.safeParse(URL.parse(serverUrl ?? "/", specUrl ?? undefined)?.href).data;
    if (!url) throw invalid("baseUrl", "is required, because the spec names no server.");
    if (!specUrl && text.includes("\0")) throw invalid("spec", "holds a NUL character. Save it as UTF-8.");
    const { credential, secret } = early ?? (await this.#access("openapi", url, given.credential, current));
    return {
      url,
      specUrl,
      spec: specUrl ? null : await storeSpec(context, tenantId, text),
      definitions: await storeDefinitions(context, tenantId, definitions),
      credential,
      secret,
    };
  }

  /** Enough of a provider to open a client to it. */
  #draft(kind: Provider["kind"], url: string, access: Access, current: Provider | undefined): Provider {
    const { name, by } = this;
    const first = { tenantId: by.tenantId, id: randomUUID(), name, namespace: name, reader: by.memberId };
    return { ...first, ...current, kind, url, ...access } as Provider;
  }

  async #access(
    kind: Provider["kind"],
    url: string,
    given: CredentialInput | null | undefined,
    current: Provider | undefined,
  ): Promise<Access> {
    if (given === null) return { credential: null, secret: null };
    const { credential, value } = given
      ? await this.#complete(kind, url, given, current)
      : { credential: current?.credential ?? null, value: undefined };
    if (!credential) return { credential, secret: null };
    const { context, by } = this;
    if (value !== undefined)
      return { credential, secret: await storeSecret(context, by.tenantId, url, credential, value) };
    const stored = current?.secret;
    if (stored && (await context.ledger.read(by.tenantId, (tx) => secretFits(tx, stored, url, credential))))
      return { credential, secret: stored, isKept: true };
    const isSameClient =
      current?.credential?.type === "oauth" &&
      credential.type === "oauth" &&
      current.credential.clientId === credential.clientId;
    if (credential.type === "oauth" && !(stored && isSameClient)) return { credential, secret: null };
    throw invalid(
      "credential",
      "give its secret. A stored one is kept only while the origin and the rest of the credential stay the same.",
    );
  }

  /** Separates a credential from its secret, and discovers an MCP server's OAuth settings. */
  async #complete(
    kind: Provider["kind"],
    url: string,
    given: CredentialInput,
    current: Provider | undefined,
  ): Promise<{ credential: Credential; value: string | undefined }> {
    let whole: Record<string, unknown> = given;
    if (given.type === "oauth" && !(given.authorizationUrl && given.tokenUrl && given.clientId)) {
      if (kind !== "mcp") throw invalid("credential", "give authorizationUrl, tokenUrl and clientId.");
      const known = current?.url === url && current.credential?.type === "oauth" ? current.credential : undefined;
      const redirectUri = connectUrl(this.context.origin, this.by.tenantSlug, this.name);
      whole = {
        ...(known ?? (await discoverOAuth(this.context.outbound, url, redirectUri, given.clientId))),
        ...given,
      };
    }
    const { value, password, clientSecret, ...rest } = JSON.parse(canonicalJson(whole));
    return { credential: parseInput(Credential, rest), value: value ?? password ?? clientSecret };
  }
}
