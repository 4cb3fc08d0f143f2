import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import { connectorPlaceOf } from "#api";
import { UpstreamError } from "#catalog";
import { type Json, SERVER_START_WAIT_MS, UPSTREAM_CONNECT_MS, VERSION } from "#core";
import { NotSent, OutcomeLost, SessionRefused } from "#invoke";
import type { ServiceClient } from "../driver.ts";
import { CredentialRefused } from "../redirects.ts";
import { unlessAborted, withDeadline } from "./deadline.ts";
import { describe, RevisionRefused } from "./failures.ts";
import type { Forwarding } from "./forwarding.ts";
import { type CallListener, type Dialect, JsonRpcConnection, type RequestOptions } from "./json-rpc.ts";
import { ALL_CAPABILITIES } from "./questions.ts";

const MODERN = "2026-07-28";
const LEGACY = "2025-11-25";
const CLIENT_INFO = { name: "countersign", title: "Countersign", version: VERSION };

const Feature = z.object({ listChanged: z.unknown().optional(), subscribe: z.unknown().optional() }).nullish();
const Extensions = z.record(z.string(), z.unknown()).optional().catch(undefined);
const Capabilities = z.object({
  tools: Feature,
  prompts: Feature,
  resources: Feature,
  logging: Feature,
  extensions: Extensions,
});

const isUnauthorized = (failure: unknown): boolean =>
  failure instanceof CredentialRefused || (failure instanceof NotSent && failure.code === "connection_required");

/** The server answered with a 4xx other than 401, 408 and 429. */
const isTurnedAway = (failure: unknown): boolean =>
  failure instanceof SessionRefused || (failure instanceof NotSent && Boolean(failure.details.status));

const lacksMethod = (failure: unknown): boolean =>
  failure instanceof UpstreamError &&
  "error" in failure.answer &&
  failure.answer.error.code === ProtocolErrorCode.MethodNotFound;

/** Servers answer in a session that they have forgotten with any status, or with 200 and any error. */
const mayMeanForgotten = (failure: unknown): boolean =>
  failure instanceof NotSent
    ? isTurnedAway(failure) || isUnauthorized(failure)
    : (failure instanceof UpstreamError || failure instanceof OutcomeLost) && !lacksMethod(failure);

/** All that another replica needs to go on with a session. */
export interface Resumable {
  dialect: Dialect;
  address: string;
  protocolVersion: string | undefined;
  /** The value of its `Cookie` header. */
  cookie?: string | undefined;
  /** The server speaks 2026 too, and this session is for older hosts. */
  isSecond?: boolean;
  capabilities: z.infer<typeof Capabilities>;
}

const STILL_STARTING = `The server did not answer within ${SERVER_START_WAIT_MS / 1000} seconds. It may still be starting, as on a first download, so try again. The connector's log says more.`;

/** One session with an MCP server, over whichever transport and revision the server speaks. */
export class UpstreamSession {
  dialect: Dialect = "modern";
  capabilities: z.infer<typeof Capabilities> = {};
  /** How many hosts' calls are under way in it on this replica. */
  calls = 0;
  /** Its id in Postgres, if replicas share it. */
  sharedId: string | undefined;
  /** It was opened by another replica, or before a restart. */
  resumed = false;
  ended = false;
  onend = (): void => {};
  /** Called for every notification. */
  onnotification: CallListener["hear"] = () => {};
  /** Called when an answer suggests that the server has forgotten the session. */
  ondoubt = async (): Promise<void> => this.end();
  #rpc?: JsonRpcConnection;

  private constructor(private readonly client: () => ServiceClient) {}

  /** Opens a session, detecting the server's transport and revision unless they are known. Rejects with `NotSent`. */
  static open(client: () => ServiceClient, known?: Dialect): Promise<UpstreamSession> {
    const mayBeStarting = connectorPlaceOf(client().url) !== undefined;
    return withDeadline(mayBeStarting ? SERVER_START_WAIT_MS : UPSTREAM_CONNECT_MS, [], async (signal) => {
      const session = new UpstreamSession(client);
      try {
        const { protocol } = client();
        if (known) await session.#initialize(known, signal);
        else if ((protocol ?? MODERN) !== MODERN || !(await session.#probe(signal))) {
          if (protocol === MODERN)
            throw new NotSent(`The server does not speak MCP ${MODERN}, which the provider's protocol names.`);
          await session.#initialize("legacy", signal).catch((failure: unknown) => {
            if (!isTurnedAway(failure)) throw failure;
            return session.#initialize("sse", signal).catch(() => Promise.reject(failure));
          });
        }
        return session;
      } catch (failure) {
        if (mayBeStarting && signal.aborted) throw new NotSent(STILL_STARTING);
        throw failure instanceof NotSent ? failure : new NotSent(describe(failure));
      }
    });
  }

  static resume(
    client: () => ServiceClient,
    { dialect, address, protocolVersion, cookie, capabilities }: Resumable,
  ): UpstreamSession {
    const session = Object.assign(new UpstreamSession(client), { capabilities, resumed: true });
    const rpc = session.#connect(dialect);
    Object.assign(rpc.transport, { address, protocolVersion });
    rpc.transport.cookies.take(cookie?.split("; ") ?? []);
    session.#settleOn(dialect, rpc);
    return session;
  }

  /** Undefined if the server keeps no sessions. */
  get resumable(): Resumable | undefined {
    const { address, protocolVersion, cookies } = this.#rpc?.transport ?? {};
    const { dialect, capabilities } = this;
    return address ? { dialect, address, protocolVersion, cookie: cookies?.header, capabilities } : undefined;
  }

  /** Whether its answers arrive through another replica, the one that holds its stream. */
  get isRemote(): boolean {
    return this.dialect === "sse" && this.resumed;
  }

  /** Marks the session as shared. From now on, `end` leaves it open at the server. */
  share(id: string, forwarding: Forwarding): void {
    this.sharedId = id;
    if (this.#rpc) this.#rpc.forwarding = forwarding;
  }

  listen(): void {
    void this.#rpc?.listen();
  }

  /** Asks the server whether it still knows the session. Rejects with `NotSent` when it cannot be asked. */
  ping(): Promise<"alive" | "gone" | "unauthorized" | "unclear"> {
    return withDeadline(UPSTREAM_CONNECT_MS, [], async (signal) => {
      try {
        await this.#rpc?.request("ping", {}, { signal });
        return "alive";
      } catch (failure) {
        if (failure instanceof SessionRefused) return "gone";
        if (isUnauthorized(failure)) return "unauthorized";
        if (failure instanceof NotSent && !failure.details.status) throw failure;
        return lacksMethod(failure) ? "alive" : "unclear";
      }
    });
  }

  /**
   * Some servers mishandle every ping, and a 401 may be for the credential or for the session. So such an answer is
   * compared with a new session's. Rejects with `NotSent` when the server cannot be asked.
   */
  async isAlive(): Promise<boolean> {
    const found = await this.ping();
    if (found === "alive" || found === "gone" || (found === "unclear" && this.isRemote)) return found === "alive";
    const control = await UpstreamSession.open(this.client, this.dialect);
    const usual = await control.ping().finally(() => control.end());
    if (usual === found || (usual !== "alive" && found === "unclear")) return true;
    return ["alive", usual].includes(await this.ping());
  }

  async request(method: string, params: Json, asking: RequestOptions): Promise<Json> {
    if (this.#rpc) {
      return this.#rpc.request(method, params, asking).catch(async (failure: unknown) => {
        throw asking.write ? failure : await this.#afterFailedRead(failure, asking);
      });
    }
    const rpc = this.#connect("modern");
    const _meta = {
      [PROTOCOL_VERSION_META_KEY]: MODERN,
      [CLIENT_INFO_META_KEY]: CLIENT_INFO,
      [CLIENT_CAPABILITIES_META_KEY]: ALL_CAPABILITIES,
      ...(params._meta as Json | undefined),
    };
    rpc.transport.protocolVersion = MODERN;
    return rpc.request(method, { ...params, _meta }, asking).finally(() => rpc.close());
  }

  /** Requests that are under way still get their answers. */
  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.#rpc?.end();
    this.onend();
  }

  /** Ends it at the server too, even if it was shared. */
  discard(): void {
    if (this.#rpc) this.#rpc.forwarding = undefined;
    this.end();
  }

  /** Ends the session if the server has forgotten it. Gives the failure to report, which says if a new one may do. */
  async #afterFailedRead(failure: unknown, { signal, mayRepeat }: RequestOptions): Promise<unknown> {
    if (failure instanceof SessionRefused) {
      await this.ondoubt();
      return failure;
    }
    if (!this.resumable || signal.aborted || !mayMeanForgotten(failure)) return failure;
    if (await unlessAborted(signal, this.isAlive()).catch(() => true)) return failure;
    await this.ondoubt();
    return mayRepeat?.() === false ? failure : new SessionRefused("The server ended the session.");
  }

  #connect(dialect: Dialect): JsonRpcConnection {
    return new JsonRpcConnection(
      this.client,
      dialect,
      (method, params) => this.onnotification(method, params),
      this.resumed,
    );
  }

  #settleOn(dialect: Dialect, rpc: JsonRpcConnection): void {
    this.dialect = dialect;
    this.#rpc = rpc;
    rpc.onend = () => this.end();
  }

  async #probe(signal: AbortSignal): Promise<boolean> {
    const ask = (): Promise<Json> => this.request("server/discover", {}, { signal });
    // A server that is being upgraded can refuse the very revision that it names. It is asked once more.
    const asked = ask().catch((failure: unknown) =>
      failure instanceof RevisionRefused && failure.supported.includes(MODERN) ? ask() : Promise.reject(failure),
    );
    const found = await asked.catch((failure: unknown): Json => {
      // Older servers refuse this request in many different ways, so any answer means "try an older revision".
      const answered = isTurnedAway(failure) || !(failure instanceof NotSent);
      if (signal.aborted || !answered) throw failure;
      return {};
    });
    if (!Array.isArray(found.supportedVersions) || !found.supportedVersions.includes(MODERN)) return false;
    this.capabilities = Capabilities.parse(found.capabilities);
    return true;
  }

  async #initialize(dialect: Dialect, signal: AbortSignal): Promise<void> {
    const rpc = this.#connect(dialect);
    try {
      await unlessAborted(signal, rpc.transport.start());
      const offer = {
        protocolVersion: this.client().protocol ?? LEGACY,
        capabilities: ALL_CAPABILITIES,
        clientInfo: CLIENT_INFO,
      };
      const { protocolVersion, capabilities } = await rpc.request("initialize", offer, { signal });
      const version = SUPPORTED_PROTOCOL_VERSIONS.find((supported) => supported === protocolVersion);
      if (!version) throw new NotSent("The server speaks no revision of MCP that Countersign does.");
      rpc.transport.protocolVersion = version;
      this.capabilities = Capabilities.parse(capabilities);
      await unlessAborted(signal, rpc.notify("notifications/initialized"));
      void rpc.listen();
      // Ask for every level: the member's hosts share the session, and each filters by its own.
      if (this.capabilities.logging) {
        await rpc.request("logging/setLevel", { level: "debug" }, { signal }).catch((failure: unknown) => {
          if (!(failure instanceof UpstreamError)) throw failure;
        });
      }
    } catch (failure) {
      rpc.close();
      throw failure;
    }
    this.#settleOn(dialect, rpc);
  }
}
