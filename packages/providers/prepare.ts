import { randomUUID } from "node:crypto";
import {
  Credential,
  type CredentialInput,
  connectorDestination,
  connectorPlaceOf,
  httpUrl,
  type KeyDemand,
  type PreparedRegistration,
  type Registration,
} from "#api";
import { canonicalJson, MAX_PROVIDER_CHANGES, OUTBOUND_TIMEOUT_MS, type Principal, parseInput, Refusal } from "#core";
import { countAttempt } from "#identity";
import { NotSent } from "#invoke";
import type { ProviderContext } from "./context.ts";
import { connectUrl } from "./credentials/connections.ts";
import { DiscoveryFailed, GIVE_URLS } from "./credentials/discovery.ts";
import { completeOAuth } from "./credentials/registration.ts";
import type { Definitions } from "./driver.ts";
import type { Drivers } from "./drivers.ts";
import { type Finding, findingOfRefusal, findingOfUnreadSpec, HEALTHY } from "./health.ts";
import { requireKind } from "./plan.ts";
import { findProvider, type Provider } from "./record.ts";
import { CredentialRefused } from "./redirects.ts";
import { credentialOfConnector, invalidField, secretRequired } from "./refusals.ts";
import { NO_DEFINITIONS, readSpecText, secretFits, storeDefinitions, storeSecret, storeSpec } from "./texts.ts";
import { specUrlAt } from "./through-connector.ts";

type Access = Pick<Provider, "credential" | "secret"> & {
  /** The secret is the stored one, which the admin did not give and may not know. */
  isKept?: true | undefined;
};

/** A registration, and what reading the service for it showed of its health. */
export interface Prepared {
  registration: PreparedRegistration;
  finding: Finding | undefined;
}

type Reading = Omit<PreparedRegistration, "name" | "kind"> & { finding?: Finding };

/**
 * Whether a change can be saved although the provider's definitions could not be read again from where they always were.
 * Only a new secret that the service itself turns down stops it, because saving that would break a working provider.
 */
const canDoWithout = (error: unknown, { secret, isKept }: Access): error is Refusal =>
  error instanceof Refusal && !(error instanceof CredentialRefused && secret && !isKept);

const lastRead = ({ offered, accepted }: Provider): string => offered ?? accepted;

const ifChanged = (keyDemands: KeyDemand[], current: Provider | undefined): Pick<Reading, "keyDemands"> =>
  canonicalJson(keyDemands) === canonicalJson(current?.keyDemands ?? []) ? {} : { keyDemands };

/** A spec is fetched with the credential only if that is shared, and only from the service's own origin. */
const sendsSecretTo = (specUrl: string, url: string, { credential }: Access): boolean =>
  credential?.type !== "oauth" && new URL(specUrl).origin === new URL(url).origin;

const destinationIn = ({ connector, server }: Registration): string | undefined =>
  connector && server && connectorDestination(connector, server);

/** A moved provider keeps its old definitions until its new address is read. */
const unread = (current: Provider): Pick<PreparedRegistration, "definitions" | "unread"> => ({
  definitions: lastRead(current),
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

  async prepare(registration: Registration): Promise<Prepared> {
    const { context, by, name } = this;
    await countAttempt(context.db.directory, `providers ${by.tenantId}`, MAX_PROVIDER_CHANGES, "changes to providers");
    const current = await context.ledger.read(by.tenantId, (tx) => findProvider(tx, name));
    const { paging, effects, names, pinned, namespace, roles, policy, failedWhen, stateless, kind } = registration;
    requireKind(current, kind);
    const said = Object.entries({
      paging,
      effects,
      names,
      pinned,
      namespace,
      roles,
      policy,
      failedWhen,
      stateless,
      protocol: registration.protocol,
    }).filter(([, value]) => value !== undefined);
    const { finding, ...read } =
      registration.kind === "mcp" ? await this.#mcp(registration, current) : await this.#openApi(registration, current);
    return { registration: { name, kind, ...Object.fromEntries(said), ...read }, finding };
  }

  async #mcp(given: Extract<Registration, { kind: "mcp" }>, current: Provider | undefined): Promise<Reading> {
    const { credential, protocol } = given;
    const url = destinationIn(given) ?? (given.url as string);
    const { context, drivers, by } = this;
    const { isKept, ...access } = await this.#access("mcp", url, credential, current);
    const place = { url, specUrl: null, spec: null, ...access };
    // Members' tokens are bound to the old address too.
    if (current && current.url !== url && (isKept || access.credential?.type === "oauth"))
      return { ...place, ...unread(current) };
    let found: Definitions;
    try {
      const draft = this.#draft("mcp", url, access, current);
      found = await drivers.discover(protocol === undefined ? draft : { ...draft, protocol: protocol ?? undefined });
    } catch (error) {
      // Nobody can connect an account before the provider exists, so its definitions come later, as a change.
      if (error instanceof NotSent && error.code === "connection_required") {
        const definitions = current ? lastRead(current) : await storeDefinitions(context, by.tenantId, NO_DEFINITIONS);
        return { ...place, definitions };
      }
      if (current?.url !== url || !canDoWithout(error, { ...access, isKept })) throw error;
      return { ...place, definitions: lastRead(current), finding: findingOfRefusal(error) };
    }
    return { ...place, definitions: await storeDefinitions(context, by.tenantId, found, current), finding: HEALTHY };
  }

  async #openApi(given: Extract<Registration, { kind: "openapi" }>, current: Provider | undefined): Promise<Reading> {
    const { context, drivers } = this;
    const { tenantId } = this.by;
    const kept =
      current?.spec && !given.spec
        ? await context.ledger.read(tenantId, (tx) => readSpecText(tx, current.spec as string))
        : undefined;
    const knownUrl = destinationIn(given) ?? given.baseUrl ?? current?.url;
    const inFile = knownUrl && connectorPlaceOf(knownUrl) ? specUrlAt(knownUrl) : undefined;
    // The description in a connector's file is that server's alone, and does not move with the provider.
    const lastUrl = current && current.specUrl !== specUrlAt(current.url) ? current.specUrl : undefined;
    const source = given.spec ?? lastUrl ?? kept ?? inFile;
    if (!source)
      throw invalidField("spec", "is required.", "Give the URL of the service's description, or choose its file.");
    const isUrl = typeof source === "string" && /^\s*[a-z][\w+.-]*:\/\/\S*\s*$/i.test(source);
    const specUrl = source === inFile ? inFile : isUrl ? (httpUrl.safeParse(source.trim()).data ?? null) : null;
    if (isUrl && !specUrl)
      throw invalidField(
        "spec",
        "must be the document, or an http or https URL with no password in it.",
        "The URL of the description must begin with http or https, and hold no password.",
      );

    const early = knownUrl ? await this.#access("openapi", knownUrl, given.credential, current) : undefined;
    const isNewSpecUrl = current && specUrl && specUrl !== current.specUrl;
    if (isNewSpecUrl && knownUrl && early?.isKept && sendsSecretTo(specUrl, knownUrl, early)) {
      const { credential, secret } = early;
      return { url: knownUrl, specUrl, spec: null, ...unread(current), credential, secret };
    }
    if (current && early && knownUrl && specUrl && !isNewSpecUrl)
      return this.#reread(current, knownUrl, specUrl, early);
    const text = specUrl
      ? await drivers.fetchSpec(
          this.#draft("openapi", knownUrl ?? specUrl, early ?? { credential: null, secret: null }, current),
          specUrl,
        )
      : typeof source === "string"
        ? source
        : JSON.stringify(source);
    const { definitions, serverUrl, keyDemands } = await drivers.readSpec(text);
    const url = knownUrl ?? httpUrl.safeParse(URL.parse(serverUrl ?? "/", specUrl ?? undefined)?.href).data;
    if (!url)
      throw invalidField(
        "baseUrl",
        "is required, because the spec names no server.",
        "Give the base URL, because the description names no server.",
      );
    if (!specUrl && text.includes("\0"))
      throw invalidField(
        "spec",
        "holds a NUL character. Save it as UTF-8.",
        "The description is not UTF-8 text. Save it as UTF-8, and choose it again.",
      );
    const { credential, secret } = early ?? (await this.#access("openapi", url, given.credential, current));
    return {
      url,
      specUrl,
      spec: specUrl ? null : await storeSpec(context, tenantId, text),
      definitions: await storeDefinitions(context, tenantId, definitions, current),
      ...ifChanged(keyDemands, current),
      credential,
      secret,
    };
  }

  /** The description is where it was, so the stored definitions serve while it cannot be read. */
  async #reread(current: Provider, url: string, specUrl: string, access: Access): Promise<Reading> {
    const { context, drivers, by } = this;
    const place = { url, specUrl, spec: null, credential: access.credential, secret: access.secret };
    try {
      const text = await drivers.fetchSpec(this.#draft("openapi", url, access, current), specUrl, OUTBOUND_TIMEOUT_MS);
      const { definitions, keyDemands } = await drivers.readSpec(text);
      const stored = await storeDefinitions(context, by.tenantId, definitions, current);
      return { ...place, definitions: stored, ...ifChanged(keyDemands, current) };
    } catch (error) {
      if (!canDoWithout(error, access)) throw error;
      return { ...place, definitions: lastRead(current), finding: findingOfUnreadSpec(error) };
    }
  }

  /** Enough of a provider to open a client to it. */
  #draft(kind: Provider["kind"], url: string, access: Access, current: Provider | undefined): Provider {
    const { name, by } = this;
    const first = { tenantId: by.tenantId, id: randomUUID(), name, namespace: name, reader: by.memberId, entries: [] };
    return { ...first, ...current, kind, url, ...access } as Provider;
  }

  async #access(
    kind: Provider["kind"],
    url: string,
    given: CredentialInput | null | undefined,
    current: Provider | undefined,
  ): Promise<Access> {
    const isConnectors = connectorPlaceOf(url) !== undefined;
    if (given && isConnectors) throw credentialOfConnector();
    if (given === null || isConnectors) return { credential: null, secret: null };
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
    throw secretRequired();
  }

  /** Separates a credential from its secret, and discovers an MCP server's OAuth settings. */
  async #complete(
    kind: Provider["kind"],
    url: string,
    given: CredentialInput,
    current: Provider | undefined,
  ): Promise<{ credential: Credential; value: string | undefined }> {
    if (given.type === "keys") {
      const values = given.keys.flatMap(({ value }) => value ?? []);
      const credential = { type: given.type, keys: given.keys.map(({ value: _value, ...key }) => key) };
      return { credential, value: values.length > 0 ? JSON.stringify(values) : undefined };
    }
    let whole: Record<string, unknown> = given;
    if (given.type === "oauth") {
      if (kind !== "mcp" && !(given.authorizationUrl && given.tokenUrl && given.clientId))
        throw invalidField("credential", "give authorizationUrl, tokenUrl and clientId.", GIVE_URLS);
      const redirectUri = connectUrl(this.context.origin, this.by.tenantSlug, this.name);
      whole = await completeOAuth(this.context.outbound, url, redirectUri, given, current).catch((error: unknown) => {
        throw error instanceof DiscoveryFailed ? invalidField("credential", error.message, error.message) : error;
      });
    }
    const { value, password, clientSecret, ...rest } = JSON.parse(canonicalJson(whole));
    return { credential: parseInput(Credential, rest), value: value ?? password ?? clientSecret };
  }
}
