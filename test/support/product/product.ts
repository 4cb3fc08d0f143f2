import { randomBytes } from "node:crypto";
import { pino } from "pino";
import { afterAll, beforeAll, inject } from "vitest";
import { Database } from "#db";
import { createTenant, invitationUrl } from "#identity";
import { Ledger, openBus } from "#ledger";
import { samples } from "../compliance/samples.ts";
import { Browser } from "../members/browser.ts";
import { Person } from "../members/person.ts";
import { createDatabase, query } from "../services/database.ts";
import { startReplica } from "./cli.ts";
import { freePort } from "./ports.ts";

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
    this.env = {
      DATABASE_URL: this.database.runtimeUrl,
      REDIS_URL: inject("redisUrl"),
      PUBLIC_URL: this.origin,
      SECRET_KEY: randomBytes(32).toString("hex"),
      ...env,
    };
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
      await admin.upload(document, text, { type });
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

  async stop() {
    await Promise.all(this.#people.map((person) => person.leave()));
    await Promise.all(this.replicas.map((replica) => replica.stop()));
    await this.database?.drop();
  }
}

/** A product for the tests of one file. */
export function useProduct(options = {}) {
  const product = new Product();
  beforeAll(async () => void (await product.start(options)));
  afterAll(() => product.stop());
  return product;
}
