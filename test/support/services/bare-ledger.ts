import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { afterAll, beforeAll } from "vitest";
import { Database } from "#db";
import { Ledger, openBus } from "#ledger";
import { GENESIS } from "#proof";
import { lengthenLedger } from "../compliance/long-ledger.ts";
import { createDatabase, query } from "./database.ts";

/** Tenants with a ledger and nothing else. No worker runs, so their jobs stay in the queue. */
export function useBareLedgers() {
  let database;
  const sql = (text: string, values?) => query(database.superuserUrl, text, values);
  const bare = {
    db: undefined,
    ledger: undefined,
    log: pino({ level: "silent" }),
    signer: { sign: async (_tx, _type, payload) => JSON.stringify(payload) },
    async tenant(entries: number) {
      const id = randomUUID();
      await sql("insert into directory.tenants (id, slug, name) values ($1, $2, 'Test')", [id, id]);
      await sql("insert into tenant.ledger_heads (tenant_id, seq, hash) values ($1, 0, $2)", [id, GENESIS.hash]);
      const grow = (count: number) => lengthenLedger({ sql }, id, count);
      await grow(entries);
      const waiting = "select task_identifier as task from graphile_worker.jobs where key like $1 order by 1";
      return {
        id,
        grow,
        /** A statement that ends in a condition, for this tenant's rows alone. */
        own: (statement: string) => sql(`${statement} and tenant_id = $1`, [id]),
        jobs: async () => (await sql(waiting, [`${id}%`])).map(({ task }) => task),
      };
    },
  };
  beforeAll(async () => {
    database = await createDatabase();
    bare.db = new Database(database.runtimeUrl, bare.log, 1);
    bare.ledger = new Ledger(bare.db, openBus(undefined, bare.log), async () => {});
  });
  afterAll(async () => {
    await bare.db?.close();
    await database?.drop();
  });
  return bare;
}
