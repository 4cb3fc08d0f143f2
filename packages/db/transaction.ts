import type pg from "pg";
import type { Sql } from "./sql.ts";

const camelCase = (column: string): string => column.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

export interface Connection {
  query(statement: pg.QueryConfig & { rowMode?: "array" }): Promise<pg.QueryResult>;
}

/** Runs statements; rows come back with camelCase keys. */
export class Queries {
  constructor(protected readonly connection: () => Connection) {}

  async all<T>(statement: Sql): Promise<T[]> {
    const { rows, fields } = await this.connection().query({ ...statement.compile(), rowMode: "array" });
    const keys = fields.map((field) => camelCase(field.name));
    return rows.map((row) => Object.fromEntries(keys.map((key, index) => [key, row[index]])) as T);
  }

  async maybeOne<T>(statement: Sql): Promise<T | undefined> {
    return (await this.all<T>(statement))[0];
  }

  async one<T>(statement: Sql): Promise<T> {
    const row = await this.maybeOne<T>(statement);
    if (row === undefined) throw new Error("A statement that must give a row gave none");
    return row;
  }

  /** Gives the number of rows touched. Row-level security denies an update by touching none, so check it. */
  async run(statement: Sql): Promise<number> {
    return (await this.connection().query(statement.compile())).rowCount ?? 0;
  }
}

/** An open transaction that sees one tenant. */
export class Tx extends Queries {
  constructor(
    connection: () => Connection,
    readonly tenantId: string,
  ) {
    super(connection);
  }

  /** The same transaction, with each statement passed through `send`. */
  through(send: (query: () => Promise<pg.QueryResult>) => Promise<pg.QueryResult>): Tx {
    const connection: Connection = { query: (statement) => send(() => this.connection().query(statement)) };
    return new Tx(() => connection, this.tenantId);
  }
}
