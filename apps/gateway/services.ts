import { setMaxListeners } from "node:events";
import type { Logger } from "pino";
import { buildCatalog, buildRouteCommands, RECORDS } from "#admin";
import { isOutcome, Leases } from "#approvals";
import type { Catalog } from "#catalog";
import { ConnectorLinks } from "#connectors";
import { InFlight, MAX_IN_FLIGHT_WAIT_SECONDS, MAX_IN_FLIGHT_WAITERS, REPLICA_IN_FLIGHT_MIB } from "#core";
import { checkBoundary, Database } from "#db";
import { DocumentTexts } from "#documents";
import { Audiences, type Keyring, openKeyring, RelyingParty, Tokens } from "#identity";
import type { CommandAccess, Invoker } from "#invoke";
import type { KitContext } from "#kits";
import {
  AccessLog,
  Authority,
  Checks,
  Clock,
  type EntryHook,
  Follower,
  handOutCheckpoint,
  Ledger,
  onEntryForTree,
  openBus,
  type SignedCheckpoint,
} from "#ledger";
import { PromptMeter } from "#mcp";
import { type MotionContext, onEntryForMotions } from "#motions";
import { createMailer, NotificationPlanner, NotificationSender } from "#notifications";
import { Outbound, proxyUrl } from "#outbound";
import { Providers } from "#providers";
import { afterRightsChanged, onEntryForTeams } from "#teams";
import { shareThreads, THREAD_SHARES } from "#threads";
import type { Config } from "./config.ts";
import { defaultLimits } from "./limits/defaults.ts";
import { MIGRATIONS_DIRECTORY } from "./paths.ts";
import { invokerFor } from "./telemetry/commands.ts";

/** One replica's objects, wired together. */
export interface Services {
  config: Config;
  log: Logger;
  origin: string;
  db: Database;
  ledger: Ledger;
  checks: Checks;
  clock: Clock;
  follower: Follower;
  accessLog: AccessLog;
  meter: PromptMeter;
  keyring: Keyring;
  audiences: Audiences;
  tokens: Tokens;
  relyingParty: RelyingParty;
  inFlight: InFlight;
  texts: DocumentTexts;
  connectors: ConnectorLinks;
  providers: Providers;
  catalog: Catalog;
  invoker: Invoker;
  leases: Leases;
  motions: MotionContext;
  outbound: Outbound;
  planner: NotificationPlanner;
  sender: NotificationSender;
  /** Signs the current head of a tenant's ledger. */
  checkpoint(tenantId: string): Promise<SignedCheckpoint>;
  /** Makes calls that are waiting, as for a decision, answer at once. */
  beginStopping(): void;
  close(): Promise<void>;
}

async function checkDatabase(db: Database, config: Config): Promise<Keyring> {
  await db.ping().catch((error: NodeJS.ErrnoException) => {
    throw new Error(`Cannot connect with DATABASE_URL: ${error.message || error.code}`);
  });
  await checkBoundary(db, MIGRATIONS_DIRECTORY);
  return openKeyring(db, config.SECRET_KEY, config.SECRET_KEY_PREVIOUS);
}

/** These variables are often set for other programs, so a value that we cannot use must not stop a replica. */
function proxyIn(config: Config, name: "HTTPS_PROXY" | "HTTP_PROXY", log: Logger): string | undefined {
  const url = proxyUrl(config[name]);
  if (config[name] && !url) log.warn(`${name} is ignored, because it does not look like http://host:3128`);
  return url;
}

export async function openServices(config: Config, log: Logger): Promise<Services> {
  const db = new Database(config.DATABASE_URL, log, config.DATABASE_CONNECTIONS);
  const keyring = await checkDatabase(db, config).catch(async (error: unknown) => {
    await db.close();
    throw error;
  });
  shareThreads(db.limits.share("threads", THREAD_SHARES));
  const unfollowKeys = [keyring.signing.follow(log), keyring.storage.follow(log)];
  const unfollowLimits = await db.limits.follow(defaultLimits(config), log);
  const origin = config.PUBLIC_URL;
  const bus = openBus(config.REDIS_URL, log);
  const mailer = config.SMTP_URL && config.MAIL_FROM ? createMailer(config.SMTP_URL, config.MAIL_FROM) : undefined;
  const proxies = {
    https: proxyIn(config, "HTTPS_PROXY", log),
    http: proxyIn(config, "HTTP_PROXY", log),
    except: config.NO_PROXY,
  };
  const authority = config.TIMESTAMP_URL ? new Authority(config.TIMESTAMP_URL, proxies) : undefined;
  const clock = new Clock(db, keyring.receipts, authority, log);
  const planner = new NotificationPlanner(mailer !== undefined);
  const onEntry: EntryHook = async (tx, entry) => {
    await planner.onEntry(tx, entry);
    await onEntryForMotions(tx, entry);
    await onEntryForTeams(tx, entry);
    await onEntryForTree(tx, entry);
    if (isOutcome(entry)) await clock.stampSoon(tx, entry);
  };
  const ledger = new Ledger(db, bus, onEntry, keyring.receipts.forWrites(log));
  const outbound = new Outbound(config.OUTBOUND_ALLOW, proxies);
  const checkpoint = (tenantId: string): Promise<SignedCheckpoint> =>
    handOutCheckpoint({ ledger, signer: keyring.receipts }, tenantId);
  const accessLog = new AccessLog(db, log);
  const meter = new PromptMeter(db, log);
  const audiences = new Audiences(origin);
  const inFlight = new InFlight(
    db.limits.share("inFlightMib", {
      total: REPLICA_IN_FLIGHT_MIB,
      waitMs: MAX_IN_FLIGHT_WAIT_SECONDS * 1000,
      maxWaiting: MAX_IN_FLIGHT_WAITERS,
      using: "too many large uploads, downloads and answers under way",
    }),
  );
  const texts = new DocumentTexts(ledger, inFlight);
  const follower = new Follower(ledger, bus, log);
  const tokens = new Tokens(ledger, audiences, keyring);
  const stop = new AbortController();
  // Each waiting call adds a listener, so Node's limit is lifted.
  setMaxListeners(0, stop.signal);
  const connectors = new ConnectorLinks({ origin, db, ledger, follower, bus, keyring, log });
  const providers = new Providers({ origin, db, ledger, keyring, tokens, outbound, connectors, inFlight, log });
  const commands = (): CommandAccess => ({ catalog, invoker });
  const motions: MotionContext = {
    origin,
    db,
    ledger,
    keyring,
    tokens,
    outbound,
    log,
    hasMail: mailer !== undefined,
    stopping: stop.signal,
    commands,
  };
  const kits: KitContext = {
    origin,
    ledger,
    signer: keyring.receipts,
    texts,
    keyring,
    tokens,
    follower,
    commands,
    services: providers.kitConnection,
    motions,
    stopping: stop.signal,
  };
  const relyingParty = new RelyingParty(origin, { db, ledger }, keyring, outbound, log, afterRightsChanged);
  const sender = new NotificationSender({ origin, db, ledger, keyring, outbound, mailer, checkpoint });
  const catalog = buildCatalog(kits, providers, accessLog);
  const routeCommands = buildRouteCommands(kits, { audiences, relyingParty, providers, sender });
  const leases = new Leases(db, ledger, log);
  const invoker: Invoker = new (invokerFor(config))(
    catalog,
    { db, keyring, ledger, leases, openCalls: db.limits.openCalls },
    accessLog,
    origin,
    routeCommands,
  );
  return {
    config,
    log,
    origin,
    db,
    ledger,
    checks: new Checks(db, ledger, RECORDS),
    clock,
    follower,
    accessLog,
    meter,
    keyring,
    audiences,
    tokens,
    relyingParty,
    inFlight,
    texts,
    connectors,
    providers,
    catalog,
    invoker,
    leases,
    motions,
    checkpoint,
    outbound,
    planner,
    sender,
    beginStopping() {
      stop.abort();
      connectors.drain();
    },
    async close() {
      for (const unfollow of unfollowKeys) unfollow();
      unfollowLimits();
      leases.close();
      await accessLog.close();
      await meter.close();
      await providers.close();
      await connectors.close();
      await outbound.close();
      await clock.close();
      bus.close();
      await db.close();
    },
  };
}
