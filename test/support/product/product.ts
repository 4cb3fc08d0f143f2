import { randomBytes } from "node:crypto";
import { pino } from "pino";
import { afterAll, beforeAll, inject } from "vitest";
import { Database } from "#db";
import { createTenant, invitationUrl } from "#identity";
import { daysOf, lastEndedPeriod } from "#kits";
import { Ledger, openBus } from "#ledger";
import { samples } from "../compliance/samples.ts";
import { Browser } from "../members/browser.ts";
import { Person } from "../members/person.ts";
import { createDatabase, query } from "../services/database.ts";
import { freePort } from "./ports.ts";
import { logSince, replicaEnv, startReplica } from "./replica.ts";

const CAST = { author: ["author"], reviewer: ["reviewer"], reviewer2: ["author", "reviewer"], auditor: ["auditor"] };

/** The built product as processes: replicas of `countersign serve` on one real database and one real Redis. */
export class Product {
  origin: string;
  env;
  database;
  replicas = [];
  #people: Person[] = [];

  async start({ replicas = 1, env = {}, database = undefined } = {}) {
    this.database = database ?? (await createDatabase());
    const port = await freePort();
    this.origin = `http://127.0.0.1:${port}`;
    this.env = { ...replicaEnv(this.database, inject("redisUrl"), this.origin), ...env };
    this.replicas = await Promise.all(
      Array.from({ length: replicas }, (_, index) => startReplica(this.env, index ? undefined : port)),
    );
    return this;
  }

  /** One more replica, which is stopped with the rest. */
  async addReplica(env = {}, port?: number) {
    const replica = await startReplica({ ...this.env, ...env }, port);
    this.replicas.push(replica);
    return replica;
  }

  /** SQL as the superuser, whom no policy binds. */
  sql(text: string, values?: unknown[]) {
    return query(this.database.superuserUrl, text, values);
  }

  /** Accepts an invitation in a browser. */
  async join(
    tenant: string,
    email: string,
    invitationUrl: string,
    { name = `Test ${email.split("@")[0]}`, password = randomBytes(12).toString("hex") } = {},
  ) {
    const page = await new Browser().open(invitationUrl, { name, password });
    if (page.status !== 200) throw new Error(`Could not join: ${page.html}`);
    const person = new Person(this.origin, tenant, email, password);
    this.#people.push(person);
    return person;
  }

  /** A new tenant, made as an operator and its admin would, with the demo's five members and nine current documents. */
  async tenant({ slug = `t-${randomBytes(4).toString("hex")}`, documents = true, cast = CAST } = {}) {
    const emailOf = (name: string) => `${name}@${slug}.example`;
    const admin = await this.join(slug, emailOf("admin"), await this.#createTenant(slug, emailOf("admin")));
    const add = async (name: string, roles: string[]) => {
      const { body } = await admin.api("POST", "/invitations", { email: emailOf(name), roles });
      return this.join(slug, emailOf(name), body.url);
    };
    const members = await Promise.all(
      Object.entries(cast).map(async ([name, roles]) => [name, await add(name, roles)]),
    );
    for (const { slug: document, text, type } of documents ? samples(slug) : [])
      await admin.upload(document, text, { type, query: `?asOf=${daysOf(lastEndedPeriod(new Date())).last}` });
    return { slug, id: (await admin.get("/me")).tenant.id, admin, add, ...Object.fromEntries(members) };
  }

  /** What `countersign tenants create` does, without the second that a process takes to start. */
  async #createTenant(slug: string, admin: string) {
    const log = pino({ level: "silent" });
    const db = new Database(this.database.runtimeUrl, log, 1);
    const ledger = new Ledger(db, openBus(undefined, log), async () => {});
    const { tenant, invitation } = await createTenant({ db, ledger }, { slug, name: slug, admin }).finally(() =>
      db.close(),
    );
    return invitationUrl(this.env.PUBLIC_URL, tenant.slug, invitation.secret);
  }

  async disconnectHosts() {
    await Promise.all(this.#people.map((person) => person.leave()));
  }

  async stop() {
    await this.disconnectHosts();
    await Promise.all(this.replicas.map((replica) => replica.stop()));
    await this.database?.drop();
  }
}

/** One file's view of the two replicas that the whole run shares. */
class SharedProduct extends Product {
  #added = [];

  async start() {
    const { database, env, replicas } = inject("sharedProduct");
    Object.assign(this, { database, env, origin: env.PUBLIC_URL });
    this.replicas = replicas.map(({ logFile, ...replica }) => ({ ...replica, log: logSince(logFile) }));
    return this;
  }

  async addReplica(env?) {
    if (env) throw new Error("A replica with other settings would take other files' jobs. Use useOwnProduct.");
    const replica = await super.addReplica();
    this.#added.push(replica);
    return replica;
  }

  async stop() {
    await this.disconnectHosts();
    await Promise.all(this.#added.map((replica) => replica.stop()));
  }
}

function use(product: Product, options?) {
  beforeAll(async () => void (await product.start(options)));
  afterAll(() => product.stop());
  return product;
}

/** The shared product. Other files use it at the same time, so a test's SQL must keep to its own tenants. */
export const useProduct = () => use(new SharedProduct());

/** For a file that needs other settings, changes the whole database or kills a replica. */
export const useOwnProduct = (options = {}) => use(new Product(), options);
