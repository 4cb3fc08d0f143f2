import { isUnavailable } from "./database.ts";
import { identifier, NOTHING, type Sql, sql } from "./sql.ts";
import type { Tx } from "./transaction.ts";

/** A table whose rows can be inserted later, many in one statement. */
export interface BulkTable {
  name: Sql;
  columns: Sql;
}

/** Its values are keyed by column. It must be one that Postgres cannot refuse, because that would undo every part. */
export type LaterRow = [table: BulkTable, values: object];

export type PartWork<T> = (tx: Tx, insertLater: (...row: LaterRow) => void) => Promise<T>;

/** One statement that inserts the rows, and also does `last`. */
function inserting(rows: LaterRow[], last: Sql = sql`select`): Sql {
  const inserts = [...new Set(rows.map(([table]) => table))].map((table, index) => {
    const values = JSON.stringify(rows.filter((row) => row[0] === table).map((row) => row[1]));
    return sql`${index === 0 ? sql`with` : sql`,`} ${identifier(`rows${index}`)} as (
      insert into ${table.name} (${table.columns})
      select ${table.columns} from json_populate_recordset(null::${table.name}, ${values}))`;
  });
  return sql`${inserts.reduce((all, insert) => sql`${all} ${insert}`, NOTHING)} ${last}`;
}

/**
 * A transaction made of parts that run one after another. Each sees those before it, and one that fails undoes only
 * itself. A part that only has rows inserted later costs no round trip.
 */
export class SharedTransaction {
  #rows: LaterRow[] = [];
  #parts = 0;

  constructor(private readonly whole: Tx) {}

  /**
   * Gives how the part ended. It throws if the whole transaction must end: when Postgres fails, and when the first part
   * does, which spares a part that is alone its savepoint.
   */
  async part<T>(work: PartWork<T>): Promise<PromiseSettledResult<T>> {
    const savepoint = this.#parts++ > 0 ? identifier(`part${this.#parts}`) : undefined;
    const own: LaterRow[] = [];
    let begun: Promise<void> | undefined;
    let last: Promise<unknown> = Promise.resolve();
    let [isOpen, hasFailed] = [true, false];
    const tx = this.whole.through((query) => {
      if (!isOpen) throw new Error("This transaction has ended");
      begun ??= this.#begin(savepoint);
      const rows = own.splice(0);
      const result = Promise.all([begun, last]).then(() => this.#insert(rows).then(query));
      last = result.catch(() => {
        hasFailed = true;
      });
      return result;
    });

    const run = async (): Promise<T> => work(tx, (...row) => void own.push(row));
    let [ended] = await Promise.allSettled([run()]);
    isOpen = false;
    await Promise.all([begun, last]);
    if (hasFailed && ended.status === "fulfilled")
      ended = { status: "rejected", reason: new Error("The transaction was rolled back after an earlier error") };
    if (ended.status === "fulfilled") this.#rows.push(...own);
    else if (!savepoint || isUnavailable(ended.reason)) throw ended.reason;
    else if (begun) await this.whole.run(sql`rollback to savepoint ${savepoint}`);
    return ended;
  }

  /** Inserts the rows that are left, in one round trip with `last`, which must touch a row. */
  async finish(last?: Sql): Promise<void> {
    const rows = this.#rows.splice(0);
    if (last || rows.length > 0) await this.whole.one(inserting(rows, last));
  }

  async #begin(savepoint: Sql | undefined): Promise<void> {
    await this.#insert(this.#rows.splice(0));
    if (savepoint) await this.whole.run(sql`savepoint ${savepoint}`);
  }

  async #insert(rows: LaterRow[]): Promise<void> {
    if (rows.length > 0) await this.whole.run(inserting(rows));
  }
}
